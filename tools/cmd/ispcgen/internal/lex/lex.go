// Package lex splits ISPC sources and the compiler's C headers into tokens.
// It accepts any text: finding mistakes is the compiler's job.
package lex

import (
	"slices"
	"strings"
)

// A Kind is a class of tokens.
type Kind int

// The kinds of token. The zero Token stands for the end of the text.
const (
	End Kind = iota
	Ident
	Number
	Quoted    // a string or character literal
	Punct     // one character, or a shift operator
	Comment   // with its markers
	Directive // a whole preprocessor line, with its continuations
)

// A Token is a piece of text and the lines that it covers.
type Token struct {
	Kind          Kind
	Text          string
	Line, EndLine int
}

// Is says whether the token has one of the texts.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, t.Text) }

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Normalize returns a file's text without a byte-order mark, and with every
// line ending as a line feed.
func Normalize(data []byte) string {
	return newlines.Replace(strings.TrimPrefix(string(data), "\ufeff"))
}

// Scan returns the tokens of normalized text.
func Scan(text string) []Token {
	var tokens []Token
	for line := 1; text != ""; {
		kind, n := next(text)
		end := line + strings.Count(text[:n], "\n")
		if kind != End {
			tokens = append(tokens, Token{kind, text[:n], line, end})
		}
		text, line = text[n:], end
	}
	return tokens
}

// next returns the kind and length of the token that starts s, or End and the
// length of some white space.
func next(s string) (Kind, int) {
	switch c := s[0]; {
	case c <= ' ' || strings.HasPrefix(s, "\\\n"):
		return End, 1
	case strings.HasPrefix(s, "//"):
		return Comment, until(s, '\n')
	case strings.HasPrefix(s, "/*"):
		if i := strings.Index(s[2:], "*/"); i >= 0 {
			return Comment, i + 4
		}
		return Comment, len(s)
	case c == '"' || c == '\'':
		n := 1 + until(s[1:], c)
		if n < len(s) && s[n] == c {
			n++
		}
		return Quoted, n
	case c == '#':
		return Directive, directive(s)
	case strings.HasPrefix(s, "<<") || strings.HasPrefix(s, ">>"):
		return Punct, 2
	case !isWord(c):
		return Punct, 1
	}
	n := 1
	for n < len(s) && isWord(s[n]) {
		n++
	}
	if '0' <= s[0] && s[0] <= '9' {
		return Number, n
	}
	return Ident, n
}

// until returns the index of the first stop or line feed that is not escaped.
func until(s string, stop byte) int {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == stop || s[i] == '\n':
			return i
		case s[i] == '\\' && (stop != '\n' || strings.HasPrefix(s[i:], "\\\n")):
			i++
		}
	}
	return len(s)
}

// directive returns the length of the preprocessor line that starts s.
func directive(s string) int {
	n := 0
	for n < len(s) && s[n] != '\n' {
		switch {
		case s[n] == '#':
			n++
		case strings.HasPrefix(s[n:], "\\\n"):
			n += 2
		default:
			_, size := next(s[n:])
			n += size
		}
	}
	return n
}

// isWord includes '$', which is in the names that ispc gives anonymous structs.
func isWord(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
