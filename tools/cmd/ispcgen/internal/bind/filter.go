package bind

import (
	"fmt"
	"path"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
)

// A Filter chooses exports to bind, and extern functions to guard, by their names in
// ISPC. Its patterns are those of [path.Match]. The zero Filter chooses all.
type Filter struct {
	Only, Skip []string
	NoCallback []string // extern functions that never call Go
}

func (f Filter) chooses(name string) bool {
	fits := func(pattern string) bool { return matches(pattern, name) }
	return (f.Only == nil || slices.ContainsFunc(f.Only, fits)) && !slices.ContainsFunc(f.Skip, fits)
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // Check reports a malformed one, as matching nothing
	return ok
}

// Check reports a pattern that matches no export, which is likely a slip.
func (f Filter) Check(units []*compiler.Unit) error {
	var all []header.Func
	for _, u := range units {
		for _, v := range u.Variants {
			all = append(all, v.Header.Funcs...)
		}
	}
	for _, pattern := range slices.Concat(f.Only, f.Skip) {
		if !slices.ContainsFunc(all, func(e header.Func) bool { return matches(pattern, e.Name) }) {
			return fmt.Errorf("no exported function matches %q; -only and -skip take names as ISPC spells them", pattern)
		}
	}
	return nil
}

// Flags returns the command line that makes f.
func (f Filter) Flags() []string {
	var flags []string
	for _, pattern := range f.Only {
		flags = append(flags, "-only="+pattern)
	}
	for _, pattern := range f.Skip {
		flags = append(flags, "-skip="+pattern)
	}
	for _, pattern := range f.NoCallback {
		flags = append(flags, "-nocallback="+pattern)
	}
	return flags
}
