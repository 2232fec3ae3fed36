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
	pkg, sig := fn.Pkg().Path(), fn.Signature()
	isText, isCollection := pkg == "bytes" || pkg == "strings", pkg == "slices" || pkg == "maps"
	switch {
	case slices.Contains([]string{"Go", "Cleanup", "AfterFunc"}, fn.Name()):
		// Their callbacks run later, or on another goroutine.
		s.Retains, s.Uses = s.Uses, set{}
	case pkg == "sync" && fn.Name() == "Do":
		s.Unseen = false
	case isText && fn.Name() == "Reset":
		s.Uses = s.Uses.minus(s.input(0))
	case isText && sig.Recv() != nil:
		s.Retains = set{} // a reader or buffer stays its caller's
	case isCollection && named("All", "Backward", "Chunk", "Keys", "Values"),
		isText && named("FieldsFuncSeq", "FieldsSeq", "Lines", "SplitAfterSeq", "SplitSeq"):
		yield, elements := inputBit(0), inputBit(1)
		s.Iterates, s.Returned = true, &summary{
			Widths: []int{1, 1}, Uses: yield.or(elements),
			IfCallback: &summary{Widths: []int{1, 1}, Uses: yield.or(elements), Late: elements, Collects: true},
		}
	case isText && named("Trim", "Cut", "Split", "Fields", "NewBuffer", "NewReader"),
		pkg == "slices" && named("Clip", "Compact", "Delete", "Grow", "Insert", "Replace"):
		for i := range s.Results {
			s.Results[i] = s.input(0)
		}
	case named("Append") && sig.Params().Len() > 0 && sig.Results().Len() > 0 &&
		types.Identical(sig.Params().At(0).Type(), sig.Results().At(0).Type()) && len(s.Results) == 1:
		s.Results[0] = s.Results[0].or(s.input(len(s.Widths) - sig.Params().Len()))
	case isCollection && named("Clone", "Collect", "Concat", "Sorted") && len(s.Results) == 1:
		s.Results[0], s.Copies = own, true
	}
	return s
}
