package source

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

// A Comment is the block of comments directly above a declaration.
type Comment struct {
	Doc        []string // its lines, without markers or directives
	Directives []Directive
}

// A Directive is a line such as "//ispcgen:len values n".
type Directive struct {
	Pos        Pos
	Verb, Args string
}

var directiveLine = regexp.MustCompile(`^\s*ispcgen:\s*(\w*)\s*(.*?)\s*(?://.*)?$`)

// separate files away comments and preprocessor lines, and returns the rest.
func (p *parser) separate(all []lex.Token) (lex.Tokens, error) {
	var code lex.Tokens
	for _, t := range all {
		switch t.Kind {
		case lex.Directive:
			p.preprocessor(t.Text)
		case lex.Comment:
			if err := p.comment(t, code.At(len(code)-1).EndLine == t.Line); err != nil {
				return nil, err
			}
		default:
			code = append(code, t)
		}
	}
	return code, nil
}

// comment joins t to the block that ends just above it. A trailing comment,
// which follows code on its line, is part of no block.
func (p *parser) comment(t lex.Token, trailing bool) error {
	var c Comment
	if !trailing {
		c = p.take(t.Line)
		delete(p.comments, t.Line)
	}
	for i, line := range commentLines(t.Text) {
		m := directiveLine.FindStringSubmatch(line)
		if m == nil {
			c.Doc = append(c.Doc, line)
			continue
		}
		d := Directive{Pos{p.name, t.Line + i}, m[1], m[2]}
		switch {
		case d.Verb != "len" && d.Verb != "name" && d.Verb != "skip":
			return d.Pos.Errorf("unknown directive ispcgen:%s; there are len, name and skip", d.Verb)
		case trailing:
			return misplaced(d)
		}
		c.Directives = append(c.Directives, d)
	}
	if !trailing {
		p.comments[t.EndLine+1] = c
		if len(c.Directives) > 0 {
			p.unused[t.EndLine+1] = true
		}
	}
	return nil
}

// commentLines returns the text of a comment without its markers, in any of
// the usual styles.
func commentLines(text string) []string {
	block := strings.HasPrefix(text, "/*")
	if text = text[2:]; block {
		text = strings.TrimRight(strings.TrimSuffix(text, "*/"), "*")
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if block {
			line = strings.TrimLeft(strings.TrimLeft(line, " \t"), "*")
		} else {
			line = strings.TrimLeft(line, "/")
		}
		lines[i] = strings.TrimRight(strings.TrimPrefix(line, " "), " \t")
	}
	return lines
}

// take returns the comment above a line, and counts its directives as used.
func (p *parser) take(line int) Comment {
	delete(p.unused, line)
	return p.comments[line]
}

// stray reports the first directive that no declaration took.
func (p *parser) stray() error {
	if len(p.unused) == 0 {
		return nil
	}
	line := slices.Min(slices.Collect(maps.Keys(p.unused)))
	return misplaced(p.comments[line].Directives[0])
}

func misplaced(d Directive) error {
	return d.Pos.Errorf("ispcgen:%s must stand directly above an exported function, with no blank line between", d.Verb)
}
