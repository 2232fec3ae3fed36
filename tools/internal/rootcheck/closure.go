package rootcheck

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// escapeClosure notes that a closure may now be called from anywhere. What it has
// captured is still followed, unless the closure could keep that valid.
func (f *flow) escapeClosure(closure *ssa.MakeClosure) {
	fn := closure.Fn.(*ssa.Function)
	f.publish(fn)
	for i, captured := range closure.Bindings {
		free, leaves := fn.FreeVars[i], f.shapes.inline(deref(captured.Type()))
		has := func(k kind) bool { return slices.Contains(leaves, leaf{kind: k}) }
		if len(leaves) == 0 || has(callback) || has(generic) || f.mayRoot(free) || has(aggregate) && f.mayHandOn(fn, i) {
			f.escape(captured)
			continue
		}
		// A slice of references may be handed to a root later, by its maker.
		if f.final && !has(aggregate) && !f.unrootedCaptures[free] && f.canMove(joinAll(f.read(captured))) {
			f.unrootedCaptures[free] = true
			f.enqueue(fn)
		}
		if slices.ContainsFunc(accessesOf(free), func(use ssa.Instruction) bool { _, ok := use.(*ssa.Store); return ok }) {
			f.escape(captured)
		}
	}
}

// mayRoot reports whether anything could keep a captured variable valid: a Scan
// callback, another closure that assigns to it, or a holder of its address.
func (f *flow) mayRoot(free *ssa.FreeVar) bool {
	variable, ok := declaration(free).(*ssa.Alloc)
	return !ok || slices.ContainsFunc(accessesOf(variable), func(use ssa.Instruction) bool {
		user := use.Parent()
		if user != variable.Parent() && f.isScan(user.Signature) {
			return true
		}
		switch use := use.(type) {
		case *ssa.DebugRef, *ssa.UnOp:
			return false
		case *ssa.Store:
			return isPartOf(use.Val, variable) || user != variable.Parent() && user != free.Parent()
		}
		return true
	})
}

// mayHandOn reports whether a closure keeps, returns or fills the memory that its ith
// captured variable refers to, as the Stack function of a root does.
func (f *flow) mayHandOn(fn *ssa.Function, i int) bool {
	s := f.static(fn).summary
	input := s.input(len(fn.Params) + i)
	return input.meets(s.Retains.or(s.Writes)) || slices.ContainsFunc(s.Results, input.meets)
}

// isPartOf reports whether v is the address of a variable, or of one of its fields.
func isPartOf(v ssa.Value, variable *ssa.Alloc) bool {
	if field, ok := v.(*ssa.FieldAddr); ok {
		return isPartOf(field.X, variable)
	}
	return declaration(v) == variable
}

// accessesOf is usesOf, with the uses of each field in place of taking its address.
func accessesOf(variable ssa.Value) []ssa.Instruction {
	var accesses []ssa.Instruction
	for _, use := range usesOf(variable) {
		if field, ok := use.(*ssa.FieldAddr); ok {
			accesses = append(accesses, accessesOf(field)...)
		} else {
			accesses = append(accesses, use)
		}
	}
	return accesses
}

// isScan reports whether a function is passed the collector's visit function.
func (f *flow) isScan(sig *types.Signature) bool {
	return slices.ContainsFunc(inputTypes(sig), func(t types.Type) bool {
		visit, ok := t.Underlying().(*types.Signature)
		return ok && visit.Results().Len() == 1 && f.shapes.isRef(visit.Results().At(0).Type())
	})
}

// assignedOnce looks through a captured variable that only ever gets one value.
func assignedOnce(v ssa.Value) ssa.Value {
	load, ok := v.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return v
	}
	variable, ok := declaration(load.X).(*ssa.Alloc)
	if !ok {
		return v
	}
	var values []ssa.Value
	for _, instr := range usesOf(variable) {
		switch instr := instr.(type) {
		case *ssa.DebugRef, *ssa.UnOp:
		case *ssa.Store:
			values = append(values, instr.Val)
		default:
			return v
		}
	}
	if len(values) != 1 {
		return v
	}
	return unconverted(values[0])
}

// declaration returns what a free variable is bound to.
func declaration(v ssa.Value) ssa.Value {
	if free, ok := v.(*ssa.FreeVar); ok && free.Parent().Parent() != nil {
		for _, instr := range *free.Parent().Referrers() {
			if closure, ok := instr.(*ssa.MakeClosure); ok {
				return declaration(closure.Bindings[slices.Index(free.Parent().FreeVars, free)])
			}
		}
	}
	return v
}

// usesOf returns the instructions that use a variable, in closures too.
func usesOf(variable ssa.Value) []ssa.Instruction {
	var uses []ssa.Instruction
	for _, instr := range *variable.Referrers() {
		if closure, ok := instr.(*ssa.MakeClosure); ok {
			free := closure.Fn.(*ssa.Function).FreeVars[slices.Index(closure.Bindings, variable)]
			uses = append(uses, usesOf(free)...)
		} else {
			uses = append(uses, instr)
		}
	}
	return uses
}
