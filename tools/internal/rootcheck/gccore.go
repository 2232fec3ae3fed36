package rootcheck

import (
	"go/types"
	"slices"
	"strings"
)

// The collector is known by its names, so that it can live at any module path.

func declares(pkg *types.Package, name string, members ...string) bool {
	return pkg != nil && pkg.Name() == name &&
		slices.ContainsFunc(members, func(m string) bool { return pkg.Scope().Lookup(m) != nil })
}

func inCollector(pkg *types.Package) bool {
	return pkg != nil && slices.Contains(strings.Split(pkg.Path(), "/"), "gccore")
}

// isAPI reports whether pkg is one of gccore's public packages.
func isAPI(pkg *types.Package) bool {
	return declares(pkg, "gccore", "Mutator") ||
		inCollector(pkg) && slices.Contains([]string{"container", "object", "trace"}, pkg.Name())
}

// isCollector reports whether pkg implements the collector, and so is not bound
// by the rules for its clients.
func isCollector(pkg *types.Package) bool {
	return isAPI(pkg) || strings.Contains(pkg.Path(), "gccore/internal/")
}

// apiName returns a name such as "Ref" or "Mutator.Alloc" for a member of
// gccore's API, and otherwise "".
func apiName(obj types.Object) string {
	if obj == nil || !isAPI(obj.Pkg()) {
		return ""
	}
	return shortName(obj)
}

func shortName(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		if named, ok := deref(fn.Signature().Recv().Type()).(*types.Named); ok {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return obj.Name()
}

func deref(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

// neverCollects lists the calls that take a mutator and cannot collect. Any other that
// takes one is assumed to, so a new call in gccore gives false reports and hides no fault.
var neverCollects = []string{
	"Mutator.Close", "Mutator.CopySlots", "Mutator.FillSlots", "Mutator.Heap", "Mutator.Index",
	"Mutator.NewGlobal", "Mutator.NewWordGlobal", "Mutator.Pin",
	"Mutator.Root", "Mutator.RootWord", "Mutator.Scope", "Mutator.Store", "Mutator.StoreWord", "Mutator.Touch",
	"Mutator.TryAlloc", "Mutator.Unpin",
	"Vectors.Remove", "Vectors.Set",
}

// model returns the summary of a function of gccore's API.
func (p *program) model(fn *types.Func) *summary {
	name, sig := shortName(fn), fn.Signature()
	s := p.opaque(sig)
	if takesMutator(sig) && !slices.Contains(neverCollects, name) {
		s.Collects = true
	}
	last := s.input(len(s.Widths) - 1)
	switch name {
	case "Word.Ref", "Encoding.Box", "Encoding.Unbox", "Word.WithRef":
		s.Uses, s.Results[0] = set{}, last
	case "Ref.Bytes", "Ref.PayloadWord", "Payload":
		s.Results[0], s.Payloads = s.input(0), inputBit(0)
	case "Strings.Bytes":
		s.Results[0], s.Payloads = last, inputBit(0)
	case "Strings.New", "Strings.Write", "Tables.Intern":
		s.Late = last
	case "Words":
		s.Uses, s.Results[0], s.Shared = set{}, last, set{}
	case "Heap.Contains":
		s.Uses = set{}
	case "Heap.Close", "Heap.Reset":
		s.Ends = name
	case "Mutator.AllocImmortal":
		s.Results[0] = set{}
	case "Mutator.Restore": // a new slice, which nobody has rooted
		s.Results[0], s.Shared = own, set{}
	case "Mutator.Pin":
		s.Pins = last
	case "Mutator.Unpin":
		s.Unpins = last
	case "Mutator.Blocking":
		s.Late = last
	case "Mutator.Exclusive", "Mutator.Walk":
		s.Late, s.CollectsFirst = last, true
	case "Host.Wrap":
		s.Retains = s.input(2)
	case "Queue.Push":
		s.Writes = s.input(0)
	}
	return s
}

// takesMutator reports whether a function is given the means to collect.
func takesMutator(sig *types.Signature) bool {
	return slices.ContainsFunc(inputTypes(sig), func(t types.Type) bool {
		return reaches(t, func(t types.Type) (found, descend bool) {
			named, ok := t.(*types.Named)
			if !ok {
				return false, true
			}
			name := apiName(named.Obj())
			return name == "Mutator", name == ""
		})
	})
}

// inputTypes returns the types of the receiver, if any, and the parameters.
func inputTypes(sig *types.Signature) []types.Type {
	var all []types.Type
	if sig.Recv() != nil {
		all = append(all, sig.Recv().Type())
	}
	for param := range sig.Params().Variables() {
		all = append(all, param.Type())
	}
	return all
}
