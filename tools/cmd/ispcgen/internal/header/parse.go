package header

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

// Parse reads a header. It fails only if a function cannot even be named.
func Parse(data []byte) (*Header, error) {
	p := parser{enums: map[string]bool{}}
	for ts := renumber(cplusplus(lex.Scan(lex.Normalize(data)))); len(ts) > 0; {
		if ts.Accept("namespace", "ispc", "{") || ts.Accept("extern", `"C"`, "{") || ts.Accept("}") {
			continue
		}
		switch decl := ts.Cut(";"); {
		case decl.Accept("extern"):
			if err := p.function(decl); err != nil {
				return nil, err
			}
		case decl.Accept("enum"):
			p.enum(decl)
		case decl.Index("{") >= 0:
			p.structure(decl)
		}
	}
	return &p.Header, nil
}

// otherCompiler matches the conditions that are false for GCC compiling C++.
var otherCompiler = regexp.MustCompile(`^#\s*(ifdef _MSC_VER|if defined\(_MSC_VER\)|if !defined\(__cplusplus\)|ifndef __cplusplus)`)

// cplusplus returns the code that a C++ compiler would see, since only that
// tells references from pointers. Include guards count as open, because ispc
// gives different types the same guard.
func cplusplus(all []lex.Token) lex.Tokens {
	var code lex.Tokens
	depth, hiddenAt := 0, 0 // hiddenAt is the depth of the outermost false branch
	elseShows := false      // whether the false branch at hiddenAt is the first
	for _, t := range all {
		switch {
		case t.Kind == lex.Comment:
		case t.Kind != lex.Directive:
			if hiddenAt == 0 {
				code = append(code, t)
			}
		case strings.HasPrefix(t.Text, "#if"):
			if depth++; hiddenAt == 0 && otherCompiler.MatchString(t.Text) {
				hiddenAt, elseShows = depth, true
			}
		case strings.HasPrefix(t.Text, "#el"):
			if hiddenAt == 0 {
				hiddenAt, elseShows = depth, false
			} else if hiddenAt == depth && elseShows {
				hiddenAt = 0
			}
		case strings.HasPrefix(t.Text, "#endif") && depth > 0:
			if hiddenAt == depth {
				hiddenAt = 0
			}
			depth--
		}
	}
	return code
}

// renumber gives structs without a tag the same names for every target. The
// compiler's count goes on from one target to the next.
func renumber(code lex.Tokens) lex.Tokens {
	names := map[string]string{}
	for i, t := range code {
		if strings.HasPrefix(t.Text, "$anon") {
			names[t.Text] = cmp.Or(names[t.Text], fmt.Sprint("$anon", len(names)))
			code[i].Text = names[t.Text]
		}
	}
	return code
}

type parser struct {
	Header
	enums map[string]bool // the tags seen so far
}

func (p *parser) function(decl lex.Tokens) error {
	// The name is the first one followed by a parameter list. In a result that
	// is a function pointer, "( *" follows a name too.
	at := 0
	for decl.At(at).Kind != lex.Ident || decl.At(at+1).Text != "(" || decl.At(at+2).Text == "*" {
		if at++; at >= len(decl) {
			return fmt.Errorf("cannot read the declaration %q in the compiler's header", decl)
		}
	}
	f := Func{Name: decl[at].Text, Result: p.variable(decl[:at+1]).Type}
	rest := decl[at+1:]
	params := rest.Group()
	switch {
	case len(rest) > 0:
		f.Result = &Type{Name: "a pointer to an array or a function; return a pointer to an element"}
	case decl.Index("__vectorcall") >= 0:
		f.Result = &Type{Name: "passed by vectorcall; compile without --vectorcall"}
	}
	for len(params) > 0 && (len(params) > 1 || params[0].Text != "void") {
		v := p.variable(params.Cut(","))
		if v.Type.Kind == Array { // how a reference to an array is printed
			v.Type = &Type{Kind: Reference, Elem: v.Type}
		}
		if strings.HasPrefix(v.Name, "__anon_parameter_") {
			v.Name = ""
		}
		f.Params = append(f.Params, v)
	}
	p.Funcs = append(p.Funcs, f)
	return nil
}

func (p *parser) enum(decl lex.Tokens) {
	var e Enum
	if decl.At(0).Kind == lex.Ident {
		e.Name = decl.Next().Text
	}
	if decl.At(0).Text == "[" { // a varying enum, printed as an array
		decl.Group()
	}
	if e.Name != "" && p.enums[e.Name] {
		return
	}
	for body := decl.Group(); len(body) > 0; {
		item := body.Cut(",")
		name := item.Next().Text
		item.Accept("=")
		value, err := strconv.ParseInt(strings.ReplaceAll(item.String(), " ", ""), 0, 64)
		if err != nil {
			return // its uses are then unreadable
		}
		e.Values = append(e.Values, Enumerator{name, int32(value)})
	}
	p.enums[e.Name] = true
	p.Enums = append(p.Enums, e)
}

