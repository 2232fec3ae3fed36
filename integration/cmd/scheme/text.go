package main

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// substring returns the part of string a[i] that the next two arguments select.
func substring(a []value, i int) []rune {
	s := asString(a[i])
	start, end := bounds(a, i+1, len(s))
	return s[start:end]
}

func fill(s []rune, c rune) {
	for i := range s {
		s[i] = c
	}
}

func defCase(name string, convert func(rune) rune) {
	def("char-"+name, 1, 1, func(_ *machine, a []value) value { return char(convert(asChar(a[0]))) })
	def("string-"+name, 1, 1, func(vm *machine, a []value) value {
		s := vm.blankString(len(asString(a[0])))
		to := asString(s)
		for i, c := range asString(a[0]) {
			to[i] = convert(c)
		}
		return s
	})
}

func foldCase(c rune) rune { return unicode.ToLower(unicode.ToUpper(c)) }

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
	defCase("upcase", unicode.ToUpper)
	defCase("downcase", unicode.ToLower)
	defCase("foldcase", foldCase)
	for suffix, fold := range map[string]func(rune) rune{"": func(c rune) rune { return c }, "-ci": foldCase} {
		compare := func(x, y rune) int { return int(fold(x) - fold(y)) }
		defOrder("char"+suffix, "?", func(x, y value) order { return orderOf(compare(asChar(x), asChar(y)), 0) })
		defOrder("string"+suffix, "?", func(x, y value) order { return orderOf(slices.CompareFunc(asString(x), asString(y), compare), 0) })
	}

	defKind("symbol?", symbolKind)
	def("symbol->string", 1, 1, func(vm *machine, a []value) value { return vm.string(asSymbol(a[0])) })
	def("string->symbol", 1, 1, func(vm *machine, a []value) value { return vm.symbol(string(asString(a[0]))) })

	defKind("string?", stringKind)
	def("make-string", 1, 2, func(vm *machine, a []value) value {
		s := vm.blankString(asIndex(a[0], 0, maxFixnum))
		fill(asString(s), asChar(optional(a, 1, char(' '))))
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
	def("string-fill!", 2, 4, func(_ *machine, a []value) value {
		start, end := bounds(a, 2, len(asString(a[0])))
		fill(asString(a[0])[start:end], asChar(a[1]))
		return unspecified
	})
	for _, name := range []string{"substring", "string-copy"} {
		def(name, 1, 3, func(vm *machine, a []value) value {
			s := vm.blankString(len(substring(a, 0)))
			copy(asString(s), substring(a, 0))
			return s
		})
	}
	def("string-copy!", 3, 5, func(_ *machine, a []value) value {
		to, from := asString(a[0]), substring(a, 2)
		copy(to[asIndex(a[1], 0, len(to)-len(from)):], from)
		return unspecified
	})
	def("string-append", 0, many, func(vm *machine, a []value) value {
		length := 0
		for _, part := range a {
			length += len(asString(part))
		}
		s := vm.blankString(length)
		to := asString(s)
		for _, part := range a {
			to = to[copy(to, asString(part)):]
		}
		return s
	})
	def("string->list", 1, 3, func(vm *machine, a []value) value {
		list := null
		for start, i := bounds(a, 1, len(asString(a[0]))); i > start; i-- {
			list = vm.cons(char(asString(a[0])[i-1]), list)
		}
		return list
	})
	def("list->string", 1, 1, func(vm *machine, a []value) value {
		s := vm.blankString(asList(a[0]))
		to := asString(s)
		for i, list := 0, a[0]; list != null; i, list = i+1, cdr(list) {
			to[i] = asChar(car(list))
		}
		return s
	})
}
