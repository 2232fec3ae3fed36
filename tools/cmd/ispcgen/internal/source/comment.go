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

var verbs = []string{"len", "outlen", "optional", "readonly", "name", "skip"}

var directiveLine = regexp.MustCompile(`^\s*ispcgen:\s*(\w*)\s*(.*?)\s*(?://.*)?$`)

// separate records comments and preprocessor lines in p, and returns the other tokens.
func (p *parser) separate(all []lex.Token) (lex.Tokens, error) {
	var code lex.Tokens
	for i, t := range all {
		switch t.Kind {
		case lex.Directive:
			p.preprocessor(t)
		case lex.Comment:
			describes := t.EndLine + 1
			switch {
			case code.At(len(code)-1).EndLine == t.Line:
				describes = 0
			case lex.Tokens(all).At(i+1).Line == t.EndLine:
				describes = t.EndLine
			}
			if err := p.comment(t, describes); err != nil {
				return nil, err
			}
		default:
			code = append(code, t)
		}
	}
	return code, nil
}

// comment joins t to the block that ends just before it, which then describes
// the given line. A comment that follows code describes line 0, and joins nothing.
func (p *parser) comment(t lex.Token, describes int) error {
	var c Comment
	trailing := describes == 0
	if !trailing {
		c = p.take(t.Line)
	}
	for i, line := range commentLines(t.Text) {
		m := directiveLine.FindStringSubmatch(line)
		if m == nil || strings.HasPrefix(t.Text, "////") { // or commented out
			c.Doc = append(c.Doc, line)
			continue
		}
		d := Directive{Pos{p.name, t.Line + i}, m[1], m[2]}
		switch {
		case !slices.Contains(verbs, d.Verb):
			return d.Pos.Errorf("unknown directive ispcgen:%s; there are %s", d.Verb, strings.Join(verbs, ", "))
		case trailing:
			return misplaced(d)
		}
		c.Directives = append(c.Directives, d)
	}
	if !trailing {
		p.comments[describes] = c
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
	text = strings.TrimPrefix(text, "!")                                  // Doxygen's
	lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n") // as pasted from a web page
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

// take removes and returns the comment that describes a line.
func (p *parser) take(line int) Comment {
	c := p.comments[line]
	delete(p.comments, line)
	return c
}

// stray reports the first directive that no declaration took.
func (p *parser) stray() error {
	for _, line := range slices.Sorted(maps.Keys(p.comments)) {
		if c := p.comments[line]; len(c.Directives) > 0 {
			return misplaced(c.Directives[0])
		}
	}
	return nil
}

func misplaced(d Directive) error {
	return d.Pos.Errorf("ispcgen:%s must stand directly above an exported function, with no blank line between", d.Verb)
}
