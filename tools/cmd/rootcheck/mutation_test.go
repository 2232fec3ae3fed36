package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each mutation takes some rooting out of the Scheme interpreter or pyramid. If
// the program no longer has the old text, give the mutation its new form.
var mutations = []struct {
	name, file, old, new string
	reports              []string
}{
	{
		"handles that root nothing", "scheme/heap.go",
		"root(v value) gccore.WordLocal { return vm.m.RootWord(encoding, v) }",
		`root(v value) plain { return plain{v} }
		type plain struct{ v value }
		func (p *plain) Get() value { return p.v }
		func (p *plain) Set(v value) { p.v = v }`,
		[]string{
			`errors.go.*: irritants is used after vm.string`,
			`heap.go.*: list is .* after vm.datum`,
			`lists.go.*: rest is used after vm.cons`,
			`vectors.go.*: held is used after vm.alloc`,
			`weak.go.*: list is .* after vm.cons`,
		},
	},
	{
		"fields that are not put on the stack", "scheme/heap.go",
		"vm.gather(k, vm.stack[base:vm.sp])", "vm.gather(k, fields)",
		[]string{`heap.go.*: an argument is still needed after vm.make`},
	},
	{
		"a root that is read too early", "scheme/heap.go",
		"list.Set(vm.cons(first, list.Get()))", "first, rest := list.Get(), vm.datum(item); list.Set(vm.cons(rest, first))",
		[]string{`heap.go.*: first is used after vm.datum`},
	},
	{
		"a root that is not read again", "scheme/vectors.go",
		"0, held.Get()", "held.Get().Ref().Len(), list",
		[]string{`vectors.go.*: rest is used after vm.alloc .* in Mutator.AllocSized`},
	},
	{
		"an argument copied off the stack", "scheme/vectors.go",
		"o := vm.alloc(vectorKind, end-start, 0)", "from := a[0]; o := vm.alloc(vectorKind, end-start, 0); a[0] = from",
		[]string{`vectors.go.*: from is used after vm.alloc`},
	},
	{
		"arguments copied out of the stack", "scheme/vectors.go",
		"vm.gather(vectorKind, a)", "vm.list(append([]value{}, a...))",
		[]string{`vectors.go.* is still needed after vm.list`},
	},
	{
		"a callee held across a primitive", "scheme/stack.go",
		"vm.finish(vm.invoke(p, vm.stack[vm.sp-1-n:vm.sp]))", "vm.invoke(p, vm.stack[vm.sp-1-n:vm.sp]); vm.finish(callee)",
		[]string{`stack.go.*: callee is used after vm.invoke`},
	},
	{
		"an element held across a call into package container", "scheme/lists.go",
		"todo.Get(), field(y.Get(), next)))", "todo.Get(), b))",
		[]string{`lists.go.*: b is used after vm.vectors.Push`},
	},
	{
		"a tile that is not pinned", "pyramid/cache.go",
		"c.m.Pin(o)", "nil",
		[]string{`cache.go.*: t is still needed after c.compute`, `writer.go.*: tiles is used after w.get`},
	},
}

func TestFindsTheFaultsWhenRootingIsTakenOutOfRealPrograms(t *testing.T) {
	dir, err := filepath.Abs("../../../integration/cmd")
	require.NoError(t, err)
	if _, err := os.Stat("../../../go.work"); err != nil || testing.Short() {
		t.Skip("needs the whole repository, and vets all that the programs import")
	}
	out, err := run(dir, "go", "vet", "-vettool="+self(t), "./scheme", "./pyramid")
	require.NoError(t, err, out)

	for _, m := range mutations {
		t.Run(m.name, func(t *testing.T) {
			original, temp := filepath.Join(dir, m.file), t.TempDir()
			source, err := os.ReadFile(original)
			require.NoError(t, err)
			require.Equal(t, 1, strings.Count(string(source), m.old), "%s must have %q once", m.file, m.old)
			mutant, overlay := filepath.Join(temp, filepath.Base(m.file)), filepath.Join(temp, "overlay.json")
			require.NoError(t, os.WriteFile(mutant, []byte(strings.Replace(string(source), m.old, m.new, 1)), 0o666))
			replace, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutant}})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(overlay, replace, 0o666))

			out, err := run(filepath.Dir(original), "go", "vet", "-vettool="+self(t), "-overlay="+overlay)
			require.Error(t, err)
			for _, report := range m.reports {
				assert.Regexp(t, report, out)
			}
		})
	}
}
