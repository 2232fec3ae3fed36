package bind

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// soaOrVarying matches the header's names for other layouts of a struct.
var soaOrVarying = regexp.MustCompile(`^v\d+_varying_|_SOA\d+$`)

// behindPointer ends the name of a struct that only a pointer field leads to.
const behindPointer = "->"

// spell returns how ISPC names a struct of the header. One with no name goes by
// the first field that holds it, as in Options.search or Mesh.faces[0].
func (f *File) spell(s *header.Struct) (string, error) {
	switch name := s.Name; {
	case soaOrVarying.MatchString(name):
		return "", fmt.Errorf("%s has an soa or varying layout; pass plain uniform structs, or one array for each field", name)
	case slices.ContainsFunc(f.header.Structs, func(o header.Struct) bool { return o.Name == name && o.Vector != s.Vector }):
		return "", fmt.Errorf("the header calls both a struct and a short vector %s; rename the struct", name)
	case s.Vector:
		array := s.Fields[0].Type
		return fmt.Sprintf("%s<%d>", header.Scalars[array.Elem.Name].ISPC, array.Len), nil
	case !strings.HasPrefix(name, "$"):
		return name, nil
	}
	holder, field, steps := f.holderOf(s)
	alike := f.untagged(s)
	inPlace := slices.ContainsFunc(alike, func(t source.Type) bool { return t.Member && t.Name == field })
	if name := typedefName(alike); name != "" && !inPlace {
		return name, nil
	}
	if holder == nil {
		return "", errors.New("the compiler does not say which struct without a tag it is; write typedef struct Name {...} Name")
	}
	name, err := f.spell(holder)
	return name + "." + field + steps, err
}

// holderOf returns the first field whose type is made of s, and the steps from
// that field to an s.
func (f *File) holderOf(s *header.Struct) (holder *header.Struct, field, steps string) {
	for i, holder := range f.header.Structs {
		for _, field := range holder.Fields {
			t, steps := field.Type, ""
			for ; t.Elem != nil; t = t.Elem {
				if t.Kind == header.Array {
					steps += "[0]"
				} else {
					steps += behindPointer
				}
			}
			if t.Kind == header.StructType && t.Name == s.Name && holder.Name != s.Name {
				return &f.header.Structs[i], field.Name, steps
			}
		}
	}
	return nil, "", ""
}

// untagged returns the structs with no tag whose fields are named as those of s.
func (f *File) untagged(s *header.Struct) []source.Type {
	var alike []source.Type
	for _, file := range f.sources {
		for _, t := range file.Types {
			if len(t.Fields) > 0 && slices.EqualFunc(t.Fields, s.Fields, func(a string, b header.Var) bool { return a == b.Name }) {
				alike = append(alike, t)
			}
		}
	}
	return alike
}

// typedefName returns the one name that typedefs give the structs, if there is
// just one. The header lacks it before ispc 1.25.
func typedefName(structs []source.Type) string {
	name := ""
	for _, t := range structs {
		switch {
		case t.Member:
		case name != "" && name != t.Name:
			return ""
		default:
			name = t.Name
		}
	}
	return name
}

var pathToWords = strings.NewReplacer(".", "_", "[0]", "", behindPointer, "")

// structName returns the Go name for a spelling.
func structName(s *header.Struct, spelling string) string {
	if !s.Vector {
		return exported(pathToWords.Replace(spelling))
	}
	// Float3 is float<3>, and Int32x4 is int32<4>.
	array := s.Fields[0].Type
	elem := strings.Replace(header.Scalars[array.Elem.Name].ISPC, "unsigned ", "u", 1)
	if strings.ContainsAny(elem, "0123456789") {
		elem += "x"
	}
	return fmt.Sprint(exported(elem), array.Len)
}
