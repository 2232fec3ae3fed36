package gccore_test

import (
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

func compilerOutput(t *testing.T, flag string) string {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	needCheckout(t)
	out, err := exec.Command("go", "build", "-gcflags="+flag, ".", "./object").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestFastPathsInline(t *testing.T) {
	out := compilerOutput(t, "-m")
	for _, name := range []string{
		"(*Mutator).TryAlloc", "(*Mutator).Store", "(*Mutator).Touch", "(*Mutator).Safepoint",
		"(*Mutator).Scope", "(*Mutator).Root", "Scope.Close", "Local.Get", "Local.Set",
		"Ref.Get", "Ref.Word", "Ref.Init", "Ref.InitWord", "Ref.Len", "Ref.Layout", "Encoding.Unbox",
	} {
		assert.Contains(t, out, "can inline "+name+"\n")
	}
}

// A runtime wraps these in accessors of its own, which must fit the budget of 80 too.
func TestSlotAccessLeavesRoomToInlineAWrapper(t *testing.T) {
	costs := regexp.MustCompile(`can inline Ref\.(?:Get|Word|Init|InitWord) with cost (\d+)`).FindAllStringSubmatch(compilerOutput(t, "-m=2"), -1)
	require.Len(t, costs, 4)
	for _, match := range costs {
		cost, err := strconv.Atoi(match[1])
		require.NoError(t, err)
		assert.LessOrEqual(t, cost, 60, match[0])
	}
}

// Store inlines to a call of StoreWord, which must make no other on its way out.
func TestTheBarrierCallsOnlyItsSlowPath(t *testing.T) {
	body := regexp.MustCompile(`(?m)^\S+\(\*Mutator\)\.StoreWord STEXT.*\n(\t.*\n)+`).FindString(compilerOutput(t, "-S"))
	var calls []string
	for _, call := range regexp.MustCompile(`\tCALL\t(\S+)\(SB\)`).FindAllStringSubmatch(body, -1) {
		if !regexp.MustCompile(`^runtime\.(gopanic|convT|morestack)`).MatchString(call[1]) {
			calls = append(calls, call[1])
		}
	}
	require.Len(t, calls, 1)
	assert.Contains(t, calls[0], "(*Mutator).storeWatched")
}

func TestAllocationTakesNothingFromGosHeap(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.NoGC})
	f.churn(1 << 10)
	assert.Zero(t, testing.AllocsPerRun(100, func() { f.churn(1 << 15) }))
}
