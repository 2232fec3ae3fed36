package object

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An Input is an object file and the source that it was compiled from.
type Input struct {
	Source string
	*File
}

// Isolate gives every symbol that the inputs define a prefix, in definitions
// and uses alike, so that they link beside any other objects. Uses of an
// undefined symbol go to its guard, if it has one. Isolate returns the
// new files, and the symbols that they still need with a source that needs each.
func Isolate(prefix string, inputs []Input, guards map[string]string) (files [][]byte, needs map[string]string, err error) {
	shared, needs := map[string]string{}, map[string]string{}
	for _, in := range inputs {
		for _, s := range in.Symbols {
			switch other, repeated := shared[s.Name]; {
			case !s.Defined:
				needs[s.Name] = in.Source
			case s.private():
			case repeated:
				return nil, nil, fmt.Errorf("%s: %s is also defined by %s; make it static, or define it in one file and declare it in the other",
					in.Source, Demangle(s.Name), other)
			default:
				shared[s.Name] = in.Source
			}
		}
	}
	// A name such as __count may be the user's, and used from another file.
	for _, in := range inputs {
		for _, s := range in.Symbols {
			if s.Defined && needs[s.Name] != "" {
				shared[s.Name] = in.Source
			}
		}
	}
	for i, in := range inputs {
		files = append(files, in.Rename(func(s Symbol) string {
			switch {
			case shared[s.Name] != "":
				return prefix + "_" + s.Name
			case s.Defined:
				return fmt.Sprintf("%s%d_%s", prefix, i, s.Name)
			}
			return cmp.Or(guards[s.Name], in.libraryName(s.Name))
		}))
	}
	maps.DeleteFunc(needs, func(name, _ string) bool { return shared[name] != "" })
	return files, needs, nil
}

// private says whether s is one of the helpers that the compiler puts in each
// file that uses it. Some of those are not weak, and would clash.
func (s Symbol) private() bool { return s.Weak || strings.HasPrefix(s.Name, "__") }

// Defines says whether f defines the symbol.
func (f *File) Defines(name string) bool {
	return slices.ContainsFunc(f.Symbols, func(s Symbol) bool { return s.Defined && s.Name == name })
}

// Needs lists the symbols that f uses and does not define.
func (f *File) Needs() []string {
	var names []string
	for _, s := range f.Symbols {
		if !s.Defined {
			names = append(names, s.Name)
		}
	}
	return names
}

// Demangle returns the name that an ISPC function has in its source.
func Demangle(symbol string) string {
	name, _, _ := strings.Cut(symbol, "___")
	return name
}
