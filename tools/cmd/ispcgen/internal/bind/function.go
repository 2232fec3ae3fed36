package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/length"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// bind gives an export its Go parameters and result.
func (f *File) bind(e *export) error {
	names := scope{}
	for i, w := range e.params {
		label := cmp.Or(w.name, fmt.Sprint("arg", i))
		p, err := f.parameter(e.pos, e.decl.Params[i].Type, w)
		if err != nil {
			return e.pos.Errorf("%s: parameter %s: %w", e.Symbol, label, err)
		}
		p.Name = names.unique(unreserved(local(label)))
		e.Params = append(e.Params, p)

		if p.Form == Unsized && p.Type.Kind != Opaque && p.Type.Kind != Void {
			f.notes = append(f.notes, fmt.Sprintf(
				"%v: note: %s takes %s as a plain pointer, which cannot be checked; for a slice write //ispcgen:len %[3]s LENGTH above it, and for one value use a reference",
				e.pos, e.Symbol, label))
		}
	}
	for i, w := range e.params {
		if err := f.resolveLength(e, &e.Params[i]); err != nil {
			return w.pos.Errorf("ispcgen:len: %w", err)
		}
	}
	var err error
	if e.Result, err = f.result(e.pos, e.decl.Result); err != nil {
		return e.pos.Errorf("%s: result: %w", e.Symbol, err)
	}
	return nil
}

// resolveLength replaces the names in a parameter's length by Go names and values.
func (f *File) resolveLength(e *export, p *Param) (err error) {
	var widest int64
	for _, leaf := range p.Len.Leaves() {
		switch i := e.param(leaf.Name); {
		case i >= 0:
			t, err := resolveInteger(e.Params[i], leaf)
			if err != nil {
				return err
			}
			widest = max(widest, t.Size)
		case leaf.Fields != nil:
			return fmt.Errorf("%s is not a parameter, so its fields cannot be read", leaf.Name)
		case leaf.Name != "" && leaf.Name != ThreadCount:
			if leaf.Value, err = f.constant(leaf.Name); err != nil {
				return err
			}
			leaf.Name = ""
		}
	}
	p.Narrow = widest > 0 && widest <= 4 && p.Len.Op != ""
	return nil
}

// resolveInteger gives Go names to a leaf that reads p, and returns its type.
func resolveInteger(p Param, leaf *length.Expr) (*Type, error) {
	path, t := leaf.Name, p.Type
	if p.Form == Slice || p.Form == Unsized && leaf.Fields == nil {
		return nil, fmt.Errorf("%s is an array or a pointer, not an integer", path)
	}
	for n, name := range leaf.Fields {
		i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.ISPC == name })
		if i < 0 {
			return nil, fmt.Errorf("%s is not a struct with a field %s", path, name)
		}
		path, leaf.Fields[n], t = path+"."+name, t.Fields[i].Name, t.Fields[i].Type
	}
	if !header.Scalars[t.C].Integer {
		return nil, fmt.Errorf("%s is not an integer", path)
	}
	leaf.Name = p.Name
	return t, nil
}

var (
	errHalf = errors.New("ISPC and C pass a float16 in different registers; use a float, or a reference")
	// ISPC 1.17 stores true as 255, which Go takes for both true and false.
	errBools = errors.New("it leads to bools whose number is unknown, so they cannot be made valid for Go; use int8 for them, or pass them as a reference or an array with a declared length")
)

func (f *File) parameter(pos source.Pos, t *header.Type, w written) (Param, error) {
	goType, err := f.resolveAll(pos, t)
	if err != nil {
		return Param{}, err
	}
	if goType.Kind != Pointer {
		return Param{Form: Value, Type: goType}, byValue(t)
	}
	p := Param{Form: Unsized, Type: goType.Elem, Writable: !t.Elem.Const, Len: w.length}
	switch {
	case w.length != nil && p.Type.Kind == Opaque:
		return p, fmt.Errorf("%s is not defined, so there can be no slice of it; drop its length", p.Type.ISPC)
	case w.length != nil:
		if p.Form = Slice; p.Type.Kind == Void {
			p.Type = padding(1).Elem
		}
	case t.Kind == header.Reference:
		p.Form = Single
	case len(w.size) > 0:
		n, err := f.constant(w.size.String())
		if err != nil {
			return p, fmt.Errorf("its size %w; declare a length with //ispcgen:len", err)
		}
		if n > 0 { // ISPC takes [0] for []
			p.Form, p.Type = Single, arrayOf(p.Type, n)
		}
	}
	if p.Form == Unsized && p.Writable && p.Type.HasBool || leadsToBools(p.Type, false, map[*Type]bool{}) {
		return p, errBools
	}
	return p, nil
}

func (f *File) result(pos source.Pos, t *header.Type) (*Type, error) {
	if t.Kind == header.Void {
		return nil, nil
	}
	if err := byValue(t); err != nil {
		return nil, err
	}
	goType, err := f.resolveAll(pos, t)
	if err == nil && leadsToBools(goType, true, map[*Type]bool{}) {
		err = errBools
	}
	return goType, err
}

// byValue reports the types that ISPC does not pass as C does.
func byValue(t *header.Type) error {
	switch {
	case t.Kind == header.StructType || t.Kind == header.Array:
		return errors.New("ISPC and C pass a struct by value in different ways; use a reference parameter")
	case t.Kind == header.Scalar && t.Name == "__fp16":
		return errHalf
	}
	return nil
}

// leadsToBools says whether a pointer in t reaches a bool that ISPC may have
// written. Memory that a kernel returns is its own, even when it is const.
func leadsToBools(t *Type, returned bool, seen map[*Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if t.Kind == Pointer && t.Elem.HasBool && (returned || !t.constElem) {
		return true
	}
	for _, field := range t.Fields {
		if leadsToBools(field.Type, returned, seen) {
			return true
		}
	}
	return t.Elem != nil && leadsToBools(t.Elem, returned, seen)
}
