package bind

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
)

// soaOrVarying matches the header's names for other layouts of a struct.
var soaOrVarying = regexp.MustCompile(`^v\d+_varying_|_SOA\d+$`)

// spell returns how ISPC names a struct of the header, if it can be bound.
func (f *File) spell(s *header.Struct) (string, error) {
	name := s.Name
	switch {
	case soaOrVarying.MatchString(name):
		return "", fmt.Errorf("%s has an soa or varying layout; pass plain uniform structs, or one array for each field", name)
	case slices.ContainsFunc(f.header.Structs, func(o header.Struct) bool { return o.Name == name && o.Vector != s.Vector }):
		return "", fmt.Errorf("the header calls both a struct and a short vector %s; rename the struct", name)
	case s.Vector:
		array := s.Fields[0].Type
		return fmt.Sprintf("%s<%d>", header.Scalars[array.Elem.Name].ISPC, array.Len), nil
	case strings.HasPrefix(name, "$"):
		if name = f.typedefName(s); name == "" {
			return "", errors.New("the compiler does not say which struct without a tag it is; write typedef struct Name {...} Name")
		}
	}
	for _, field := range s.Fields {
		switch field.Type.Kind {
		case header.Unsupported:
			return "", fmt.Errorf("%s.%s is %s", name, field.Name, field.Type.Name)
		case header.Reference:
			return "", fmt.Errorf("%s.%s is a reference, whose place the compiler does not tell; use a pointer", name, field.Name)
		}
	}
	if !everywhere(f, *s, func(h *header.Header) []header.Struct { return h.Structs }) {
		return "", fmt.Errorf("struct %s %w; give it the same fields for all, with nothing sized by programCount", name, errTargets)
	}
	return name, nil
}

// typedefName finds the name of a struct that has no tag, which ispc loses
// before 1.25, by the names of its fields.
func (f *File) typedefName(s *header.Struct) string {
	name := ""
	for _, file := range f.sources {
		for _, t := range file.Types {
			if len(t.Fields) == 0 || !slices.EqualFunc(t.Fields, s.Fields, func(a string, b header.Var) bool { return a == b.Name }) {
				continue
			}
			if name != "" && name != t.Name {
				return ""
			}
			name = t.Name
		}
	}
	return name
}

// A layout makes the expressions that ask the compiler about a type.
type layout string

func (l layout) size() string { return fmt.Sprintf("sizeof(uniform %s)", l) }

// A struct of a byte and a value is larger than the value by its alignment.
func (l layout) holder() string {
	return "ispcgen_holder_" + strings.NewReplacer(" ", "_", "<", "_", ">", "_").Replace(string(l))
}
func (l layout) align() string { return fmt.Sprintf("sizeof(uniform %s) - %s", l.holder(), l.size()) }

func (l layout) field(name string) string {
	return fmt.Sprintf("((uniform %s * uniform)0)->%s", l, name)
}
func (l layout) offset(name string) string { return "&" + l.field(name) }
func (l layout) extent(name string) string { return fmt.Sprintf("sizeof(%s)", l.field(name)) }

// layoutQuestions returns a probe for every struct that could be bound.
func (f *File) layoutQuestions() (declarations string, questions []string) {
	var holders strings.Builder
	asked := map[string]bool{}
	for _, s := range f.header.Structs {
		name, err := f.spell(&s)
		if err != nil || asked[name] {
			continue
		}
		asked[name] = true
		l := layout(name)
		fmt.Fprintf(&holders, "struct %s { uniform int8 ispcgen_byte; uniform %s ispcgen_value; };\n", l.holder(), l)
		questions = append(questions, l.size(), l.align())
		for _, field := range s.Fields {
			if !s.Vector {
				questions = append(questions, l.offset(field.Name), l.extent(field.Name))
			}
		}
	}
	return holders.String(), questions
}

// layOut gives a struct its fields, at the offsets that the compiler uses.
func (f *File) layOut(t *namedType) error {
	s := t.pending
	if s == nil {
		return nil
	}
	t.pending = nil
	l := layout(t.ISPC)
	var unknown error
	ask := func(expression string) int64 {
		v, err := f.value(expression)
		if err != nil {
			unknown = fmt.Errorf("the layout of %s %w; use plain arrays in place of short vectors, or choose targets that agree", t.ISPC, errTargets)
		}
		return v
	}
	t.Size, t.Align = ask(l.size()), max(ask(l.align()), int64(s.Align), 1)

	var end int64
	fits := true
	names := scope{}
	// padTo adds the padding that Go would not add by itself.
	padTo := func(offset, goAlign int64) {
		fits = fits && offset >= end && offset%goAlign == 0
		if offset-end >= goAlign {
			t.Fields = append(t.Fields, Field{Name: "_", Type: padding(offset - end)})
		}
		end = offset
	}
	for _, field := range s.Fields {
		goType, err := f.resolve(t.pos, field.Type)
		if err != nil {
			return fmt.Errorf("%s.%s: %w", t.ISPC, field.Name, err)
		}
		if !s.Vector {
			padTo(ask(l.offset(field.Name)), goType.GoAlign)
			fits = fits && ask(l.extent(field.Name)) == goType.Size
		}
		end += goType.Size
		t.Fields = append(t.Fields, Field{names.unique(exported(field.Name)), field.Name, goType})
		t.GoAlign = max(t.GoAlign, goType.GoAlign)
		t.Align = max(t.Align, goType.Align)
		t.HasBool, t.HasPointer = t.HasBool || goType.HasBool, t.HasPointer || goType.HasPointer
	}
	padTo(t.Size, t.GoAlign)
	if unknown == nil && !fits {
		return fmt.Errorf("the compiler does not lay out %s as its header says; use simpler types, such as int8 in place of bool", t.ISPC)
	}
	return unknown
}
