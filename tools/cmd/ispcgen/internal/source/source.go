// Package source reads from ISPC files what the compiler's header leaves out:
// comments, directives, array sizes and the names of typedefs.
//
// It does not preprocess. It finds every declaration in the text, and the
// compiler says on which line the one in force stands.
package source

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

// A Pos is a line of a file.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf returns an error that starts with the position.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%v: %w", p, fmt.Errorf(format, args...))
}

// A File is what one source or include file declares.
type File struct {
	Exports []Export
	Types   []Type
	// Listed holds the types that "export { A, B };" names.
	Listed []lex.Token
	// Macros holds the comments above what look like uses of macros, by line.
	Macros    map[int]Comment
	Defines   map[string]Define
	Undefined []string // the macros that an #undef removes

	uses      pointerUses
	numbering numbering
}

// A Define sums up the definitions of a macro.
type Define struct {
	Line int      // of the first
	Uses []string // the identifiers in their bodies
}

// An Export is a declaration of an exported function.
type Export struct {
	Name      string
	Pos       Pos // of the name
	First     int // the line on which the declaration starts
	Last      int // the line on which its body ends, which signatures under an #if may share
	Params    []Param
	Prototype bool
	Comment
}

// A Param is a parameter as it was written.
type Param struct {
	Name  string     // the last identifier, which is its type if it has no name
	Size  lex.Tokens // what its first brackets hold
	Array bool       // whether it has brackets
}

// A Type is the definition of a struct or an enum.
type Type struct {
	Name   string   // its tag, or else its typedef name, or else the first field of this type
	Member bool     // whether Name is that of a field
	Fields []string // of a struct that has no tag
	Doc    []string
}

// Parse reads the file called name. It fails if a directive is malformed or
// belongs to no exported function.
func Parse(name string, data []byte) (*File, error) {
	if bytes.Count(data, []byte("\r")) > bytes.Count(data, []byte("\r\n")) {
		return nil, fmt.Errorf("%s: a line ends in a bare CR, which makes the compiler miscount lines; save it with LF or CRLF", name)
	}
	p := parser{
		File:     File{Macros: map[int]Comment{}, Defines: map[string]Define{}},
		name:     name,
		comments: map[int]Comment{},
	}
	code, err := p.separate(lex.Scan(lex.Normalize(data)))
	if err != nil {
		return nil, err
	}
	p.numbering.lines = bytes.Count(data, []byte("\n")) + 1
	p.declarations(code)
	p.uses = readPointerUses(code)
	return &p.File, p.stray()
}

type parser struct {
	File
	name     string
	comments map[int]Comment // those not yet taken, by the line that each describes
	open     int             // how many of the last Exports have a body that has not ended
}

func (p *parser) preprocessor(line lex.Token) {
	ts := lex.Tokens(lex.Scan(strings.ReplaceAll(line.Text, "#", " ")))
	verb, name := ts.Next().Text, ts.Next().Text
	switch p.numbering.read(line, verb); verb {
	case "pragma": // such as "ignore warning", between a comment and its function
		if _, ok := p.comments[line.Line]; ok {
			p.comments[line.EndLine+1] = p.take(line.Line)
		}
	case "undef":
		p.Undefined = append(p.Undefined, name)
	case "define":
		d := p.Defines[name]
		d.Line = cmp.Or(d.Line, line.Line)
		for _, t := range ts {
			if t.Kind == lex.Ident {
				d.Uses = append(d.Uses, t.Text)
			}
		}
		p.Defines[name] = d
	}
}

// declarations looks at every token, whatever its depth: braces need not
// balance in text that has not been preprocessed.
func (p *parser) declarations(code lex.Tokens) {
	var last lex.Token
	first := 0       // the line on which the current declaration starts
	typedef := false // whether the last token, qualifiers aside, is that keyword
	bodyEnd := 0     // the line on which the last export ends
	for len(code) > 0 {
		t := code.Next()
		if _, commented := p.comments[t.Line]; last.Is("", ";", "{", "}") || commented && last.Text == ")" {
			first = t.Line
		}
		switch next := code.At(0).Text; {
		case t.Text == "export" && next == "{":
			for list := code.Group(); len(list) > 0; {
				item := list.Cut(",")
				p.Listed = append(p.Listed, item.At(len(item)-1))
			}
		case t.Text == "export", t.Line == first && standsForExport(t, code.At(0)):
			bodyEnd = p.export(&code, first, t.Line)
		case t.Text == "struct" || t.Text == "enum":
			p.definition(code, t, typedef)
		case t.Kind == lex.Ident && next == "(" && last.EndLine < t.Line && t.Text != "__attribute__" && t.Line > bodyEnd:
			p.Macros[t.Line] = p.take(t.Line)
		}
		last, typedef = t, t.Text == "typedef" || typedef && t.Is("uniform", "const")
	}
}

