package lex

import (
	"slices"
	"strings"
)

// Tokens is a list that a parser consumes from the front.
type Tokens []Token

// At returns token i, or the zero Token if there is none.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Next consumes one token.
func (ts *Tokens) Next() Token {
	t := ts.At(0)
	*ts = (*ts)[min(1, len(*ts)):]
	return t
}

// Accept consumes the given texts if all of them come next.
func (ts *Tokens) Accept(texts ...string) bool {
	for i, text := range texts {
		if ts.At(i).Text != text {
			return false
		}
	}
	*ts = (*ts)[len(texts):]
	return true
}

// Index returns the position of the first token with the text, or -1.
func (ts Tokens) Index(text string) int {
	return slices.IndexFunc(ts, func(t Token) bool { return t.Text == text })
}

// Group consumes an opening bracket and everything up to its partner, and
// returns what lay between them.
func (ts *Tokens) Group() Tokens {
	ts.Next()
	all, depth := *ts, 0
	for i, t := range all {
		if depth += nesting(t); depth < 0 {
			*ts = all[i+1:]
			return all[:i]
		}
	}
	*ts = nil
	return all
}

// Cut consumes up to and including the first separator outside brackets, and
// returns what came before it.
func (ts *Tokens) Cut(separator string) Tokens {
	all, depth := *ts, 0
	for i, t := range all {
		if depth += nesting(t); depth <= 0 && t.Text == separator {
			*ts = all[i+1:]
			return all[:i]
		}
	}
	*ts = nil
	return all
}

// String joins the tokens with spaces.
func (ts Tokens) String() string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		texts[i] = t.Text
	}
	return strings.Join(texts, " ")
}

func nesting(t Token) int {
	switch t.Text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}
