package length_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/length"
	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

var forms = map[string]string{
	"Add": "(%s+%s)", "Sub": "(%s-%s)", "Mul": "(%s*%s)", "Div": "(%s/%s)", "Rem": "(%s%%%s)",
	"Shl": "(%s<<%s)", "Shr": "(%s>>%s)", "Min": "min(%s,%s)", "Max": "max(%s,%s)",
}

// show prints an expression with all its parentheses.
func show(e *length.Expr) string {
	switch e.Op {
	case "":
		return cmp.Or(strings.Join(append([]string{e.Name}, e.Fields...), "."), fmt.Sprint(e.Value))
	case "Neg":
		return "-" + show(e.X)
	}
	return fmt.Sprintf(forms[e.Op], show(e.X), show(e.Y))
}

var examples = map[string]string{
	"w*h + 1":             "((w*h)+1)",
	"p->size.w-s.h":       "(p.size.w-s.h)",
	"a - b - c":           "((a-b)-c)",
	"1 << n + 1":          "(1<<(n+1))",
	"(n+7) / 8 % range":   "(((n+7)/8)%range)",
	"-a * max(min, 0x10)": "(-a*max(min,16))",
}

func TestPrecedenceIsThatOfISPC(t *testing.T) {
	for text, want := range examples {
		e, err := length.Parse(lex.Scan(text))
		require.NoError(t, err)
		assert.Equal(t, want, show(e))
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "unexpected end",
		"(n":                       "unexpected end",
		"n m":                      `unexpected "m"`,
		"1.5":                      `unexpected "."`,
		"s.1":                      `unexpected "1"`,
		"min(n)":                   `unexpected ")"`,
		"f(n)":                     `unexpected "("`,
		"010":                      "octal or decimal",
		"9223372036854775808":      "fits in 64 bits",
		strings.Repeat("(", 10000): "more than 256 tokens",
	} {
		_, err := length.Parse(lex.Scan(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := length.Parse(lex.Scan(text))
		if err != nil || len(text) > 100 {
			return
		}
		again, err := length.Parse(lex.Scan(show(e)))
		require.NoError(t, err)
		require.Equal(t, e, again)
	})
}
