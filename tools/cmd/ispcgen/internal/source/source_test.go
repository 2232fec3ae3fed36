package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

const sample = `// A licence.

int x; // about x
/// First.
//ispcgen:len a n // why
__attribute__((external_only))
export void f(uniform int a[N + 1][2], uniform int (*b)[3],
              uniform int n = g(1, 2)) {
    print("export void h() {");
}
/* Second. */ export void g(); export void h();
typedef struct { int x, y[2]; float<3> z; } T;
// Third.
MAKE(float)
`

func TestParse(t *testing.T) {
	file, err := source.Parse("k.ispc", []byte(sample))
	require.NoError(t, err)
	require.Len(t, file.Exports, 3)
	f, g, h := file.Exports[0], file.Exports[1], file.Exports[2]

	assert.Equal(t, []any{"f", 6, 7, 10, false}, []any{f.Name, f.First, f.Pos.Line, f.Last, f.Prototype})
	assert.Equal(t, source.Comment{
		Doc:        []string{"First."},
		Directives: []source.Directive{{Pos: source.Pos{File: "k.ispc", Line: 5}, Verb: "len", Args: "a n"}},
	}, f.Comment)
	var params []string
	for _, p := range f.Params {
		params = append(params, p.Name+":"+p.Size.String())
	}
	assert.Equal(t, []string{"a:N + 1", "b:", "n:"}, params)

	assert.True(t, g.Prototype)
	assert.Equal(t, []string{"Second."}, g.Doc)
	assert.Empty(t, h.Doc)
	assert.Equal(t, []source.Type{{Name: "T", Fields: []string{"x", "y", "z"}}}, file.Types)
	assert.Equal(t, []string{"Third."}, file.Macros[14].Doc)
}

func TestSizeThatDependsOnABranchIsUnknown(t *testing.T) {
	for _, params := range []string{
		"\n#if A\nuniform int a[4]\n#else\nuniform int a[8]\n#endif\n",
		"uniform int a[8\n#if A\n/ 2\n#endif\n]",
	} {
		file, err := source.Parse("k.ispc", []byte("export void f("+params+") {}"))
		require.NoError(t, err)
		assert.Empty(t, file.Exports[0].Params[0].Size)
	}
}

func TestNoDirectiveIsIgnored(t *testing.T) {
	for text, want := range map[string]string{
		"\n//ispcgen:length a n\nexport void f() {}":      "k.ispc:2: unknown directive ispcgen:length",
		"//ispcgen:len a n\n\nexport void f() {}":         "k.ispc:1: ispcgen:len must stand directly above",
		"//ispcgen:skip\ntask void f() {}":                "k.ispc:1: ispcgen:skip must stand directly above",
		"export void f() { //ispcgen:skip\n}":             "k.ispc:1: ispcgen:skip must stand directly above",
		"export void f() {\n//ispcgen:skip\nforeach (i)}": "k.ispc:2: ispcgen:skip must stand directly above",
		"//\u00a0ispcgen:skip":                            "k.ispc:1: ispcgen:skip must stand directly above",
		"//ispcgen:skip\rexport void f() {}":              "k.ispc: a line ends in a bare CR",
		"/*\n * ispcgen:skip\n */":                        "k.ispc:2: ispcgen:skip must stand directly above",
	} {
		_, err := source.Parse("k.ispc", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

// Line endings and a byte-order mark make no difference to any file.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("export __attribute__(")
	f.Fuzz(func(t *testing.T, text string) {
		text = " " + strings.ReplaceAll(text, "\r", "")
		clean, cleanErr := source.Parse("k.ispc", []byte(text))
		messy, messyErr := source.Parse("k.ispc", []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
		require.Equal(t, cleanErr, messyErr)
		require.Equal(t, clean, messy)
	})
}
