package emit

import (
	"fmt"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
)

func (w *writer) types(cgo bool) {
	for _, t := range w.Types {
		w.doc(t.Doc, fmt.Sprintf("%s is the ISPC type %s.", t.Go, t.ISPC))
		switch {
		case t.Kind == bind.Enum:
			w.linef("type %s int32", t.Go)
			w.constants("The values of "+t.Go+".", t.Go, t.Values)
		case t.Kind == bind.Opaque && cgo:
			w.linef("type %s struct{ _ cgo.Incomplete }", t.Go)
		case t.Kind == bind.Opaque:
			w.linef("type %s struct{ _ byte }", t.Go)
		default:
			if t.OverAligned() && !t.HasBuffer {
				w.linef("//\n// Kernels need it aligned to %d bytes: see [ispcbridge.MakeAligned].", t.Align)
			}
			w.linef("type %s struct {", t.Go)
			for _, field := range t.Fields {
				if field.Name != "_" || !t.HasBuffer {
					w.linef("%s %s", field.Name, field.Type.Go)
				}
			}
			w.linef("}")
			if t.HasBuffer && cgo {
				w.copyType(t)
			}
		}
	}
	w.constants("The values of enums that have no tag.", "", w.Loose)
}

func (w *writer) constants(doc, goType string, values []header.Enumerator) {
	if len(values) == 0 {
		return
	}
	w.linef("\n// %s\nconst (", doc)
	for _, v := range values {
		w.linef("%s %s = %d", v.Name, goType, v.Value)
	}
	w.linef(")")
}

// sizeChecks has the Go compiler confirm the layouts.
func (w *writer) sizeChecks() {
	var checks string
	for _, t := range w.Types {
		if t.Kind == bind.Struct {
			checks += fmt.Sprintf("_ [%d]byte = [unsafe.Sizeof(%s{})]byte{}\n", t.Size, laidOut(t))
		}
	}
	if checks != "" {
		w.linef("\n// These compile only if each type has the size that ISPC gives it.\nvar (\n%s)", checks)
	}
}
