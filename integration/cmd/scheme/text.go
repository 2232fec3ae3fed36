package main

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

func init() {
	defPredicate("char?", isChar)
	for name, test := range map[string]func(rune) bool{
		"alphabetic": unicode.IsLetter, "numeric": unicode.IsDigit, "whitespace": unicode.IsSpace,
		"upper-case": unicode.IsUpper, "lower-case": unicode.IsLower,
	} {
		defPredicate("char-"+name+"?", func(v value) bool { return test(asChar(v)) })
	}
	def("char->integer", 1, 1, func(_ *machine, a []value) value { return fixnum(int(asChar(a[0]))) })
	def("integer->char", 1, 1, func(_ *machine, a []value) value {
		c := rune(asIndex(a[0], 0, unicode.MaxRune))
		if !utf8.ValidRune(c) {
			panic(expected("Unicode scalar value", a[0]))
		}
		return char(c)
	})
	for name, convert := range map[string]func(rune) rune{"char-upcase": unicode.ToUpper, "char-downcase": unicode.ToLower} {
		def(name, 1, 1, func(_ *machine, a []value) value { return char(convert(asChar(a[0]))) })
	}
	defOrder("char", "?", func(x, y value) order { return orderOf(int(asChar(x)), int(asChar(y))) })
	defOrder("string", "?", func(x, y value) order { return orderOf(slices.Compare(asString(x), asString(y)), 0) })

	defKind("symbol?", symbolKind)
	def("symbol->string", 1, 1, func(vm *machine, a []value) value { return vm.string(vm.asSymbol(a[0])) })
	def("string->symbol", 1, 1, func(vm *machine, a []value) value { return vm.symbol(string(asString(a[0]))) })

	defKind("string?", stringKind)
	def("make-string", 1, 2, func(vm *machine, a []value) value {
		s := vm.blankString(asIndex(a[0], 0, maxFixnum))
		to, fill := asString(s), asChar(optional(a, 1, char(' ')))
		for i := range to {
			to[i] = fill
		}
		return s
	})
	def("string-length", 1, 1, func(_ *machine, a []value) value { return fixnum(len(asString(a[0]))) })
	def("string-ref", 2, 2, func(_ *machine, a []value) value {
		s := asString(a[0])
		return char(s[asIndex(a[1], 0, len(s)-1)])
	})
	def("string-set!", 3, 3, func(_ *machine, a []value) value {
		s := asString(a[0])
		s[asIndex(a[1], 0, len(s)-1)] = asChar(a[2])
		return unspecified
	})
	def("substring", 1, 3, func(vm *machine, a []value) value {
		start, end := bounds(a, 1, len(asString(a[0])))
		part := vm.blankString(end - start)
		copy(asString(part), asString(a[0])[start:])
		return part
	})
	def("string-copy!", 3, 5, func(_ *machine, a []value) value {
		start, end := bounds(a, 3, len(asString(a[2])))
		to, from := asString(a[0]), asString(a[2])[start:end]
		copy(to[asIndex(a[1], 0, len(to)-len(from)):], from)
		return unspecified
	})
}
