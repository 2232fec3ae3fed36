package rootcheck

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A leaf is a part of a value that has a status of its own.
type leaf struct {
	kind   kind
	behind bool // in the memory that the value points to
}

type kind uint8

const (
	ref       kind = iota // a Ref, a Word, or a runtime's own name for one
	generic               // a value of a type parameter
	aggregate             // a slice, map or long array of values that have leaves
	view                  // a slice, string or pointer that may point into a payload
	callback              // a function
)

// maxArray is the length up to which an array's elements are told apart.
const maxArray = 8

// refType marks a runtime's own type for references or tagged words.
type refType struct{}

func (*refType) AFact() {}

// shapes flattens types into leaves.
type shapes struct {
	pass  *analysis.Pass
	named map[*types.Named][]leaf
}

// newShapes finds the package's own reference types: those declared as one, and
// the 64-bit types that it converts both to and from one.
func newShapes(pass *analysis.Pass) *shapes {
	s := &shapes{pass, map[*types.Named][]leaf{}}
	type pair struct{ to, from types.Type }
	declared, converted := map[pair]bool{}, map[pair]bool{}
	typeOf := func(e ast.Expr) types.Type { return types.Unalias(pass.TypesInfo.TypeOf(e)) }
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.TypeSpec:
				declared[pair{typeOf(n.Name), typeOf(n.Type)}] = true
			case *ast.CallExpr:
				if pass.TypesInfo.Types[n.Fun].IsType() {
					converted[pair{typeOf(n.Fun), typeOf(n.Args[0])}] = true
				}
			}
		}
	}
	for c := range converted {
		if converted[pair{c.from, c.to}] && types.Identical(c.to.Underlying(), types.Typ[types.Uint64]) {
			declared[c] = true
		}
	}
	for found := true; found; {
		found = false
		for d := range declared {
			if to, ok := d.to.(*types.Named); ok && to.Obj().Pkg() == pass.Pkg && s.isRef(d.from) && !s.isRef(to) {
				pass.ExportObjectFact(to.Obj(), new(refType))
				found = true
			}
		}
	}
	return s
}

func (s *shapes) isRef(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	name := apiName(named.Obj())
	return name == "Ref" || name == "Word" || s.pass.ImportObjectFact(named.Obj(), new(refType))
}

// of returns the leaves of an SSA value. Those of a pointer are its target's.
func (s *shapes) of(t types.Type) []leaf {
	var leaves []leaf
	switch u := t.Underlying().(type) {
	case *types.Tuple:
		for v := range u.Variables() {
			leaves = append(leaves, s.of(v.Type())...)
		}
		return leaves
	case *types.Pointer:
		for _, l := range s.inline(u.Elem()) {
			leaves = append(leaves, leaf{l.kind, true})
		}
		if leaves != nil {
			return leaves
		}
	}
	return s.inline(t)
}

// inline returns the leaves of a value in memory, where pointers are not followed.
func (s *shapes) inline(t types.Type) []leaf {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return s.inlineNamed(t)
	case *types.TypeParam:
		return []leaf{{kind: generic}}
	case *types.Signature:
		return []leaf{{kind: callback}}
	case *types.Basic:
		if t.Kind() == types.String || t.Kind() == types.UnsafePointer {
			return []leaf{{kind: view}}
		}
	case *types.Pointer:
		if isNumeric(t.Elem()) && len(s.inline(t.Elem())) == 0 {
			return []leaf{{kind: view}}
		}
	case *types.Slice:
		if s.hasLeaves(t.Elem()) {
			return []leaf{{kind: aggregate}}
		}
		if isNumeric(t.Elem()) {
			return []leaf{{kind: view}}
		}
	case *types.Map:
		if s.hasLeaves(t) {
			return []leaf{{kind: aggregate}}
		}
	case *types.Array:
		elem := s.inline(t.Elem())
		if t.Len() > maxArray && len(elem) > 0 {
			return []leaf{{kind: aggregate}}
		}
		return slices.Repeat(elem, int(min(t.Len(), maxArray)))
	case *types.Struct:
		var leaves []leaf
		for field := range t.Fields() {
			leaves = append(leaves, s.inline(field.Type())...)
		}
		return leaves
	}
	return nil
}

func (s *shapes) inlineNamed(t *types.Named) []leaf {
	leaves, known := s.named[t]
	if known {
		return leaves
	}
	switch {
	case s.isRef(t):
		leaves = []leaf{{kind: ref}}
	case !isHandle(t):
		leaves = s.inline(t.Underlying())
	}
	s.named[t] = leaves
	return leaves
}

// isHandle reports whether t is a struct of gccore's, whose references are roots.
func isHandle(t types.Type) bool {
	named, isNamed := t.(*types.Named)
	_, isStruct := t.Underlying().(*types.Struct)
	return isNamed && isStruct && apiName(named.Obj()) != ""
}

// hasLeaves does not flatten t, since a type may hold a slice of itself.
func (s *shapes) hasLeaves(t types.Type) bool {
	return reaches(t, func(t types.Type) (found, descend bool) {
		switch u := t.Underlying().(type) {
		case *types.Slice:
			return isNumeric(u.Elem()), true
		case *types.Struct, *types.Array, *types.Map:
			return false, !isHandle(t)
		}
		return len(s.inline(t)) > 0, false
	})
}

func isNumeric(t types.Type) bool {
	if array, ok := t.Underlying().(*types.Array); ok {
		return isNumeric(array.Elem())
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
}

// holds reports whether a value, or a slice or map in it, has a leaf of the kind.
func (s *shapes) holds(t types.Type, k kind) bool {
	return reaches(t, func(t types.Type) (found, descend bool) {
		leaves := s.inline(t)
		return slices.Contains(leaves, leaf{kind: k}), !isPointer(t) && len(leaves) > 0
	})
}

func (s *shapes) mayHoldRefs(t types.Type) bool { return s.holds(t, ref) || s.holds(t, generic) }

// isGeneric reports whether t holds references for some type arguments only.
func (s *shapes) isGeneric(t types.Type) bool {
	return s.holds(deref(t), generic) && !s.holds(deref(t), ref)
}

// typeParams returns the indexes of the type parameters whose values t holds.
func typeParams(t types.Type) (indexes set) {
	reaches(t, func(t types.Type) (found, descend bool) {
		if param, ok := t.(*types.TypeParam); ok {
			indexes = indexes.or(inputBit(param.Index()))
		}
		return false, !isPointer(t)
	})
	return indexes
}

// reaches searches t, and the types of its elements, keys and fields.
func reaches(t types.Type, visit func(types.Type) (found, descend bool)) bool {
	seen := map[types.Type]bool{}
	for todo := []types.Type{t}; len(todo) > 0; {
		t, todo = types.Unalias(todo[0]), todo[1:]
		found, descend := visit(t)
		if found {
			return true
		}
		if !descend || seen[t] {
			continue
		}
		seen[t] = true
		switch t := t.Underlying().(type) {
		case *types.Map:
			todo = append(todo, t.Key(), t.Elem())
		case interface{ Elem() types.Type }:
			todo = append(todo, t.Elem())
		case *types.Struct:
			for field := range t.Fields() {
				todo = append(todo, field.Type())
			}
		}
	}
	return false
}