func (p *parser) structure(decl lex.Tokens) {
	open := decl.Index("{")
	head, tail := decl[:open], decl[open:]
	s := Struct{Name: head.At(open - 1).Text}
	for body := tail.Group(); len(body) > 0; {
		s.Fields = append(s.Fields, p.variable(body.Cut(";")))
	}
	s.Vector = tail.At(0).Text == "__attribute__" && len(s.Fields) == 1 && s.Fields[0].Type.Kind == Array
	for _, t := range slices.Concat(head, tail) {
		if t.Kind == lex.Number {
			s.Align, _ = strconv.Atoi(t.Text)
		}
	}
	p.Structs = append(p.Structs, s)
}

// maxDeclarator bounds the depth of a type, and so the recursion over it.
const maxDeclarator = 256

// variable reads a parameter, a field, or a result with its function's name.
func (p *parser) variable(decl lex.Tokens) Var {
	if len(decl) > maxDeclarator {
		return Var{Type: &Type{Name: "nested too deeply; simplify it"}}
	}
	unsupported := func(what string) Var {
		v := Var{Type: &Type{Name: what}}
		for i, t := range decl {
			if t.Kind == lex.Ident && v.Name == "" && Scalars[t.Text].Size == 0 && decl.At(i+1).Is("[", ")", "") {
				v.Name = t.Text
			}
		}
		return v
	}
	const varying = "varying, so its size depends on the target; use uniform data and load it in the kernel"
	if decl.At(0).Text == "__ISPC_ALIGN__" {
		decl = decl[min(4, len(decl)):]
		return unsupported(varying)
	}
	if open := decl.Index("("); open >= 0 {
		rest := decl[open:]
		if rest.Group(); rest.Index("(") < 0 && rest.At(0).Text == "[" {
			return unsupported(varying)
		}
		return unsupported("a function pointer, which ISPC calls with a hidden mask; pass an enum and choose the function in ISPC")
	}

	ts := decl
	t := p.base(&ts)
	for t != nil && (ts.At(0).Text == "*" || ts.At(0).Text == "&") {
		kind := Pointer
		if ts.Next().Text == "&" {
			kind = Reference
		}
		t = &Type{Kind: kind, Elem: t, Const: ts.Accept("const")}
	}
	var v Var
	if ts.At(0).Kind == lex.Ident {
		v.Name = ts.Next().Text
	}
	if v.Type = dimensions(ts, t); v.Type == nil {
		return unsupported(fmt.Sprintf("printed by the compiler as %q, which cannot be read; use a simpler type", decl))
	}
	return v
}

// base reads the type that a declaration starts with, or returns nil.
func (p *parser) base(ts *lex.Tokens) *Type {
	t := &Type{Const: ts.Accept("const")}
	if ts.Accept("enum") {
		// With no tag, the variable's name stands where the tag would.
		if t.Kind = EnumType; p.enums[ts.At(0).Text] && len(*ts) > 0 {
			t.Name = ts.Next().Text
		}
		return t
	}
	tagged := ts.Accept("struct")
	name := ts.Next()
	_, scalar := Scalars[name.Text]
	switch t.Name = name.Text; {
	case name.Kind != lex.Ident:
		return nil
	case scalar && !tagged:
		t.Kind = Scalar
	case t.Name == "void":
		t.Kind = Void
	case tagged || vectorName.MatchString(t.Name):
		t.Kind = StructType
	default:
		return nil
	}
	return t
}

var vectorName = regexp.MustCompile(`^(bool|u?int\d+_t|__fp16|float|double)\d+$`)

// dimensions applies the brackets in ts to elem, or returns nil if ts holds
// anything else. A first pair that is empty means a pointer.
func dimensions(ts lex.Tokens, elem *Type) *Type {
	if len(ts) == 0 || elem == nil {
		return elem
	}
	if ts.At(0).Text != "[" {
		return nil
	}
	size := ts.Group()
	if elem = dimensions(ts, elem); elem == nil {
		return nil
	}
	if len(size) == 0 {
		return &Type{Kind: Pointer, Elem: elem}
	}
	n, err := strconv.ParseInt(size.String(), 10, 32)
	if err != nil || n <= 0 {
		return nil
	}
	return &Type{Kind: Array, Elem: elem, Len: int(n), Const: elem.Const}
}
