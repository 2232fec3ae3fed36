package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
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

// A printer writes values. It allocates nothing in the heap, so addresses hold
// still and can be the keys of a map. It does not recurse, so any depth will do.
type printer struct {
	vm   *machine
	out  io.StringWriter
	room int // the bytes that it may still write
}

func (p *printer) put(text string) {
	if p.room > 0 {
		p.room -= must(p.out.WriteString(text))
	}
}

// isTree reports whether a walk of v ends without coming back to a landmark, as in
// Brent's method. That spares most values the memory that findCycles takes.
func isTree(v value) bool {
	landmark := null
	for steps, todo := 1, []value{v}; len(todo) > 0; steps++ {
		if v, todo = todo[len(todo)-1], todo[:len(todo)-1]; v == landmark {
			return false
		}
		if steps&(steps-1) == 0 {
			landmark = v
		}
		for i := v.Ref().Len() - 1; i >= 0; i-- {
			if isCompound(field(v, i)) {
				todo = append(todo, field(v, i))
			}
		}
	}
	return true
}

// findCycles returns the objects that contain themselves, enough to break each cycle.
func findCycles(v value) map[value]int {
	if !isCompound(v) || isTree(v) {
		return nil
	}
	type visit struct {
		object value
		next   int
	}
	labels, onPath := map[value]int{}, map[value]bool{v: true}
	for path := []visit{{v, 0}}; len(path) > 0; {
		last := &path[len(path)-1]
		if last.next == last.object.Ref().Len() {
			onPath[last.object], path = false, path[:len(path)-1]
			continue
		}
		child := field(last.object, last.next)
		if last.next++; !isCompound(child) {
			continue
		}
		if open, seen := onPath[child]; open {
			labels[child] = 0
		} else if !seen {
			onPath[child], path = true, append(path, visit{child, 0})
		}
	}
	return labels
}

// print writes v as write does if quoting, and else as display does.
func (p *printer) print(v value, quoting bool) {
	// A task is a whole value, the rest of a list, or a vector from an index on.
	const whole, rest = -2, -1
	type task struct {
		v    value
		from int
	}
	labels, defined := findCycles(v), 0
	for todo := []task{{v, whole}}; len(todo) > 0 && p.room > 0; {
		t := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		label, cyclic := labels[t.v]
		if t.from == whole && cyclic && label == 0 {
			p.put(fmt.Sprintf("#%d=", defined))
			defined++
			labels[t.v] = defined
		}
		switch {
		case t.from == rest && t.v == null, t.from >= 0 && t.from == t.v.Ref().Len():
			p.put(")")
		case t.from >= 0:
			p.put(" "[:min(t.from, 1)])
			todo = append(todo, task{t.v, t.from + 1}, task{field(t.v, t.from), whole})
		case t.from == rest && (cyclic || !is(t.v, pairKind)):
			p.put(" . ")
			todo = append(todo, task{null, rest}, task{t.v, whole})
		case t.from == rest:
			p.put(" ")
			todo = append(todo, task{cdr(t.v), rest}, task{car(t.v), whole})
		case label > 0:
			p.put(fmt.Sprintf("#%d#", label-1))
		case is(t.v, pairKind):
			p.put("(")
			todo = append(todo, task{cdr(t.v), rest}, task{car(t.v), whole})
		case is(t.v, vectorKind):
			p.put("#(")
			todo = append(todo, task{t.v, 0})
		default:
			p.atom(t.v, quoting)
		}
	}
}

var constantNames = map[value]string{falseValue: "#f", trueValue: "#t", null: "()", unspecified: "#<unspecified>"}

func (p *printer) atom(v value, quoting bool) {
	switch {
	case isNumber(v):
		p.put(asNumber(v).format(10))
	case isChar(v) && quoting:
		p.put(`#\` + characterName(asChar(v)))
	case isChar(v):
		p.put(string(asChar(v)))
	case is(v, stringKind):
		p.text(asString(v), '"', quoting)
	case is(v, symbolKind):
		name := asSymbol(v)
		p.text([]rune(name), '|', quoting && needsBars(name))
	case isProcedure(v):
		p.put("#<procedure>")
	case is(v, recordKind):
		p.put("#<" + strings.Trim(asSymbol(field(field(v, 0), 0)), "<>") + ">")
	case isObject(v):
		name := p.vm.heap.LayoutName(v.Ref().Layout())
		if i := slices.IndexFunc(weakKinds, func(k weakKind) bool { return k.has(p.vm, v) }); i >= 0 {
			name = weakKinds[i].name
		}
		p.put("#<" + name + ">")
	default:
		p.put(constantNames[v])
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

func (p *printer) text(text []rune, quote rune, quoted bool) {
	if quoted {
		p.put(string(quote))
		defer p.put(string(quote))
	}
	for _, c := range text {
		switch {
		case !quoted || unicode.IsPrint(c) && c != quote && c != '\\':
			p.put(string(c))
		case strings.ContainsRune(escapeValues, c):
			p.put(`\` + string(escapeLetters[strings.IndexRune(escapeValues, c)]))
		default:
			p.put(fmt.Sprintf(`\x%x;`, c))
		}
	}
}

// explain describes an uncaught condition briefly.
func (vm *machine) explain(condition value) string {
	var text strings.Builder
	p := printer{vm, &text, 500}
	if is(condition, errorKind) {
		p.print(field(condition, 0), false)
		for rest := field(condition, 1); is(rest, pairKind) && p.room > 0; rest = cdr(rest) {
			p.put(" ")
			p.print(car(rest), true)
		}
	} else {
		p.put("uncaught exception: ")
		p.print(condition, true)
	}
	if condition == vm.globals[outOfMemory] {
		p.put(heapAdvice)
	}
	if p.room <= 0 {
		text.WriteString("...")
	}
	return text.String()
}

func init() {
	// There is one port, and the unspecified value stands for it.
	def("current-output-port", 0, 0, func(*machine, []value) value { return unspecified })
	output := func(name string, operands int, write func(p *printer, a []value)) {
		def(name, operands, operands+1, func(vm *machine, a []value) value {
			if to := optional(a, operands, unspecified); to != unspecified {
				panic(expected("output port", to))
			}
			write(&printer{vm, vm.out, math.MaxInt}, a)
			if vm.out.watched {
				check(vm.out.Flush())
			}
			return unspecified
		})
	}
	output("write", 1, func(p *printer, a []value) { p.print(a[0], true) })
	for _, name := range []string{"display", "write-string", "write-char"} {
		output(name, 1, func(p *printer, a []value) { p.print(a[0], false) })
	}
	output("newline", 0, func(p *printer, _ []value) { p.put("\n") })
	output("flush-output-port", 0, func(p *printer, _ []value) { check(p.vm.out.Flush()) })
}
