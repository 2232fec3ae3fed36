package rootcheck

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A callee is a function value, as far as it is known.
type callee struct {
	summary    *summary
	fn         *ssa.Function // if it has a body here
	captured   []ssa.Value
	isCallback bool // the site only passes it on, so its arguments are not in sight
	postponed  bool // and it may only be stored for now, as a clean-up is
}

// resolve finds out what calling v does.
func (f *flow) resolve(v ssa.Value) callee {
	sig, ok := v.Type().Underlying().(*types.Signature)
	if !ok { // of a type parameter
		return callee{summary: new(summary)}
	}
	v = unconverted(v)
	switch source := assignedOnce(v).(type) {
	case *ssa.Function:
		return f.static(source)
	case *ssa.MakeClosure:
		c := f.static(source.Fn.(*ssa.Function))
		if source == v {
			c.captured = source.Bindings
		}
		return c
	case *ssa.Parameter:
		f.callsBack = true
		s := f.opaque(sig)
		if source != v { // captured, perhaps by a closure that outlives the call
			s = f.dynamic(sig)
		}
		s.Collects = s.Collects || f.callbacksCollect
		return callee{summary: s}
	case *ssa.Call:
		if maker := source.Call.StaticCallee(); maker != nil {
			c := f.static(maker)
			if inner := returnedFunction(c.fn); inner != nil {
				return f.static(inner)
			}
			if c.summary.Iterates {
				return callee{summary: c.summary.Returned, captured: source.Call.Args[:1]}
			}
			if c.summary.Returned != nil {
				return callee{summary: c.summary.Returned}
			}
		}
	}
	return callee{summary: f.dynamic(sig)}
}

// static returns a function that is known by name.
func (f *flow) static(fn *ssa.Function) callee {
	if fn.Origin() != nil {
		fn = fn.Origin()
	}
	if fn.Blocks != nil {
		s := f.summaryOf(fn)
		f.watch(topic{summary: fn}, f.fn)
		if s == nil {
			s = new(summary)
		}
		return callee{summary: s, fn: fn}
	}
	obj, ok := fn.Object().(*types.Func)
	s := new(summary)
	switch {
	case !ok: // the initialiser of a package
	case apiName(obj) != "":
		s = f.model(obj)
	case !f.pass.ImportObjectFact(obj, s):
		s = f.library(obj)
	}
	return callee{summary: s}
}

// returnedFunction returns the one function that fn always returns, or nil.
func returnedFunction(fn *ssa.Function) (inner *ssa.Function) {
	if fn == nil || fn.Signature.Results().Len() != 1 || hasInstr(fn, func(ret *ssa.Return) bool {
		v := unconverted(ret.Results[0])
		if closure, ok := v.(*ssa.MakeClosure); ok {
			v = closure.Fn
		}
		previous := inner
		inner, _ = v.(*ssa.Function)
		return inner == nil || inner.Blocks == nil || previous != nil && previous != inner
	}) {
		return nil
	}
	return inner
}
