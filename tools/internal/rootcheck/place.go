package rootcheck

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A place is where a value's status is kept: a run of the leaves of a base
// value. Fields, elements, subslices and conversions have the place of what they
// are part of, so that all aliases agree.
type place struct {
	base     ssa.Value
	first, n int
	vague    bool // the value is somewhere in the run, and its leaves do not pair with the run's
}

func (p *program) locate(v ssa.Value) place {
	at, known := p.places[v]
	if !known {
		at = p.findPlace(v)
		p.places[v] = at
	}
	return at
}

func (p *program) findPlace(v ssa.Value) place {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		return p.field(v.X, v.Field)
	case *ssa.Field:
		if len(p.shapes.of(v.Type())) == len(p.shapes.inline(v.Type())) { // not a pointer to follow
			return p.field(v.X, v.Field)
		}
	case *ssa.IndexAddr:
		return p.element(v.X, v.Index)
	case *ssa.Extract:
		at, tuple := p.locate(v.Tuple), v.Tuple.Type().(*types.Tuple)
		for i := range v.Index {
			at.first += len(p.shapes.of(tuple.At(i).Type()))
		}
		at.n = len(p.shapes.of(tuple.At(v.Index).Type()))
		return at
	case *ssa.Slice:
		if n, ok := constantOf(v.High); !ok || n != 0 || !p.is(v, aggregate) {
			return p.inside(v.X)
		}
	case *ssa.SliceToArrayPointer:
		return p.inside(v.X)
	case *ssa.Range:
		return p.inside(v.X)
	case *ssa.ChangeType:
		if at := p.locate(v.X); at.n > 0 {
			return at
		}
	case *ssa.Convert:
		if isNumeric(v.X.Type()) && p.shapes.isRef(v.Type()) {
			return p.locate(v.X)
		}
		if isPointer(v.X.Type()) && isPointer(v.Type()) {
			return p.inside(v.X)
		}
	case *ssa.BinOp:
		// Tagging may go through plain integers.
		for _, operand := range []ssa.Value{v.X, v.Y} {
			if at := p.locate(operand); at.n > 0 && keepsAddress(v) && !p.shapes.isRef(v.Type()) {
				return at
			}
		}
	case *ssa.UnOp:
		if v.Op == token.MUL && p.is(v, aggregate) && !isLongArray(v.Type()) && !p.locate(v.X).vague {
			return p.inside(v.X)
		}
	}
	return place{base: v, n: len(p.shapes.of(v.Type()))}
}

func (p *program) inside(v ssa.Value) place {
	at := p.locate(v)
	at.vague = true
	return at
}

func (p *program) field(x ssa.Value, index int) place {
	at := p.locate(x)
	fields, ok := deref(x.Type()).Underlying().(*types.Struct)
	if !ok || at.vague || at.n != len(p.shapes.inline(deref(x.Type()))) || at.n == 0 {
		return p.inside(x)
	}
	for i := range index {
		at.first += len(p.shapes.inline(fields.Field(i).Type()))
	}
	at.n = len(p.shapes.inline(fields.Field(index).Type()))
	return at
}

func (p *program) element(x, index ssa.Value) place {
	at := p.locate(x)
	array, isArray := deref(x.Type()).Underlying().(*types.Array)
	i, isConstant := constantOf(index)
	if !isArray || !isConstant || at.vague || array.Len() > maxArray || at.n == 0 || at.n != len(p.shapes.inline(array)) {
		return p.inside(x)
	}
	at.n = len(p.shapes.inline(array.Elem()))
	at.first += int(i) * at.n
	return at
}

// is reports whether v is just one leaf, of the kind given.
func (p *program) is(v ssa.Value, k kind) bool {
	leaves := p.shapes.of(v.Type())
	_, isStruct := v.Type().Underlying().(*types.Struct)
	return len(leaves) == 1 && leaves[0] == leaf{kind: k} && !isStruct
}

// keepsAddress reports whether an operation may be adding or removing a tag, and
// not extracting one or computing with immediates.
func keepsAddress(op *ssa.BinOp) bool {
	const address = 1<<48 - 1<<32 // bits that no tag and few immediates have
	mask, isConstant := constantOf(op.Y)
	if !isConstant {
		mask, isConstant = constantOf(op.X)
	}
	switch op.Op {
	case token.OR, token.AND_NOT:
		return true
	case token.AND:
		return !isConstant || mask&address != 0
	case token.ADD, token.SUB, token.XOR:
		return isConstant && isNumeric(op.Type())
	}
	return false
}

func constantOf(v ssa.Value) (uint64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Uint64Val(c.Value)
	}
	return 0, false
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok || t.Underlying() == types.Typ[types.UnsafePointer]
}

func isLongArray(t types.Type) bool {
	array, ok := t.Underlying().(*types.Array)
	return ok && array.Len() > maxArray
}

// pathTo names a root by how it is reached, so that pinning what one read gave
// covers the next read too.
func pathTo(v ssa.Value) identity {
	var id identity
	switch v := v.(type) {
	case *ssa.FieldAddr:
		id = pathTo(v.X)
		id.path += fmt.Sprint(".", v.Field)
		return id
	case *ssa.UnOp:
		if v.Op == token.MUL {
			id = pathTo(v.X)
			id.path += "*"
			return id
		}
	}
	return identity{value: v, path: "&"}
}

func unconverted(v ssa.Value) ssa.Value {
	if c, ok := v.(*ssa.ChangeType); ok {
		return unconverted(c.X)
	}
	return v
}
