package emit

import (
	"fmt"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
)

// A visitor writes the code for a part of a value, or else returns false to
// have that part's own parts visited.
type visitor func(part string, t *bind.Type) bool

// each visits the parts of a parameter that hold something wanted.
func (w *writer) each(p bind.Param, wanted func(*bind.Type) bool, visit visitor) {
	visitWanted := func(part string, t *bind.Type) bool { return !wanted(t) || visit(part, t) }
	switch {
	case !wanted(p.Type):
	case p.Form == bind.Slice:
		w.elements(p.Name, p.Type, 0, visitWanted)
	case p.Type.Kind == bind.Struct || p.Type.Kind == bind.Array:
		w.ifGiven(p, func() { w.walk(p.Name, p.Type, 0, visitWanted) })
	default:
		w.ifGiven(p, func() { w.walk("*"+p.Name, p.Type, 0, visitWanted) })
	}
}

// walk visits a value that is inside depth loops, and writes a loop for each array.
func (w *writer) walk(value string, t *bind.Type, depth int, visit visitor) {
	if visit(value, t) {
		return
	}
	if t.Kind == bind.Array {
		w.elements(value, t.Elem, depth, visit)
	}
	for _, field := range t.Fields {
		if field.Name != "_" {
			w.walk(value+"."+field.Name, field.Type, depth, visit)
		}
	}
}

func (w *writer) elements(value string, elem *bind.Type, depth int, visit visitor) {
	w.linef("for at%d := range %s {", depth, value)
	w.walk(fmt.Sprintf("%s[at%d]", value, depth), elem, depth+1, visit)
	w.linef("}")
}
