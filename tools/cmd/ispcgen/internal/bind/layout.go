package bind

import (
	"errors"
	"fmt"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
)

// checkFields reports why Go cannot express a struct's fields, as far as the header shows.
func (f *File) checkFields(s *header.Struct, name string) error {
	switch {
	case s.Vector: // which only its layout can rule out
		return nil
	case strings.Contains(name, behindPointer):
		return errors.New("it has no name, and only a pointer leads to it; give it a tag")
	case layout(name).nested(): // its path must exist for every target
		holder, _, _ := f.holderOf(s)
		if err := f.checkFields(holder, name[:strings.LastIndex(name, ".")]); err != nil {
			return err
		}
	}
	for _, field := range s.Fields {
		switch field.Type.Kind {
		case header.Unsupported:
			return fmt.Errorf("%s.%s is %s", name, field.Name, field.Type.Name)
		case header.Reference:
			return fmt.Errorf("%s.%s is a reference, whose place the compiler does not tell; use a pointer", name, field.Name)
		}
	}
	if !everywhere(f, *s, func(h *header.Header) []header.Struct { return h.Structs }) {
		return fmt.Errorf("struct %s %w; give it the same fields for all, with nothing sized by programCount", name, errTargets)
	}
	return nil
}

// A layout makes the expressions that ask the compiler about a type, from
// its spelling.
type layout string

// nested says whether the type has no name, and is reached through a field.
func (l layout) nested() bool { return strings.Contains(string(l), ".") }

// value is a value of the type, in a named struct at address 0.
func (l layout) value() string {
	name, path, _ := strings.Cut(string(l), ".")
	return fmt.Sprintf("((uniform %s * uniform)0)->%s", name, path)
}

func (l layout) start() string { return "&" + l.value() }

func (l layout) size() string {
	if l.nested() {
		return fmt.Sprintf("sizeof(%s)", l.value())
	}
	return fmt.Sprintf("sizeof(uniform %s)", l)
}

// alignProbe names a struct of a byte and a value of the type. Its size exceeds
// the value's by the type's alignment.
func (l layout) alignProbe() string {
	return "ispcgen_holder_" + strings.NewReplacer(" ", "_", "<", "_", ">", "_").Replace(string(l))
}
func (l layout) align() string {
	return fmt.Sprintf("sizeof(uniform %s) - %s", l.alignProbe(), l.size())
}

func (l layout) field(name string) layout { return l + "." + layout(name) }

// layoutQuestions returns a probe for every struct that could be bound.
func (f *File) layoutQuestions() (declarations string, questions []string) {
	var probes strings.Builder
	asked := map[string]bool{}
	for _, s := range f.header.Structs {
		name, err := f.spell(&s)
		if err != nil || asked[name] || f.checkFields(&s, name) != nil {
			continue
		}
		asked[name] = true
		l := layout(name)
		if l.nested() {
			questions = append(questions, l.size(), l.start())
		} else {
			fmt.Fprintf(&probes, "struct %s { uniform int8 ispcgen_byte; uniform %s ispcgen_value; };\n", l.alignProbe(), l)
			questions = append(questions, l.size(), l.align())
		}
		for _, field := range s.Fields {
			if !s.Vector {
				questions = append(questions, l.field(field.Name).start(), l.field(field.Name).size())
			}
		}
	}
	return probes.String(), questions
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
	var start, end int64
	t.Size, t.Align = ask(l.size()), max(int64(s.Align), 1)
	if l.nested() {
		start = ask(l.start())
	} else {
		t.Align = max(t.Align, ask(l.align()))
	}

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
		if f.usage.sized[member{t.ISPC, field.Name}] && goType.Kind == Pointer {
			goType = bufferOf(goType)
		}
		if !s.Vector {
			padTo(ask(l.field(field.Name).start())-start, goType.GoAlign)
			fits = fits && ask(l.field(field.Name).size()) == goType.Size
		}
		end += goType.Size
		t.Fields = append(t.Fields, Field{names.unique(exported(field.Name)), field.Name, goType})
		t.GoAlign = max(t.GoAlign, goType.GoAlign)
		t.Align = max(t.Align, goType.Align)
		t.HasBool, t.HasPointer = t.HasBool || goType.HasBool, t.HasPointer || goType.HasPointer
		t.HasBuffer = t.HasBuffer || goType.HasBuffer
	}
	padTo(t.Size, t.GoAlign)
	if unknown == nil && !fits {
		return fmt.Errorf("the compiler does not lay out %s as its header says; use simpler types, such as int8 in place of bool", t.ISPC)
	}
	return unknown
}
