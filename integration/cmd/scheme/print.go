package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-isatty"
)

// A port is where a program's output goes.
type port struct {
	*bufio.Writer
	watched bool // on a terminal, so nothing may wait in the buffer
}

func newPort(w io.Writer) port {
	file, ok := w.(*os.File)
	return port{bufio.NewWriter(w), ok && isatty.IsTerminal(file.Fd())}
}

// A report is the message of an uncaught error, while the prelude prints it.
type report struct {
	position
	text string
}

const maxReport = 500 // bytes

func (vm *machine) put(text string) {
	if r := vm.report; r == nil {
		must(vm.out.WriteString(text))
	} else if r.text += text; len(r.text) >= maxReport {
		r.fail("%s...", r.text)
	}
}

var constantNames = map[value]string{falseValue: "#f", trueValue: "#t", null: "()", unspecified: "#<unspecified>"}

// putAtom prints anything but a pair or a vector, which the prelude takes apart: as
// write does if quoting, and else as display does.
func (vm *machine) putAtom(v value, quoting bool) {
	switch {
	case isNumber(v):
		vm.put(asNumber(v).format(10))
	case isChar(v) && quoting:
		vm.put(`#\` + characterName(asChar(v)))
	case isChar(v):
		vm.put(string(asChar(v)))
	case is(v, stringKind):
		vm.putText(asString(v), '"', quoting)
	case is(v, symbolKind):
		name := asSymbol(v)
		vm.putText([]rune(name), '|', quoting && needsBars(name))
	case isProcedure(v):
		vm.put("#<procedure>")
	case is(v, recordKind):
		vm.put("#<" + strings.Trim(asSymbol(field(field(v, 0), 0)), "<>") + ">")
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

func characterName(c rune) string {
	for name, named := range characterNames {
		if c == named {
			return name
		}
	}
	if !unicode.IsPrint(c) {
		return fmt.Sprintf("x%x", c)
	}
	return string(c)
}

// needsBars reports whether the reader would take a name for something else.
func needsBars(name string) bool {
	_, isNumber, err := parseNumber(name, 10)
	return isNumber || err != nil || name == "" || name == "." || strings.ContainsAny(name[:1], "#'`,") ||
		strings.ContainsFunc(name, func(c rune) bool {
			return isDelimiter(c) || isInvisible(c) || strings.ContainsRune(curlyQuotes, c)
		})
}

func (vm *machine) putText(text []rune, quote rune, quoted bool) {
	if !quoted {
		for part := range slices.Chunk(text, maxReport) { // so that a huge string is never copied whole
			vm.put(string(part))
		}
		return
	}
	vm.put(string(quote))
	for _, c := range text {
		switch {
		case unicode.IsPrint(c) && c != quote && c != '\\':
			vm.put(string(c))
		case strings.ContainsRune(escapeValues, c):
			vm.put(`\` + string(escapeLetters[strings.IndexRune(escapeValues, c)]))
		default:
			vm.put(fmt.Sprintf(`\x%x;`, c))
		}
	}
	vm.put(string(quote))
}

func init() {
	def("%put", 1, 2, func(vm *machine, a []value) value {
		vm.putAtom(a[0], optional(a, 1, falseValue) != falseValue)
		if vm.out.watched {
			check(vm.out.Flush())
		}
		return unspecified
	})
	def("%flush", 0, 0, func(vm *machine, _ []value) value {
		check(vm.out.Flush())
		return unspecified
	})
	def("%start-report", 1, 1, func(vm *machine, a []value) value {
		vm.report = &report{position: vm.sites[intOf(a[0])].position}
		return unspecified
	})
	def("%end-report", 0, 0, func(vm *machine, _ []value) value {
		vm.report.fail("%s", vm.report.text)
		return unspecified
	})
}
