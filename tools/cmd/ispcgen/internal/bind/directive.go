package bind

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/length"
	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// An annotation is what directives say of a parameter, or of a field in one.
type annotation struct {
	path               []string // the fields that lead to it from the parameter
	length, outLength  *length.Expr
	optional, readOnly bool
	pos                source.Pos // of the length, or else of another directive
}

const (
	pathPattern = `\w+(?:(?:\.|->)\w+)*`
	listPattern = pathPattern + `(?:\s*,\s*` + pathPattern + `)*`
)

var (
	lenArgs  = regexp.MustCompile(`^(` + listPattern + `)\s+([^\s,].*)$`)
	listArgs = regexp.MustCompile(`^` + listPattern + `$`)
)

func (e *export) apply(d source.Directive) error {
	list, expression := d.Args, ""
	switch m := lenArgs.FindStringSubmatch(d.Args); {
	case d.Verb == "name":
		if e.Name = d.Args; !token.IsIdentifier(e.Name) {
			return fmt.Errorf("%q is not a Go identifier", e.Name)
		}
		return nil
	case d.Verb == "len" && m == nil:
		return errors.New("write the parameters and then their length, as in //ispcgen:len dst,src w*h")
	case d.Verb == "outlen" && m == nil:
		return errors.New("write the fields and then their length, as in //ispcgen:outlen p.pixels p.w*p.h")
	case d.Verb == "len" || d.Verb == "outlen":
		list, expression = m[1], m[2]
	case !listArgs.MatchString(list):
		return fmt.Errorf("write the parameters with commas between, as in //ispcgen:%s a,b", d.Verb)
	}
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		t, err := e.annotationOf(name, d.Verb)
		if err != nil {
			return err
		}
		if t.length == nil {
			t.pos = d.Pos
		}
		switch {
		case d.Verb == "optional":
			t.optional = true
		case d.Verb == "readonly":
			t.readOnly = true
		case d.Verb == "outlen" && (t.path == nil || t.outLength != nil):
			return fmt.Errorf("%s must be a field of a struct, and be named once", name)
		case d.Verb == "outlen":
			if t.outLength, err = length.Parse(lex.Scan(expression)); err != nil {
				return err
			}
		case t.length != nil:
			return fmt.Errorf("%s already has a length, from %v", name, t.pos)
		default:
			if t.length, err = length.Parse(lex.Scan(expression)); err != nil {
				return err
			}
		}
	}
	return nil
}

// annotationOf returns where to note a directive about a name such as a or p.pixels.
// Fields are checked later, when their types are known.
func (e *export) annotationOf(name, verb string) (*annotation, error) {
	path := strings.Split(strings.ReplaceAll(name, "->", "."), ".")
	i := e.param(path[0])
	if i < 0 {
		return nil, fmt.Errorf("%s has no parameter %s", e.Symbol, path[0])
	}
	w, kind := &e.params[i], e.decl.Params[i].Type.Kind
	switch path = path[1:]; {
	case len(path) > 0:
		if w.field(path) == nil {
			w.fields = append(w.fields, &annotation{path: path})
		}
		return w.field(path), nil
	case kind == header.Reference && verb == "optional":
		return nil, fmt.Errorf("%s is a reference, which is never NULL", name)
	case kind != header.Pointer && (kind != header.Reference || verb == "len"):
		return nil, fmt.Errorf("%s is not an array or a pointer to data", name)
	case verb == "len":
		w.size = nil
	}
	return &w.annotation, nil
}

// field returns the annotation of a field, or nil if no directive names it.
func (w *sourceParam) field(path []string) *annotation {
	if i := slices.IndexFunc(w.fields, func(t *annotation) bool { return slices.Equal(t.path, path) }); i >= 0 {
		return w.fields[i]
	}
	return nil
}
