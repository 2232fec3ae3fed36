package compiler

import (
	"maps"
	"regexp"
	"strings"
)

var (
	// wideInteger matches operands that may be a varying pointer, which is an integer in the IR.
	wideInteger = regexp.MustCompile(`\bi64\b`)
	// preservesPointers matches the outside code that changes no pointer in an argument.
	preservesPointers = regexp.MustCompile(compilerCalls.String() + `|` + implicit.String())
)

// onlyAssigns returns the functions in LLVM IR that certainly advance no pointer
// in memory: any pointer that they store is one that they loaded or were given, unchanged.
func (f *flow) onlyAssigns(ir string) map[string]bool {
	all, uses := maps.Clone(f.sources), map[value][]value{}
	for _, v := range f.numbers {
		delete(all, v)
	}
	for v, sources := range all {
		for _, source := range sources {
			uses[source] = append(uses[source], v)
		}
	}
	moved := closure(f.offsets, uses)
	var advancing []string
	for _, v := range f.stored {
		if moved[v] {
			advancing = append(advancing, v.function)
		}
	}
	return notReaching(ir, advancing, preservesPointers)
}

// noteOffsets records whether an instruction could move a pointer, and what it
// could put into memory.
func (f *flow) noteOffsets(v value, opcode, operands string) {
	switch opcode {
	case "getelementptr":
		f.offsets = append(f.offsets, v)
	case "trunc", "sitofp", "uitofp":
		f.numbers = append(f.numbers, v)
	case "add", "sub", "and", "or", "xor":
		if wideInteger.MatchString(operands) {
			f.offsets = append(f.offsets, v)
		}
	case "atomicrmw", "cmpxchg":
		if wideInteger.MatchString(operands) {
			f.offsets, f.stored = append(f.offsets, v), append(f.stored, v)
		}
	case "store":
		if _, args := callOf("@store(" + operands + ")"); len(args) > 0 {
			f.stored = append(f.stored, valuesIn(v.function, args[0])...)
		}
	case "call":
		callee, args := callOf(operands)
		if v.name != "" || !strings.HasPrefix(callee, "llvm.") || readsOnly.MatchString(callee) || blockCopy.MatchString(callee) {
			return
		}
		for i, arg := range args { // of a masked store or a scatter
			if i == 0 && strings.HasPrefix(callee, "llvm.masked.") || !irPointer.MatchString(arg) {
				f.stored = append(f.stored, valuesIn(v.function, arg)...)
			}
		}
	}
}
