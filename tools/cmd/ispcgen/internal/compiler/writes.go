package compiler

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	irLocal       = regexp.MustCompile(`%("[^"]*"|[-\w.$]+)`)
	irCallee      = regexp.MustCompile(`@("[^"]*"|[-\w.$]+)\(`)
	irInstruction = regexp.MustCompile(`^\s+(?:(%"[^"]*"|%[-\w.$]+) = )?(?:(?:tail|musttail|notail) )?([a-z_]+)\b(.*)`)
	irPointer     = regexp.MustCompile(`\*|\bptr\b`)

	// These intrinsics only read memory. Inactive lanes come from the last
	// argument of LLVM's own, and from the first of an x86 gather.
	maskedLoad = regexp.MustCompile(`^llvm\.masked\.(load|gather|expandload)\.`)
	x86Gather  = regexp.MustCompile(`^llvm\.x86\.\w+\.(mask\.)?gather[.3]`)
	readsOnly  = regexp.MustCompile(`^llvm\.(x86\.\w+\.maskload\.|prefetch|dbg\.|lifetime\.|assume)`)
	// This one writes through its first argument only.
	blockCopy = regexp.MustCompile(`^llvm\.mem(cpy|move)\.`)
)

// A value is a register or parameter of a function in LLVM IR, or its result.
type value struct{ function, name string }

// A flow records what each value is computed from, and which values may be
// written through: directly, or because they escape to where they cannot be followed.
type flow struct {
	defined      map[string]int // the number of each function's parameters
	sources      map[value][]value
	maybeWritten []value
	// For [flow.onlyAssigns]: what goes into memory, what could be a moved pointer,
	// and what is never a pointer whatever it is made from.
	stored, offsets, numbers []value
}

func parameter(function string, i int) value { return value{function, strconv.Itoa(i)} }
func result(function string) value           { return value{function, "result"} }

func readFlow(ir string) *flow {
	f := &flow{defined: map[string]int{}, sources: map[value][]value{}}
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "define ") {
			f.define(line)
		}
	}
	function := ""
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "define ") {
			function, _ = callOf(line)
		} else if m := irInstruction.FindStringSubmatch(line); m != nil {
			f.instruction(value{function, m[1]}, m[2], m[3])
		}
	}
	return f
}

// closure returns the values that edges lead to from the roots, and the roots too.
func closure(roots []value, edges map[value][]value) map[value]bool {
	seen := map[value]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !seen[v] {
			seen[v] = true
			queue = append(queue, edges[v]...)
		}
	}
	return seen
}

// onlyRead says of each parameter of each function in LLVM IR whether it is
// certain that nothing is written through it. A pointer that is stored, as for
// a launch, counts as written; one that is loaded from memory is not followed.
//
// LLVM's own readonly attribute will not do: it is missing wherever a gather is
// used, and from many masked loads.
func (f *flow) onlyRead() map[string][]bool {
	written := closure(f.maybeWritten, f.sources)
	read := map[string][]bool{}
	for function, n := range f.defined {
		for i := range n {
			read[function] = append(read[function], !written[parameter(function, i)])
		}
	}
	return read
}

func (f *flow) define(line string) {
	function, params := callOf(line)
	f.defined[function] = len(params)
	for i, param := range params {
		if names := valuesIn(function, param); len(names) > 0 {
			f.derive(names[len(names)-1], parameter(function, i))
		} else {
			f.maybeWritten = append(f.maybeWritten, parameter(function, i))
		}
	}
}

func (f *flow) derive(v value, from ...value) { f.sources[v] = append(f.sources[v], from...) }

// instruction adds one that defines v, whose name is empty if it defines nothing.
func (f *flow) instruction(v value, opcode, operands string) {
	f.noteOffsets(v, opcode, operands)
	switch opcode {
	case "load", "icmp", "fcmp", "br", "switch":
	case "call":
		f.call(v, operands)
	case "ret":
		f.derive(result(v.function), valuesIn(v.function, operands)...)
	case "store", "atomicrmw", "cmpxchg", "invoke", "callbr", "va_arg":
		f.maybeWritten = append(f.maybeWritten, valuesIn(v.function, operands)...)
	default:
		f.derive(v, valuesIn(v.function, operands)...)
	}
}

func (f *flow) call(v value, operands string) {
	callee, args := callOf(operands)
	arg := func(i int) []value { return valuesIn(v.function, args[i]) }
	switch {
	case len(args) > 0 && f.defined[callee] == len(args):
		for i := range args {
			f.derive(parameter(callee, i), arg(i)...)
		}
		f.derive(v, result(callee))
	case len(args) == 0:
		f.maybeWritten = append(f.maybeWritten, valuesIn(v.function, operands)...) // none, unless the call is indirect
	case readsOnly.MatchString(callee):
	case maskedLoad.MatchString(callee):
		f.derive(v, arg(len(args)-1)...)
	case x86Gather.MatchString(callee):
		f.derive(v, arg(0)...)
	case blockCopy.MatchString(callee):
		f.maybeWritten = append(f.maybeWritten, arg(0)...)
	case strings.HasPrefix(callee, "llvm.") && v.name != "" && !irPointer.MatchString(operands): // arithmetic
		f.derive(v, valuesIn(v.function, operands)...)
	default:
		f.maybeWritten = append(f.maybeWritten, valuesIn(v.function, operands)...)
	}
}

// valuesIn returns the values that some text mentions. It takes types and labels
// for values too, which can only make more of them count as written.
func valuesIn(function, text string) []value {
	var values []value
	for _, name := range irLocal.FindAllString(text, -1) {
		values = append(values, value{function, name})
	}
	return values
}

// callOf splits "... @f(a, b) ..." into f and its arguments.
func callOf(text string) (function string, args []string) {
	m := irCallee.FindStringSubmatchIndex(text)
	if m == nil {
		return "", nil
	}
	start, depth, quoted := m[1], 0, false
	for i := start; i < len(text) && depth >= 0; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			continue
		case strings.IndexByte("([{<", c) >= 0:
			depth++
		case strings.IndexByte(")]}>", c) >= 0:
			depth--
		}
		if i > start && (depth < 0 || depth == 0 && text[i] == ',') {
			args, start = append(args, text[start:i]), i+1
		}
	}
	return text[m[2]:m[3]], args
}
