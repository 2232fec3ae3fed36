package bind

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/object"
)

// answers stands in for compilers that the tests cannot run.
type answers compiler.Answers

func (a answers) Probe(context.Context, string, string, []string) ([]compiler.Answers, error) {
	return []compiler.Answers{compiler.Answers(a)}, nil
}

// bindCell binds a function f that uses a struct Cell, with one field x, which
// the compiler lays out as given.
func bindCell(t *testing.T, source, headerText string, size, align, offset, extent int64) (*API, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.ispc"), []byte(source), 0o644))
	h, err := header.Parse([]byte(headerText))
	require.NoError(t, err)
	unit := &compiler.Unit{
		Source: "k.ispc", Files: []string{"k.ispc"},
		Entry:    &object.File{Symbols: []object.Symbol{{Name: "f", Defined: true}}},
		Variants: []compiler.Variant{{Header: h}},
	}
	const cell = layout("Cell")
	values := map[string]int64{cell.size(): size, cell.align(): align, cell.field("x").start(): offset, cell.field("x").size(): extent}
	file, err := Read(t.Context(), answers{Values: values}, dir, unit, Filter{})
	if err != nil {
		return nil, err
	}
	return Merge([]*File{file})
}

func TestAlignedStructOfLaterReleases(t *testing.T) {
	api, err := bindCell(t,
		"typedef __attribute__((aligned(64))) struct { float x; } Cell;\nexport void f(uniform Cell &c) {}", `
__ISPC_ALIGNED_STRUCT__(64) Cell {
    float x;
};
#if defined(__cplusplus)
    extern void f(struct Cell &c);
#else
    extern void f(struct Cell *c);
#endif`, 64, 4, 0, 4)
	require.NoError(t, err)
	p := api.Funcs[0].Params[0]
	assert.Equal(t, Single, p.Form)
	assert.Equal(t, int64(64), p.Type.Align)
	assert.True(t, p.Type.OverAligned())
	assert.Equal(t, "[60]byte", p.Type.Fields[1].Type.Go)
}

func TestHeaderThatMisstatesALayoutIsRefused(t *testing.T) {
	for name, c := range map[string][4]int64{
		"a wider field":      {8, 4, 0, 8},
		"a smaller struct":   {2, 2, 0, 4},
		"a misaligned field": {8, 4, 2, 4},
	} {
		_, err := bindCell(t, "\nexport void f(uniform Cell &c) {}", "struct Cell { float x; }; extern void f(struct Cell &c);", c[0], c[1], c[2], c[3])
		assert.ErrorContains(t, err, "k.ispc:2: f: parameter c: the compiler does not lay out Cell as its header says", name)
	}
}

func TestStructsThatTheHeaderLoses(t *testing.T) {
	const f = "export void f(uniform Cell &c) {}"
	_, err := bindCell(t, "typedef struct { float x; } Cell; typedef struct { int x; } Twin;"+f,
		"struct $anon0 { float x; }; extern void f(struct $anon0 &c);", 4, 4, 0, 4)
	assert.ErrorContains(t, err, "write typedef struct Name")

	_, err = bindCell(t, f, "struct Cell_SOA8 { float x[8]; }; extern void f(struct Cell &c);", 4, 4, 0, 4)
	assert.ErrorContains(t, err, "soa or varying layout too")
}

func TestNames(t *testing.T) {
	for name, want := range map[string][3]string{ // exported, constant, local
		"blend_rgb_rows": {"BlendRGBRows", "BlendRGBRows", "blendRGBRows"},
		"MAX_DEPTH":      {"MAXDEPTH", "MaxDepth", "maxDEPTH"},
		"rowCount":       {"RowCount", "RowCount", "rowCount"},
		"id":             {"ID", "ID", "id"},
		"_3d":            {"X3d", "X3d", "x3d"},
		"_":              {"X", "X", "x"},
	} {
		assert.Equal(t, want, [3]string{exported(name), constant(name), local(name)})
	}
}
