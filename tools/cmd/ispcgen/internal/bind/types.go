package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

const pointerSize = 8

// A namedType is a type that the package declares.
type namedType struct {
	*Type
	pos     source.Pos     // of the first function that uses it
	pending *header.Struct // nil once it is being laid out
}

// bindListed declares a type that is exported by name, which no function need use.
func (f *File) bindListed(pos source.Pos, name string) error {
	t := &header.Type{Kind: header.StructType, Name: name}
	switch {
	case slices.ContainsFunc(f.header.Enums, func(e header.Enum) bool { return e.Name == name }):
		t.Kind = header.EnumType
	case !slices.ContainsFunc(f.header.Structs, func(s header.Struct) bool { return s.Name == name }):
		return nil // it has no tag, or is in a branch that was not compiled
	}
	if _, err := f.resolveAll(pos, &header.Type{Kind: header.Pointer, Elem: t}); err != nil {
		return pos.Errorf("%w", err)
	}
	return nil
}

// resolveAll returns the Go type for t, with all that it points to laid out.
func (f *File) resolveAll(pos source.Pos, t *header.Type) (*Type, error) {
	goType, err := f.resolve(pos, t)
	for ; len(f.pending) > 0 && err == nil; f.pending = f.pending[1:] {
		err = f.layOut(f.pending[0])
	}
	return goType, err
}

// resolve returns the Go type for t. Structs behind pointers wait in f.pending,
// because they may hold the struct that is being laid out.
func (f *File) resolve(pos source.Pos, t *header.Type) (*Type, error) {
	switch t.Kind {
	case header.Void:
		return &Type{Kind: Void, Align: 1, GoAlign: 1}, nil
	case header.Scalar:
		return scalar(t.Name), nil
	case header.EnumType:
		return f.enum(pos, t.Name)
	case header.StructType:
		named, err := f.structure(pos, t.Name)
		if err != nil {
			return nil, err
		}
		if named.opaqueReason != nil {
			return nil, named.opaqueReason
		}
		return named.Type, f.layOut(named)
	case header.Array:
		elem, err := f.resolve(pos, t.Elem)
		if err != nil {
			return nil, err
		}
		return arrayOf(elem, int64(t.Len)), nil
	case header.Pointer, header.Reference:
		elem, err := f.pointee(pos, t.Elem)
		if err != nil {
			return nil, err
		}
		return &Type{
			Kind: Pointer, Go: elem.PointerTo(), Elem: elem, Size: pointerSize, Align: pointerSize, GoAlign: pointerSize,
			HasPointer: elem.Kind != Opaque, constElem: t.Elem.Const,
		}, nil
	}
	return nil, errors.New("it is " + t.Name)
}

func (f *File) pointee(pos source.Pos, t *header.Type) (*Type, error) {
	if t.Kind != header.StructType {
		return f.resolve(pos, t)
	}
	named, err := f.structure(pos, t.Name)
	if err != nil {
		return nil, err
	}
	f.pending = append(f.pending, named)
	return named.Type, nil
}

func scalar(name string) *Type {
	info := header.Scalars[name]
	size := int64(info.Size)
	t := &Type{Kind: Number, Go: info.Go, C: name, Size: size, Align: size, GoAlign: size}
	if name == "bool" {
		t.Kind, t.HasBool = Bool, true
	}
	return t
}

func arrayOf(elem *Type, n int64) *Type {
	return &Type{
		Kind: Array, Go: fmt.Sprintf("[%d]%s", n, elem.Go), Elem: elem,
		Size: n * elem.Size, Align: elem.Align, GoAlign: elem.GoAlign,
		HasBool: elem.HasBool, HasPointer: elem.HasPointer,
	}
}

func padding(size int64) *Type {
	b := scalar("uint8_t")
	b.Go = "byte"
	return arrayOf(b, size)
}

// enum returns an int32 type, whatever the values are.
func (f *File) enum(pos source.Pos, name string) (*Type, error) {
	t := scalar("int32_t")
	i := slices.IndexFunc(f.header.Enums, func(e header.Enum) bool { return e.Name == name })
	if i >= 0 && !everywhere(f, f.header.Enums[i], func(h *header.Header) []header.Enum { return h.Enums }) {
		return nil, fmt.Errorf("enum %s %w; give it the same values for all", name, errTargets)
	}
	if name == "" {
		f.usesUntaggedEnum = true
		return t, nil
	}
	if f.named[name] == nil {
		t.Kind, t.Go, t.ISPC, t.Doc, t.Values = Enum, exported(name), name, f.typeDoc(name), goValues(f.header.Enums[i].Values)
		f.named[name] = &namedType{Type: t, pos: pos}
	}
	return f.named[name].Type, nil
}

func goValues(values []header.Enumerator) []header.Enumerator {
	values = slices.Clone(values)
	for i := range values {
		values[i].Name = constant(values[i].Name)
	}
	return values
}

// structure returns the type for a struct, which may not be laid out yet.
func (f *File) structure(pos source.Pos, name string) (*namedType, error) {
	if t := f.named[name]; t != nil {
		return t, nil
	}
	t := &namedType{Type: &Type{Kind: Opaque, Go: exported(name), ISPC: name, Align: 1, GoAlign: 1}, pos: pos}
	switch i := slices.IndexFunc(f.header.Structs, func(s header.Struct) bool { return s.Name == name }); {
	case i >= 0:
		s := &f.header.Structs[i]
		spelling, err := f.spell(s)
		if err != nil {
			return nil, err
		}
		t.Go, t.ISPC, t.Doc = structName(s, spelling), spelling, f.typeDoc(spelling)
		switch t.opaqueReason = cmp.Or(f.checkFields(s, spelling), f.inexpressible[name], f.usage.returned[spelling]); {
		case t.opaqueReason == nil:
			t.Kind, t.pending = Struct, s
		case s.Vector: // a short vector is plain data, so an opaque one would be useless
			return nil, t.opaqueReason
		}
	case slices.ContainsFunc(f.header.Structs, func(s header.Struct) bool { return strings.HasPrefix(s.Name, name+"_SOA") }),
		soaOrVarying.MatchString(name):
		// The header defines only one form of a struct, so this is not opaque.
		return nil, fmt.Errorf("the file exports %s with an soa or varying layout too; pass plain uniform structs", name)
	}
	f.named[name] = t
	return t, nil
}

func (f *File) typeDoc(name string) []string {
	for _, s := range f.sources {
		if i := slices.IndexFunc(s.Types, func(t source.Type) bool { return t.Name == name && !t.Member }); i >= 0 {
			return s.Types[i].Doc
		}
	}
	return nil
}
