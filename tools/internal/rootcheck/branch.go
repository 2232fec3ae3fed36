package rootcheck

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// refine uses the outcome of a test.
func (f *flow) refine(branch *ssa.If, outcome bool) {
	test, ok := branch.Cond.(*ssa.BinOp)
	if !ok {
		return
	}
	// A word that equals a constant is no reference.
	if _, isConstant := test.Y.(*ssa.Const); isConstant && isEqual(test, outcome) && f.shapes.isRef(test.X.Type()) {
		if at := f.locate(test.X); !at.vague {
			f.change(at, func(int, status) status { return status{} })
		}
	}
	if test.Op == token.LSS && !outcome {
		f.renew(test.X)
	}
}

func isEqual(test *ssa.BinOp, outcome bool) bool {
	return test.Op == token.EQL && outcome || test.Op == token.NEQ && !outcome
}

// renew is for the end of a counting loop. One that assigns to an element by its
// counter is taken to assign to them all, which is how a slice is read back from
// its roots.
func (f *flow) renew(counter ssa.Value) {
	for _, v := range countersOf(counter) {
		for _, instr := range *v.Referrers() {
			element, ok := instr.(*ssa.IndexAddr)
			if !ok || !slices.ContainsFunc(*element.Referrers(), func(use ssa.Instruction) bool {
				store, ok := use.(*ssa.Store)
				return ok && store.Addr == element
			}) || f.isPayload(f.locate(element)) {
				continue
			}
			f.change(f.locate(element), func(_ int, s status) status {
				if s.cause != nil && !s.payload && !v.(ssa.Instruction).Block().Dominates(s.cause.call.Block()) {
					s.stale, s.cause = set{}, nil
				}
				return s
			})
		}
	}
}

// countersOf returns the values that a loop's counter may have in its body,
// given the one that the loop tests.
func countersOf(v ssa.Value) []ssa.Value {
	switch v := v.(type) {
	case *ssa.Phi:
		return []ssa.Value{v}
	case *ssa.BinOp:
		if phi, ok := v.X.(*ssa.Phi); ok {
			return []ssa.Value{v, phi}
		}
	}
	return nil
}

// fails reports whether a return is known to give an error.
func fails(ret *ssa.Return) bool {
	if len(ret.Results) == 0 {
		return false
	}
	err := ret.Results[len(ret.Results)-1]
	if !types.Identical(err.Type(), types.Universe.Lookup("error").Type()) {
		return false
	}
	switch err := err.(type) {
	case *ssa.Const:
		return false
	case *ssa.MakeInterface:
		return true
	case *ssa.Call:
		if fn := err.Call.StaticCallee(); fn != nil && (fn.String() == "errors.New" || fn.String() == "fmt.Errorf") {
			return true
		}
	}
	for b := ret.Block(); b.Idom() != nil; b = b.Idom() {
		if branch, ok := b.Idom().Instrs[len(b.Idom().Instrs)-1].(*ssa.If); ok && len(b.Preds) == 1 {
			if test, ok := branch.Cond.(*ssa.BinOp); ok && test.X == err && isEqual(test, b != b.Idom().Succs[0]) {
				return true
			}
		}
	}
	return false
}

// recovers reports whether fn defers a function that calls recover.
func recovers(fn *ssa.Function) bool {
	return fn.Recover != nil && hasInstr(fn, func(d *ssa.Defer) bool {
		handler := d.Call.StaticCallee()
		return handler != nil && hasInstr(handler, func(call *ssa.Call) bool {
			builtin, ok := call.Call.Value.(*ssa.Builtin)
			return ok && builtin.Name() == "recover"
		})
	})
}

func hasInstr[T ssa.Instruction](fn *ssa.Function, match func(T) bool) bool {
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			if instr, ok := instr.(T); ok && match(instr) {
				return true
			}
		}
	}
	return false
}
