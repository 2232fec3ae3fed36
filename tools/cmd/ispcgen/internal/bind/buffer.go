package bind

import (
	"fmt"
	"slices"
	"strings"
)

// bindBuffers fills in p.Buffers from the directives about a struct parameter's fields.
func (f *File) bindBuffers(e *export, p *Param, w sourceParam) error {
	for _, t := range w.fields {
		if _, err := fieldHolder(p.Type, w.name, t.path); err != nil {
			return t.pos.Errorf("%s: %w", e.Symbol, err)
		}
		if t.outLength != nil && t.length == nil {
			return t.pos.Errorf("%s: %s.%s needs a length before the call too; write //ispcgen:len %[2]s.%[3]s 0 if it is not read", e.Symbol, w.name, strings.Join(t.path, "."))
		}
	}
	var walk func(t *Type, path []string, goPath string) error
	walk = func(t *Type, path []string, goPath string) error {
		for _, field := range t.Fields {
			if err := walk(field.Type, append(slices.Clip(path), field.ISPC), goPath+"."+field.Name); err != nil {
				return err
			}
		}
		if t.Kind != Buffer {
			return nil
		}
		declared, name := w.field(path), w.name+"."+strings.Join(path, ".")
		if declared == nil || declared.length == nil {
			return e.pos.Errorf("%s: %s is a slice in Go, as it has a length elsewhere; write //ispcgen:len %[2]s LENGTH here too, with 0 if it is not used", e.Symbol, name)
		}
		b := Param{
			Name: goPath, Form: Slice, Type: t.Elem, Len: declared.length,
			Writable: !t.constElem && !declared.readOnly && !w.readOnly, Optional: declared.optional,
		}
		if err := f.resolveLength(e, &b, p); err != nil {
			return declared.pos.Errorf("ispcgen:len: %w", err)
		}
		if out := (Param{Len: declared.outLength}); out.Len != nil {
			if !p.Writable || t.Elem.HasBool {
				return declared.pos.Errorf("ispcgen:outlen: %s must be in a struct that the kernel writes, and hold no bools", name)
			}
			if err := f.resolveLength(e, &out, p); err != nil {
				return declared.pos.Errorf("ispcgen:outlen: %w", err)
			}
			b.OutLen = out.Len
		}
		p.Buffers = append(p.Buffers, b)
		return nil
	}
	return walk(p.Type, nil, "")
}

// fieldHolder follows a path from t, which is called name, to a pointer to data,
// and returns the struct that declares it.
func fieldHolder(t *Type, name string, path []string) (holder *Type, err error) {
	for _, step := range path {
		field, err := t.field(name, step)
		if err != nil {
			return nil, err
		}
		holder, t, name = t, field.Type, name+"."+step
	}
	switch {
	case t.Kind != Pointer && t.Kind != Buffer:
		return nil, fmt.Errorf("%s is not a pointer", name)
	case t.Elem.Kind == Opaque:
		return nil, fmt.Errorf("%s: %w", name, t.Elem.whyOpaque())
	}
	return holder, nil
}

// field returns a field of t, which is the type of something called name.
func (t *Type) field(name, ispcName string) (Field, error) {
	i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.ISPC == ispcName })
	switch {
	case t.Kind == Opaque:
		return Field{}, fmt.Errorf("%s: %w", name, t.whyOpaque())
	case i < 0:
		return Field{}, fmt.Errorf("%s is not a struct with a field %s", name, ispcName)
	}
	return t.Fields[i], nil
}

// bufferOf returns the slice that stands for a pointer field with a length.
func bufferOf(pointer *Type) *Type {
	t := *pointer
	t.Kind, t.Elem, t.HasPointer, t.HasBuffer = Buffer, element(t.Elem), false, true
	t.Go = "[]" + t.Elem.Go
	return &t
}

// element returns the element of a slice that stands for a pointer to t.
func element(t *Type) *Type {
	if t.Kind == Void {
		return padding(1).Elem
	}
	return t
}

// checkCopyable reports a struct with slices that lies where a call would not copy
// it: in an array, or behind a pointer.
func checkCopyable(t *Type) error {
	found := t.find(func(t *Type) bool { return t.Elem != nil && t.Elem.HasBuffer })
	if found == nil {
		return nil
	}
	return fmt.Errorf("%s has a slice in Go, so it must be a parameter or a field of one, and not in %s; drop the lengths of its fields, or skip this function",
		found.Elem.ISPC, found.Go)
}
