package rootcheck

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A call whose callee is unknown may collect for two reasons. Either it passes a
// mutator, which covers callees in packages that are yet to be seen. Or a
// function that may collect fits it: one of the same signature that was stored
// somewhere, or a method of a type that has all the interface's methods.

// A target stands for the functions of one signature, or the methods of one name
// and signature, that may collect. Facts share targets, so none is changed in place.
type target struct {
	Via        string
	Late       set        // as in a summary, for functions
	MethodSets [][]string // of the receivers, for methods
}

// signatureKey is the same for identical signatures, in any package.
func signatureKey(sig *types.Signature) string {
	var key strings.Builder
	for _, tuple := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range tuple.Variables() {
			key.WriteString(typeKey(v.Type()) + ",")
		}
		key.WriteString(";")
	}
	return key.String()
}

func typeKey(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + typeKey(t.Elem())
	case *types.Slice:
		return "[]" + typeKey(t.Elem())
	case *types.Map:
		return "map[" + typeKey(t.Key()) + "]" + typeKey(t.Elem())
	case *types.Signature:
		return "func(" + signatureKey(t) + ")"
	default:
		return t.String()
	}
}

func methodKey(method *types.Func) string {
	return method.Id() + " " + signatureKey(method.Signature())
}

func methodNames(t types.Type) []string {
	var names []string
	for method := range types.NewMethodSet(t).Methods() {
		names = append(names, method.Obj().Id())
	}
	return names
}

// publish notes that fn is now a value that any dynamic call may reach.
func (f *flow) publish(fn *ssa.Function) {
	if !f.final {
		return
	}
	s := f.static(fn).summary
	if !s.Collects {
		return
	}
	var params set
	for i := range fn.Signature.Params().Len() {
		params = params.or(s.input(i))
	}
	key := signatureKey(fn.Signature)
	old := f.targets[key]
	t := target{Via: s.Via, Late: s.Late.and(params)}
	if old != nil {
		t = target{Via: old.Via, Late: t.Late.or(old.Late)}
	}
	if old == nil || old.Late != t.Late {
		f.targets[key] = &t
		f.changed(topic{signature: key})
	}
}

func (p *program) addMethod(method *types.Func, s *summary) {
	if !s.Collects {
		return
	}
	key, names := methodKey(method), methodNames(types.NewPointer(deref(method.Signature().Recv().Type())))
	t := target{Via: s.Via}
	if old := p.targets[key]; old != nil {
		t = *old
	}
	if !slices.ContainsFunc(t.MethodSets, func(other []string) bool { return slices.Equal(other, names) }) {
		t.MethodSets = append(slices.Clip(t.MethodSets), names)
		p.targets[key] = &t
		p.changed(topic{signature: key})
	}
}

func (f *flow) target(key string) *target {
	f.watch(topic{signature: key}, f.fn)
	return f.targets[key]
}

// dynamic returns the summary of an unknown function value.
func (f *flow) dynamic(sig *types.Signature) *summary {
	s := f.opaque(sig)
	s.Collects = takesMutator(sig)
	if t := f.target(signatureKey(sig)); t != nil {
		s.Collects, s.Via, s.Late = true, t.Via, t.Late
	}
	return s
}

// invoked returns the summary of a method of an interface.
func (f *flow) invoked(iface types.Type, method *types.Func) *summary {
	sig := method.Signature()
	sig = types.NewSignatureType(nil, nil, nil, sig.Params(), sig.Results(), sig.Variadic())
	s := f.opaque(sig)
	s.Collects = takesMutator(sig)
	if t := f.target(methodKey(method)); t != nil {
		needed := methodNames(iface)
		for _, names := range t.MethodSets {
			if !slices.ContainsFunc(needed, func(name string) bool { return !slices.Contains(names, name) }) {
				s.Collects, s.Via = true, t.Via
			}
		}
	}
	return s
}
