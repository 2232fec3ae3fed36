package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNesting bounds the recursion of the reader and the compiler.
const maxNesting = 10_000

// A position is a line of a source file.
type position struct {
	file string
	line int
}

// fail stops the program with an error at p.
func (p position) fail(format string, args ...any) {
	panic(halt{fmt.Errorf("%s:%d: %s", p.file, p.line, fmt.Sprintf(format, args...))})
}

// A syntax is a datum as it was written. It is plain Go data, so the reader and
// the expander have nothing to root.
type syntax struct {
	position
	shape shape
	atom  value     // of an atomSyntax
	float float64   // of a flonumSyntax
	text  string    // of a stringSyntax or symbolSyntax
	items []*syntax // of a listSyntax or vectorSyntax
	tail  *syntax   // what follows the dot in a listSyntax; never a list
}

type shape uint8

const (
	atomSyntax shape = iota // an immediate value
	flonumSyntax
	stringSyntax
	symbolSyntax
	listSyntax
	vectorSyntax
)

func (s *syntax) isSymbol(name string) bool { return s.shape == symbolSyntax && s.text == name }

// from returns a list without its first n items.
func (s *syntax) from(n int) *syntax {
	return &syntax{position: s.position, shape: listSyntax, items: s.items[n:], tail: s.tail}
}

type reader struct {
	position
	rest  string
	depth int
}

// read returns the data in a source file.
func read(file string, source []byte) (forms []*syntax) {
	r := reader{position: position{file, 1}}
	source, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), source)
	if err != nil {
		r.fail("%v", err)
	}
	r.rest = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(source))
	for i, line := range strings.Split(r.rest, "\n") {
		if !utf8.ValidString(line) {
			position{file, i + 1}.fail("this is not UTF-8 text; save the file as UTF-8")
		}
	}
	for r.skip() {
		forms = append(forms, r.datum())
	}
	return forms
}

// take consumes n bytes.
func (r *reader) take(n int) (text string) {
	text, r.rest = r.rest[:n], r.rest[n:]
	r.line += strings.Count(text, "\n")
	return text
}

// accept consumes prefix, if it comes next.
func (r *reader) accept(prefix string) bool {
	return strings.HasPrefix(r.rest, prefix) && r.take(len(prefix)) != ""
}

// span returns how many bytes come before the first character that ends a run.
func span(text string, ends func(rune) bool) int {
	if n := strings.IndexFunc(text, ends); n >= 0 {
		return n
	}
	return len(text)
}

func isDelimiter(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`()";|`, c) }

func isInvisible(c rune) bool { return !unicode.IsPrint(c) }

// skip consumes space and comments, and reports whether anything follows.
func (r *reader) skip() bool {
	for {
		r.take(span(r.rest, func(c rune) bool { return !unicode.IsSpace(c) }))
		switch {
		case r.accept(";"):
			r.take(span(r.rest, func(c rune) bool { return c == '\n' }))
		case r.accept("#;"):
			r.datum()
		default:
			return r.rest != ""
		}
	}
}

var abbreviations = [][2]string{{"'", "quote"}, {"`", "quasiquote"}, {",@", "unquote-splicing"}, {",", "unquote"}}

