package bind

import (
	"fmt"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// A usage is how a package's functions use its structs. A struct has one Go
// form for all files, so this is gathered before any function is bound.
// Structs go by their names in ISPC.
type usage struct {
	sized     map[member]bool  // pointer fields that some directive gives a length
	returned  map[string]error // structs that are opaque because a kernel returns them
	pointedTo map[string]bool  // structs that pass by pointer, and so are usable even if opaque
}

type member struct{ holder, field string }

// survey adds a file's uses to u. It resolves types while f.usage is still empty,
// and then discards them. What fails here is reported when the function is bound.
func (f *File) survey(u usage) {
	for _, s := range f.header.Structs {
		_, err := f.resolve(source.Pos{}, &header.Type{Kind: header.StructType, Name: s.Name})
		f.inexpressible[s.Name] = err
		f.forgetTypes()
	}
	notePointer := func(t *header.Type) {
		for ; t.Elem != nil; t = t.Elem {
			if t.Kind != header.Pointer || t.Elem.Kind != header.StructType {
				continue
			}
			if named, err := f.structure(source.Pos{}, t.Elem.Name); err == nil {
				u.pointedTo[named.ISPC] = true
			}
		}
	}
	for _, s := range f.header.Structs {
		for _, field := range s.Fields {
			notePointer(field.Type)
		}
	}
	for _, e := range f.exports {
		if t, err := f.resolveAll(e.pos, e.decl.Result); err == nil && t.Kind == Pointer {
			u.pointedTo[t.Elem.ISPC] = true
			if t.Elem.Kind == Struct && leadsToBools(t, true) {
				u.returned[t.Elem.ISPC] = fmt.Errorf("%s returns one, whose bools cannot be made valid for Go", e.Symbol)
			}
		}
		for i, w := range e.params {
			notePointer(e.decl.Params[i].Type)
			t, err := f.resolveAll(e.pos, e.decl.Params[i].Type)
			if err != nil || t.Kind != Pointer {
				continue
			}
			for _, field := range w.fields {
				if holder, err := fieldHolder(t.Elem, w.name, field.path); err == nil && field.length != nil {
					u.sized[member{holder.ISPC, field.path[len(field.path)-1]}] = true
				}
			}
		}
	}
	f.forgetTypes()
}

func (f *File) forgetTypes() {
	f.named, f.pending, f.usesUntaggedEnum = map[string]*namedType{}, nil, false
}