// standsForExport says whether t looks like a macro for the keyword export. If
// it is not, the compiler will not name the function, and no harm is done.
func standsForExport(t, next lex.Token) bool {
	return t.Kind == lex.Ident && t.Text == strings.ToUpper(t.Text) && next.Is("void", "uniform", "unmasked")
}

// export consumes a declaration from after its keyword, which is on the given
// line, to the end of its parameters. It returns the line on which its body ends.
func (p *parser) export(code *lex.Tokens, first, line int) (last int) {
	var name lex.Token
	for code.At(0).Text != "(" || name.Text == "__attribute__" || name.Text == "__declspec" {
		switch code.At(0).Text {
		case "", ";", "{", "=":
			return 0
		case "(":
			code.Group()
		}
		name = code.Next()
	}
	if _, ok := p.comments[line]; ok {
		first = line
	}
	e := Export{Name: name.Text, Pos: Pos{p.name, name.Line}, First: first, Last: name.Line, Comment: p.take(first)}
	for params := code.Group(); len(params) > 0; {
		param := params.Cut(",")
		e.Params = append(e.Params, parameter(param.Cut("=")))
	}
	e.Prototype = code.At(0).Text == ";"
	closed := e.Prototype
	// An #if can leave the braces unbalanced, so stop at the next export.
	for i, depth := 0, 0; !closed && i < len(*code) && code.At(i).Text != "export" && !standsForExport(code.At(i), code.At(i+1)); i++ {
		e.Last = code.At(i).Line
		if text := code.At(i).Text; text == "{" {
			depth++
		} else if text == "}" {
			depth--
			closed = depth == 0
		}
	}
	for i := len(p.Exports) - p.open; i < len(p.Exports); i++ {
		if p.Exports[i].Name == e.Name {
			p.Exports[i].Last = e.Last
		}
	}
	if p.open++; closed {
		p.open = 0
	}
	p.Exports = append(p.Exports, e)
	return e.Last
}

func parameter(ts lex.Tokens) Param {
	var param Param
	for len(ts) > 0 {
		switch t := ts.At(0); {
		case t.Text == "[":
			param.Size, param.Array = ts.Group(), true
			for ts.At(0).Text == "[" {
				ts.Group()
			}
			// The size is unknown if an #if may choose it. That is so if more tokens follow, which
			// may be its other branch, or if the size ends two or more lines below its bracket.
			if len(ts) > 0 || param.Size.At(len(param.Size)-1).Line > t.Line+1 {
				param.Size = nil
			}
			return param
		case t.Text == "(": // in (*a)[4] the size is not the parameter's own
			if inner := ts.Group(); inner.At(0).Text == "*" {
				return Param{Name: inner[len(inner)-1].Text}
			}
		case t.Text == "{": // a field whose struct is defined in place
			ts.Group()
		case ts.Next().Kind == lex.Ident:
			param.Name = t.Text
		}
	}
	return param
}

// definition reads what follows the keyword struct or enum, if that is a
// definition.
func (p *parser) definition(code lex.Tokens, keyword lex.Token, typedef bool) {
	t := Type{Doc: p.comments[keyword.Line].Doc}
	switch {
	case code.At(0).Kind == lex.Ident && code.At(1).Text == "{":
		t.Name = code.At(0).Text
	case keyword.Text == "struct" && code.At(0).Text == "{":
		for body := code.Group(); len(body) > 0; {
			for decl := body.Cut(";"); len(decl) > 0; {
				t.Fields = append(t.Fields, parameter(decl.Cut(",")).Name)
			}
		}
		for !typedef && code.At(0).Is("*", "uniform", "const") {
			code.Next()
		}
		if code.At(0).Kind != lex.Ident {
			return
		}
		t.Name, t.Member = code.At(0).Text, !typedef
	default:
		return
	}
	p.Types = append(p.Types, t)
}
