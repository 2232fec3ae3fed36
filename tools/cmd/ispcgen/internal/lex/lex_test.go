package lex_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

const sample = "\ufeffa<<0x1f // b \\\r\nc\r#define X \"/*\" \\\n /* \n */ y\n\"\\\"//\" /**/ $anon0"

func TestScan(t *testing.T) {
	assert.Equal(t, []lex.Token{
		{lex.Ident, "a", 1, 1},
		{lex.Punct, "<<", 1, 1},
		{lex.Number, "0x1f", 1, 1},
		{lex.Comment, "// b \\\nc", 1, 2},
		{lex.Directive, "#define X \"/*\" \\\n /* \n */ y", 3, 5},
		{lex.Quoted, `"\"//"`, 6, 6},
		{lex.Comment, "/**/", 6, 6},
		{lex.Ident, "$anon0", 6, 6},
	}, lex.Scan(lex.Normalize([]byte(sample))))
}

// Tokens come in order, on the lines that they claim, and cover all but space.
func FuzzScan(f *testing.F) {
	f.Add(sample)
	f.Add("'\\")
	f.Fuzz(func(t *testing.T, text string) {
		line := 1
		for _, token := range lex.Scan(text) {
			for text[0] <= ' ' || strings.HasPrefix(text, "\\\n") {
				line += strings.Count(text[:1], "\n")
				text = text[1:]
			}
			require.True(t, token.Text != "" && strings.HasPrefix(text, token.Text))
			require.Equal(t, line, token.Line)
			text, line = text[len(token.Text):], token.EndLine
		}
		require.Empty(t, strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || r == '\\' }))
	})
}
