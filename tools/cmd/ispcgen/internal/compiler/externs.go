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
	irScalars   = map[string]string{
		"void": "void", "i1": "uint8_t", "i8": "uint8_t", "i16": "uint16_t", "i32": "uint32_t", "i64": "uint64_t",
		"float": "float", "double": "double", "ptr": "char *",
	}
)

// externs returns the functions that LLVM IR declares and that may be Go's, or call Go. That leaves
// out the C library's, and those that it names in beyondGo: they take or return more than numbers and
// pointers. Every varying value is a vector, and cgo can pass no vector, float16 or ISPC struct.
func externs(ir string) (found []Extern, beyondGo []string) {
	for _, m := range irDeclare.FindAllStringSubmatch(ir, -1) {
		types := irTypes(m[1], m[3])
		for i := range types {
			types[i] = cType(types[i])
		}
		switch name := m[2]; {
		case slices.Contains(types, ""):
			beyondGo = append(beyondGo, name)
		case !standard.MatchString(name) && !strings.HasPrefix(name, "__"):
			found = append(found, Extern{name, types[0], types[1:]})
		}
	}
	return found, beyondGo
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
