package main

import (
	"io"
	"slices"
	"strings"
)

// A report is the message of an uncaught error, while the prelude prints it.
type report struct {
	position
	text string
}

const maxReport = 500 // bytes

func (vm *machine) put(text string) {
	if r := vm.report; r == nil {
		must(io.WriteString(vm.out, text))
	} else if r.text += text; len(r.text) >= maxReport {
		r.fail("%s...", r.text)
	}
}

var constantNames = map[value]string{falseValue: "#f", trueValue: "#t", null: "()", unspecified: "#<unspecified>"}

// putAtom displays anything but a pair or a vector, which the prelude takes apart.
func (vm *machine) putAtom(v value) {
	switch {
	case isNumber(v):
		vm.put(asNumber(v).format(10))
	case isChar(v):
		vm.put(string(asChar(v)))
	case is(v, stringKind):
		for part := range slices.Chunk(asString(v), maxReport) { // so that a huge string is never copied whole
			vm.put(string(part))
		}
	case is(v, symbolKind):
		vm.put(vm.asSymbol(v))
	case isProcedure(v):
		vm.put("#<procedure>")
	case is(v, recordKind):
		vm.put("#<" + strings.Trim(vm.asSymbol(field(field(v, 0), 0)), "<>") + ">")
	case isObject(v):
		name := vm.heap.LayoutName(v.Ref().Layout())
		if i := slices.IndexFunc(weakKinds, func(k weakKind) bool { return k.has(vm, v) }); i >= 0 {
			name = weakKinds[i].name
		}
		vm.put("#<" + name + ">")
	default:
		vm.put(constantNames[v])
	}
}

// needsBars reports whether the reader would take a name for something else.
func needsBars(name string) bool {
	_, isNumber, err := parseNumber(name, 10)
	return isNumber || err != nil || name == "" || name == "." || strings.ContainsAny(name[:1], "#'`,") ||
		strings.ContainsFunc(name, func(c rune) bool {
			return isDelimiter(c) || isInvisible(c) || strings.ContainsRune("[]"+curlyQuotes, c)
		})
}

func init() {
	def("%needs-bars?", 1, 1, func(vm *machine, a []value) value { return boolean(needsBars(vm.asSymbol(a[0]))) })
	defPredicate("%invisible?", func(v value) bool { return isInvisible(asChar(v)) })
	defEffect("%put", 1, 1, func(vm *machine, a []value) { vm.putAtom(a[0]) })
	defEffect("%start-report", 1, 1, func(vm *machine, a []value) { vm.report = &report{position: vm.sites[intOf(a[0])].position} })
	defEffect("%end-report", 0, 0, func(vm *machine, _ []value) { vm.report.fail("%s", vm.report.text) })
}
