package compiler

import (
	"regexp"
	"slices"
	"strings"
)

// An Extern is a function that a source declares and does not define. Its types
// are spelled in C, and only as exactly as a call needs.
type Extern struct {
	Name, Result string
	Params       []string
}

var (
	irDeclare = regexp.MustCompile(`(?m)^declare (?:!dbg !\d+ )?(.*) @(\w+)\((.*?)\)(?: [^()]*)?$`)
	// irQualifier matches what stands around a type without changing how it is passed.
	irQualifier = regexp.MustCompile(`\b(dso_local|noalias|nocapture|noundef|nonnull|readonly|readnone|writeonly|zeroext)\b| %\w+$`)
	irAggregate = regexp.MustCompile(`<[^<>]*>|\{[^{}]*\}|\([^()]*\)`)
	irVector    = regexp.MustCompile(`(^|\s)(_|half)(\s|$)`) // by value, once irAggregate has become _
	irScalars   = map[string]string{
		"void": "void", "i1": "uint8_t", "i8": "uint8_t", "i16": "uint16_t", "i32": "uint32_t", "i64": "uint64_t",
		"float": "float", "double": "double", "ptr": "char *",
	}
)

// externs returns the functions that LLVM IR declares and that may be Go's, or call
// Go. That leaves out the C library's, and any that take more than numbers and pointers.
func externs(ir string) (found []Extern) {
	for _, m := range irDeclare.FindAllStringSubmatch(ir, -1) {
		types := irTypes(m[1], m[3])
		for i := range types {
			types[i] = cType(types[i])
		}
		if name := m[2]; !standard.MatchString(name) && !strings.HasPrefix(name, "__") && !slices.Contains(types, "") {
			found = append(found, Extern{name, types[0], types[1:]})
		}
	}
	return found
}

// vectorExterns returns the functions that LLVM IR declares with a vector or a float16 as a
// parameter or result. Every varying value is a vector, and cgo can pass neither.
func vectorExterns(ir string) (names []string) {
	for _, m := range irDeclare.FindAllStringSubmatch(ir, -1) {
		if slices.ContainsFunc(irTypes(m[1], m[3]), func(t string) bool { return cType(t) == "" && irVector.MatchString(t) }) {
			names = append(names, m[2])
		}
	}
	return names
}

// irTypes lists a declaration's result and parameters, with _ for each aggregate.
func irTypes(result, params string) []string {
	list := strings.TrimSuffix(result+","+params, ",")
	for irAggregate.MatchString(list) { // their commas do not separate parameters
		list = irAggregate.ReplaceAllString(list, "_")
	}
	return strings.Split(list, ",")
}

// cType returns "" for anything but a number or a pointer.
func cType(ir string) string {
	before, after, signed := strings.Cut(irQualifier.ReplaceAllString(ir, ""), "signext")
	switch ir = strings.TrimSpace(before + after); {
	case strings.HasSuffix(ir, "*"):
		return irScalars["ptr"]
	case signed:
		return strings.TrimPrefix(irScalars[ir], "u")
	}
	return irScalars[ir]
}
