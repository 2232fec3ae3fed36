package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/length"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// bind gives an export its Go parameters and result.
func (f *File) bind(e *export) error {
	names := scope{}
	for i, w := range e.params {
		label := cmp.Or(w.name, fmt.Sprint("arg", i))
		p, err := f.parameter(e.pos, e.decl.Params[i].Type, w, f.onlyRead(e, i))
		if err != nil {
			return e.pos.Errorf("%s: parameter %s: %w", e.Symbol, label, err)
		}
		p.Name = names.unique(unreserved(local(label)))
		e.Params = append(e.Params, p)

		if p.Form == Unsized && p.Type.Kind != Opaque && p.Type.Kind != Void {
			risk := "cannot be checked"
			if p.Writable && p.Type.HasBool {
				risk += ", and beyond whose first element bools are not corrected"
			}
			f.notes = append(f.notes, fmt.Sprintf(
				"%v: note: %s takes %s as a plain pointer, which %s; for a slice write //ispcgen:len %[3]s LENGTH above it or a prototype, and for one value use a reference or //ispcgen:len %[3]s 1",
				e.pos, e.Symbol, label, risk))
		}
	}
	for i, w := range e.params {
		if err := f.resolveLength(e, &e.Params[i], nil); err != nil {
			return w.pos.Errorf("ispcgen:len: %w", err)
		}
		if err := f.bindBuffers(e, &e.Params[i], w); err != nil {
			return err
		}
	}
	var err error
	if e.Result, err = f.result(e.pos, e.decl.Result); err != nil {
		return e.pos.Errorf("%s: result: %w", e.Symbol, err)
	}
	return nil
}

// onlyRead says whether the code for every target leaves a parameter unwritten.
func (f *File) onlyRead(e *export, i int) bool {
	return !slices.ContainsFunc(f.answers, func(a compiler.Answers) bool {
		read := a.OnlyRead[e.Symbol]
		return len(read) != len(e.params) || !read[i]
	})
}

// resolveLength replaces the names in a length by Go names and values. For a
// buffer, holder is the parameter that it is in.
func (f *File) resolveLength(e *export, p, holder *Param) (err error) {
	var widest int64
	for _, leaf := range p.Len.Leaves() {
		switch i := e.param(leaf.Name); {
		case i >= 0:
			read := e.Params[i]
			if &e.Params[i] == holder {
				read.Form = Single // in a slice of structs, the one that has the buffer
			}
			t, err := resolveInteger(read, leaf)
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
		field, err := t.field(path, name)
		if err != nil {
			return nil, err
		}
		path, leaf.Fields[n], t = path+"."+name, field.Name, field.Type
	}
	if !header.Scalars[t.C].Integer {
		return nil, fmt.Errorf("%s is not an integer", path)
	}
	leaf.Name = p.Name
	return t, nil
}

var (
	errHalf = errors.New("ISPC and C pass a float16 in different registers; use a float, or a reference")
	// ISPC before 1.23 stores true as 255, so each bool that it writes must be corrected.
	errBools = errors.New("it leads to bools whose number is unknown, so they cannot be made valid for Go; declare their length, write //ispcgen:readonly if the kernel only reads them, or use int8")
)

func (f *File) parameter(pos source.Pos, t *header.Type, w sourceParam, onlyRead bool) (Param, error) {
	goType, err := f.resolveAll(pos, t)
	if err != nil {
		return Param{}, err
	}
	if goType.Kind != Pointer {
		return Param{Form: Value, Type: goType}, checkByValue(t)
	}
	p := Param{Form: Unsized, Type: goType.Elem, Writable: !t.Elem.Const && !w.readOnly && !onlyRead, Optional: w.optional, Len: w.length}
	switch {
	case p.Type.opaqueReason != nil && !f.usage.pointedTo[p.Type.ISPC]:
		return p, p.Type.opaqueReason // it never passes by pointer, so no kernel could supply one
	case p.Type.Kind == Opaque && (w.length != nil || len(w.size) > 0):
		return p, fmt.Errorf("there can be no array of it: %w", p.Type.whyOpaque())
	case w.length != nil:
		p.Form, p.Type = Slice, element(p.Type)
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
	if p.Form == Unsized && p.Type.HasBuffer {
		if w.indexed {
			return p, errors.New("it is indexed, and a call must know how many structs to copy; declare its length")
		}
		p.Form = Single
	}
	// A plain pointer to a struct is taken for one struct, unless the source says otherwise.
	many := p.Form == Unsized && (w.array || w.indexed || p.Type.Kind != Struct)
	if many && p.Writable && p.Type.HasBool || !w.readOnly && writesBoolsBehind(p.Type, w, nil) {
		return p, errBools
	}
	return p, checkCopyable(p.Type)
}

func (f *File) result(pos source.Pos, t *header.Type) (*Type, error) {
	if t.Kind == header.Void {
		return nil, nil
	}
	if err := checkByValue(t); err != nil {
		return nil, err
	}
	goType, err := f.resolveAll(pos, t)
	switch {
	case err != nil:
		return nil, err
	case leadsToBools(goType, true):
		return nil, errors.New("it leads to bools whose number is unknown, so they cannot be made valid for Go; return int8, or fill a parameter")
	}
	return goType, checkCopyable(goType)
}

// checkByValue reports the types that ISPC does not pass as C does.
func checkByValue(t *header.Type) error {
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
func leadsToBools(t *Type, returned bool) bool {
	return t.find(func(t *Type) bool { return t.Kind == Pointer && t.Elem.HasBool && (returned || !t.constElem) }) != nil
}

// writesBoolsBehind is leadsToBools for the part of a parameter at path, leaving
// out the fields that are declared to be only read.
func writesBoolsBehind(t *Type, w sourceParam, path []string) bool {
	if declared := w.field(path); declared != nil && declared.readOnly {
		return false
	}
	if t.Kind != Struct {
		return leadsToBools(t, false)
	}
	return slices.ContainsFunc(t.Fields, func(field Field) bool {
		return writesBoolsBehind(field.Type, w, append(slices.Clip(path), field.ISPC))
	})
}
