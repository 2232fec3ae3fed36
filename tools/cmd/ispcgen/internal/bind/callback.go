package bind

import (
	"fmt"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
)

// Callbacks returns the functions outside a package's files that its kernels must
// call under a guard, since a Go panic could unwind out of them. They are in order of name.
func (f Filter) Callbacks(files []*File) ([]compiler.Extern, error) {
	var all []compiler.Extern
	for _, file := range files {
		for _, a := range file.answers {
			all = append(all, a.Externs...)
		}
	}
	for _, pattern := range f.NoCallback {
		if !slices.ContainsFunc(all, func(e compiler.Extern) bool { return matches(pattern, e.Name) }) {
			return nil, fmt.Errorf(`-nocallback: %q matches no extern "C" function that would be guarded`, pattern)
		}
	}
	all = slices.DeleteFunc(all, func(e compiler.Extern) bool {
		return slices.ContainsFunc(f.NoCallback, func(pattern string) bool { return matches(pattern, e.Name) }) ||
			slices.ContainsFunc(files, func(file *File) bool { return file.unit.HasSymbol(e.Name) }) ||
			!slices.ContainsFunc(files, func(file *File) bool { return slices.Contains(file.unit.Needs(), e.Name) })
	})
	slices.SortStableFunc(all, func(a, b compiler.Extern) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b compiler.Extern) bool { return a.Name == b.Name }), nil
}

// IsBeyondGo says whether the file declares a function with types that Go cannot take or return.
func (f *File) IsBeyondGo(name string) bool {
	return slices.ContainsFunc(f.answers, func(a compiler.Answers) bool { return slices.Contains(a.BeyondGo, name) })
}
