package rootcheck

import (
	"go/types"
	"slices"
	"strings"
)

// library returns the summary of a function from a package that knows nothing
// of gccore, and so can collect only through a callback.
func (p *program) library(fn *types.Func) *summary {
	s := p.opaque(fn.Signature())
	if fn.Pkg() == nil {
		return s
	}
	named := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(fn.Name(), prefix) })
	}
	switch pkg := fn.Pkg().Path(); {
	case slices.Contains([]string{"Go", "Cleanup", "AfterFunc"}, fn.Name()):
		// Their callbacks run later, or on another goroutine.
		s.Retains, s.Uses = s.Uses, set{}
	case pkg == "bytes" && named("Trim", "Cut", "Split", "Fields"),
		pkg == "slices" && named("Clip", "Compact", "Delete", "Grow", "Insert", "Replace"):
		for i := range s.Results {
			s.Results[i] = s.input(0)
		}
	case (pkg == "slices" || pkg == "maps") && named("All", "Backward", "Keys", "Values"):
		yield, elements := inputBit(0), inputBit(1)
		s.Iterates, s.Returned = true, &summary{
			Widths: []int{1, 1}, Uses: yield.or(elements),
			IfCallback: &summary{Widths: []int{1, 1}, Uses: yield.or(elements), Late: elements, Collects: true},
		}
	case (pkg == "slices" || pkg == "maps") && named("Clone", "Collect", "Concat", "Sorted") && len(s.Results) == 1:
		s.Results[0], s.Copies = own, true
	}
	return s
}