func (r *reader) datum() *syntax {
	if r.depth++; r.depth > maxNesting {
		r.fail("nested more than %d deep", maxNesting)
	}
	defer func() { r.depth-- }()
	if start := r.position; !r.skip() {
		start.fail("the file ends where a datum should be")
	}
	s := &syntax{position: r.position}
	for _, a := range abbreviations {
		if r.accept(a[0]) {
			s.shape, s.items = listSyntax, []*syntax{{position: s.position, shape: symbolSyntax, text: a[1]}, r.datum()}
			return s
		}
	}
	switch {
	case r.accept("("):
		r.sequence(s, listSyntax)
	case r.accept("#("):
		r.sequence(s, vectorSyntax)
	case r.accept(")"):
		r.fail("this closing bracket matches nothing")
	case r.accept(`"`):
		s.shape, s.text = stringSyntax, r.quoted(`"`)
	case r.accept("|"):
		s.shape, s.text = symbolSyntax, r.quoted("|")
	case r.accept("#|"):
		r.fail("block comments are not supported; use ; or #;")
	case r.accept(`#\`):
		s.atom = char(r.character())
	default:
		s.setToken(r.take(span(r.rest, isDelimiter)))
	}
	return s
}

func (r *reader) sequence(s *syntax, kind shape) {
	for s.shape = kind; ; {
		switch {
		case !r.skip():
			s.fail("this list has no closing )")
		case r.accept(")"):
			if t := s.tail; t != nil && t.shape == listSyntax {
				s.items, s.tail = append(s.items, t.items...), t.tail
			}
			return
		case s.tail != nil:
			r.fail("only one datum may follow a dot")
		case kind == listSyntax && len(s.items) > 0 && span(r.rest, isDelimiter) == 1 && r.accept("."):
			s.tail = r.datum()
		default:
			s.items = append(s.items, r.datum())
		}
	}
}

// curlyQuotes are what a word processor makes of plain ones.
const curlyQuotes = "‘’“”"

func (s *syntax) setToken(token string) {
	n, ok, err := parseNumber(token, 10)
	switch {
	case err != nil:
		s.fail("%v", err)
	case ok && n.inexact:
		s.shape, s.float = flonumSyntax, n.float
	case ok:
		s.atom = fixnum(n.int)
	case token == "#t", token == "#true", token == "#f", token == "#false":
		s.atom = boolean(token[1] == 't')
	case strings.ContainsFunc(token, isInvisible):
		s.fail("%.40q has an invisible or control character; remove it", token)
	case token == "." || token[0] == '#' || strings.ContainsAny(token, "[]"):
		s.fail("cannot read %.40s here", token)
	case strings.ContainsAny(token, curlyQuotes):
		s.fail("%.40s has a typographic quote; use ' or \"", token)
	default:
		s.shape, s.text = symbolSyntax, token
	}
}

var characterNames = map[string]rune{
	"alarm": '\a', "backspace": '\b', "delete": 0x7f, "escape": 0x1b, "newline": '\n',
	"null": 0, "return": '\r', "space": ' ', "tab": '\t',
}

func (r *reader) character() rune {
	c, size := utf8.DecodeRuneInString(r.rest)
	name := r.take(size + span(r.rest[size:], isDelimiter))
	if named, ok := characterNames[name]; ok {
		return named
	}
	switch {
	case len(name) > 1 && c == 'x':
		return r.codePoint(name[1:])
	case size == 0 || size != len(name):
		r.fail(`#\%.40s is not a character`, name)
	}
	return c
}

func (r *reader) codePoint(hex string) rune {
	n, err := strconv.ParseUint(hex, 16, 31)
	if err != nil || !utf8.ValidRune(rune(n)) {
		r.fail("x%.40s is not a character", hex)
	}
	return rune(n)
}

// The escapes of one letter, and what they stand for.
const escapeLetters, escapeValues = `abtnr"\|`, "\a\b\t\n\r\"\\|"

var escapePattern = regexp.MustCompile(`^(?:x[[:xdigit:]]+;|[ \t]*\n[ \t]*|[abtnr"\\|])`)

// quoted reads the rest of a string, or of a symbol between bars.
func (r *reader) quoted(closer string) string {
	var text strings.Builder
	for start := r.position; !r.accept(closer); {
		if r.rest == "" {
			start.fail("this %s is never closed", closer)
		}
		if !r.accept(`\`) {
			text.WriteString(r.take(1))
			continue
		}
		switch escape := r.take(len(escapePattern.FindString(r.rest))); {
		case escape == "":
			r.fail(`unknown escape \%.1s`, r.rest)
		case escape[0] == 'x':
			text.WriteRune(r.codePoint(escape[1 : len(escape)-1]))
		case strings.Contains(escapeLetters, escape):
			text.WriteByte(escapeValues[strings.Index(escapeLetters, escape)])
		}
	}
	return text.String()
}
