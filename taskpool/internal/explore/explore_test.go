package explore_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const explorePath = "example.com/weft.git/taskpool/internal/explore"

// A variant is a package as it is, or with a fault that the search must find.
type variant struct {
	pkg, fault string
	old, new   string
}

var variants = []variant{
	{pkg: "deque"},
	{"deque", "no fence in Pop", "d.bottom.Store(b)", "d.bottom.StoreWithoutFence(b)"},
	{"deque", "no second look at top", "\tt = d.top.Load()\n", ""},
	{"deque", "no contest for the last piece", "t == b && d.top.CompareAndSwap(t, t+1)", "t == b"},
	{"deque", "bottom before the slot", "r.at(b).store(p)\n\td.bottom.Store(b + 1)", "d.bottom.Store(b + 1)\n\tr.at(b).store(p)"},
	{pkg: "idle"},
	{"idle", "no fence in Park", "p.parked.Store(true)", "p.parked.StoreWithoutFence(true)"},
	{"idle", "no second look before sleeping", "if c.hasWork() {", "if false {"},
	{"idle", "no second look on finding work", "c.hasWork() && c.Wake(2)", "false"},
	{"idle", "the look before the count", "c.searching.Add(-1)\n\t\tif c.hasWork() {", "work := c.hasWork()\nc.searching.Add(-1)\nif work {"},
	{"idle", "the request before the look", "(worker int, ask func()) {", "(worker int, ask func()) {\nask()\nask = func() {}"},
	{pkg: "roster"},
	{"roster", "no second look in Strike", "hasWork(s.Value)", "false"},
	{"roster", "no second look at the block", "s.block.listed.Load() != 0", "false"},
	{"roster", "no word of a hidden neighbour", "announce(neighbour.Value)", ""},
	{"roster", "no count of changes", "(head>>32+1)<<32", "0"},
}

const mainProgram = `package main

import (
	"encoding/json"
	"maps"
	"os"
	"slices"

	explore %q
	%s
)

type result struct {
	States  int
	Failure string
}

func main() {
	var results []result
	for _, scenarios := range []map[string]explore.Scenario{%s} {
		var r result
		for _, name := range slices.Sorted(maps.Keys(scenarios)) {
			states, err := explore.Run(scenarios[name])
			if r.States += states; err != nil {
				r.Failure = name + ": " + err.Error()
				break
			}
		}
		results = append(results, r)
	}
	json.NewEncoder(os.Stdout).Encode(results)
}
`

func TestEveryInterleaving(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs a program that -race does not change")
	}
	dir := t.TempDir()
	write := func(name, text string) {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	read := func(name string) string {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return string(text)
	}

	write("go.mod", "module "+explorePath+"\n\ngo 1.26.0\n")
	write("explore.go", read("explore.go"))
	write("atomic.go", read("atomic.go"))
	var imports, scenarios string
	for i, v := range variants {
		name := fmt.Sprint("v", i)
		source := read(filepath.Join("..", v.pkg, v.pkg+".go"))
		require.Contains(t, source, v.old, "the code has moved on from the fault %q", v.fault)
		source = strings.Replace(source, v.old, v.new, 1)
		write(name+"/code.go", strings.Replace(source, `"sync/atomic"`, `atomic "`+explorePath+`"`, 1))
		write(name+"/scenarios.go", read("testdata/"+v.pkg+".go"))
		if v.pkg == "idle" {
			write(name+"/semaphore.go", read("testdata/semaphore.go"))
		}
		imports += fmt.Sprintf("%s %q\n", name, explorePath+"/"+name)
		scenarios += name + ".Scenarios, "
	}
	write("main/main.go", fmt.Sprintf(mainProgram, explorePath, imports, scenarios))

	cmd := exec.CommandContext(t.Context(), "go", "run", "-trimpath", "./main")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOWORK=off"), t.Output()
	out, err := cmd.Output()
	require.NoError(t, err)
	var results []struct {
		States  int
		Failure string
	}
	require.NoError(t, json.Unmarshal(out, &results))
	require.Len(t, results, len(variants))

	for i, v := range variants {
		t.Run(v.pkg+"/"+cmp.Or(v.fault, "as it is"), func(t *testing.T) {
			t.Log(results[i].States, "states", results[i].Failure)
			if v.fault == "" {
				assert.Empty(t, results[i].Failure)
			} else {
				assert.NotEmpty(t, results[i].Failure, "the search missed the fault")
			}
		})
	}
}
