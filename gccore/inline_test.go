package gccore_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

func goOutput(t *testing.T, dir string, env []string, args ...string) string {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	needCheckout(t)
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// That the compiler can inline a method does not mean that it does so in every importer.
func assertInlines(t *testing.T, client string, calls map[string][]string) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/client")))
	own := []string{"GOWORK=" + filepath.Join(dir, "go.work")}
	goOutput(t, dir, []string{"GOWORK=off"}, "mod", "init", "example.com/client")
	goOutput(t, dir, own, "work", "init", ".", must(filepath.Abs(".")), must(filepath.Abs("../taskapi")))
	out := goOutput(t, dir, own, "build", "-gcflags=-m", client)
	for prefix, names := range calls {
		for _, name := range names {
			assert.Contains(t, out, "inlining call to "+prefix+name+"\n")
		}
	}
}

func TestFastPathsInlineInAnotherModule(t *testing.T) {
	assertInlines(t, ".", map[string][]string{
		"gccore.(*Mutator).": {"Alloc", "TryAlloc", "Store", "StoreWord", "Touch", "Safepoint", "Scope", "Root", "RootWord"},
		"gccore.":            {"Scope.Close", "Local.Get", "Local.Set", "WordLocal.Get", "WordLocal.Set"},
		"object.Ref.":        {"Get", "Word", "Init", "InitWord", "Len", "Layout", "Bytes", "PayloadWord"},
		"object.":            {"Encoding.Box", "Encoding.Unbox", "Word.Ref"},
	})
}

func TestContainersInlineInAnotherModule(t *testing.T) {
	assertInlines(t, "./containers", map[string][]string{
		"container.(*Vectors).": {"Len", "At", "Set", "set", "Push", "push", "Pop", "ID"},
		"container.(*Strings).": {"Bytes", "bytes", "ID"},
		"container.(*Tables).":  {"Len", "Lookup", "Entries", "TableID"},
	})
}

// A runtime wraps these in accessors of its own, which must fit the budget of 80 too.
func TestSlotAccessLeavesRoomToInlineAWrapper(t *testing.T) {
	out := goOutput(t, ".", nil, "build", "-gcflags=-m=2", "./object")
	costs := regexp.MustCompile(`can inline Ref\.(?:Get|Word|Init|InitWord) with cost (\d+)`).FindAllStringSubmatch(out, -1)
	require.Len(t, costs, 4)
	for _, match := range costs {
		assert.LessOrEqual(t, must(strconv.Atoi(match[1])), 60, match[0])
	}
}

func TestAllocationTakesNothingFromGosHeap(t *testing.T) {
	for _, plan := range []gccore.Plan{gccore.NoGC, gccore.GenImmix} {
		f := newFixture(t, gccore.Options{Plan: plan})
		f.churn(1 << 10)
		assert.Zero(t, testing.AllocsPerRun(100, func() { f.churn(1 << 15) }), plan)
	}
}
