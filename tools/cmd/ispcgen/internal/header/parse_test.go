package header_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "example.com/weft.git/tools/cmd/ispcgen/internal/header" //nolint:revive // the expected types are then readable
)

var releases = []string{"1.17", "1.22", "1.28"}

func TestEveryReleaseSaysTheSame(t *testing.T) {
	float, integer := &Type{Kind: Scalar, Name: "float"}, &Type{Kind: Scalar, Name: "int32_t"}
	vector := &Type{Kind: StructType, Name: "float3"}
	want := &Header{
		Enums: []Enum{{"Side", []Enumerator{{"LEFT", -1}, {"RIGHT", 1}}}},
		Structs: []Struct{
			{Name: "float3", Align: 16, Vector: true, Fields: []Var{{"v", &Type{Kind: Array, Elem: float, Len: 3}}}},
			{Name: "Ray", Fields: []Var{
				{"origin", vector},
				{"side", &Type{Kind: EnumType, Name: "Side"}},
				{"scene", &Type{Kind: Pointer, Elem: &Type{Kind: StructType, Name: "Scene", Const: true}}},
				{"hits", &Type{Kind: Reference, Elem: integer}},
			}},
		},
		Funcs: []Func{
			{Name: "cast", Result: &Type{Kind: Scalar, Name: "bool"}, Params: []Var{
				{"ray", &Type{Kind: Reference, Elem: &Type{Kind: StructType, Name: "Ray", Const: true}}},
				{"points", &Type{Kind: Pointer, Elem: vector}},
				{"m", &Type{Kind: Pointer, Elem: &Type{Kind: Array, Elem: float, Len: 4}}},
				{"", integer},
			}},
			{Name: "reset", Result: &Type{Kind: Void, Name: "void"}},
		},
	}
	for _, release := range releases {
		data, err := os.ReadFile("testdata/" + release + ".h")
		require.NoError(t, err)
		got, err := Parse(data)
		require.NoError(t, err)
		assert.Equal(t, want, got, release)
	}
}

func TestNamesOfStructsWithoutATagDoNotDependOnTheTarget(t *testing.T) {
	const text = "struct $anonN { float x; }; extern void f(struct $anonN * p);"
	first, err := Parse([]byte(strings.ReplaceAll(text, "N", "0")))
	require.NoError(t, err)
	second, err := Parse([]byte(strings.ReplaceAll(text, "N", "7")))
	require.NoError(t, err)
	assert.Equal(t, first, second)
}

func TestUnknownFormsSpoilOnlyTheirOwnDeclaration(t *testing.T) {
	for _, odd := range []string{"__m256 x", "long x", "float x[n]", "float [4] * x", "float " + strings.Repeat("*", 1000) + "x"} {
		h, err := Parse([]byte("extern void f(" + odd + ", float y); extern void g(void);"))
		require.NoError(t, err)
		require.Len(t, h.Funcs, 2)
		assert.Equal(t, Unsupported, h.Funcs[0].Params[0].Type.Kind, odd)
		assert.Equal(t, Scalar, h.Funcs[0].Params[1].Type.Kind)
		assert.Empty(t, h.Funcs[1].Params)
	}
}

// Whatever the text, the types are whole: the binder follows them unchecked.
func FuzzParse(f *testing.F) {
	for _, release := range releases {
		data, err := os.ReadFile("testdata/" + release + ".h")
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := Parse(data)
		if err != nil {
			return
		}
		var vars []Var
		for _, fn := range h.Funcs {
			vars = append(append(vars, fn.Params...), Var{Type: fn.Result})
		}
		for _, s := range h.Structs {
			vars = append(vars, s.Fields...)
		}
		for _, v := range vars {
			typ := v.Type
			for ; typ.Kind == Pointer || typ.Kind == Reference || typ.Kind == Array; typ = typ.Elem {
				require.Equal(t, typ.Kind == Array, typ.Len > 0)
			}
			if typ.Kind == Scalar {
				require.Contains(t, Scalars, typ.Name)
			}
		}
	})
}
