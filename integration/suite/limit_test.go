package suite

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/integration/internal/must"
)

// Each hog runs in a process of its own: this test binary, started again with hogVariable
// set to "NAME LIMIT". It prints by how many bytes its RSS grew, less the pages of its own code:
// the kernel maps from 0.2 to 1.2 MiB of those as they first run, depending on its page cache.
// They count as a file's, or on tmpfs as shared memory.
const hogVariable = "WEFT_SUITE_HOG"

func TestMain(m *testing.M) {
	if job := os.Getenv(hogVariable); job != "" {
		var name string
		var limit int
		must.Get(fmt.Sscan(job, &name, &limit))
		before := procStatus("RssAnon")
		hogs[name](newHog(limit))
		fmt.Println(procStatus("VmHWM") - procStatus("RssFile") - procStatus("RssShmem") - before)
		return
	}
	m.Run()
}

// measuresRSS reports whether to run hogs. They need /proc, take seconds, and under the
// race detector would count its shadow memory as growth.
func measuresRSS() bool {
	build, _ := debug.ReadBuildInfo()
	return runtime.GOOS == "linux" && !testing.Short() && !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// growth returns by how much a hog makes its process grow.
func growth(name string, limit int) (int, error) {
	cmd := exec.Command(must.Get(os.Executable()))
	cmd.Env = append(cmd.Environ(), fmt.Sprint(hogVariable, "=", name, " ", limit))
	out, err := cmd.CombinedOutput()
	var grown int
	if _, scanErr := fmt.Sscan(string(out), &grown); err != nil || scanErr != nil {
		return 0, fmt.Errorf("hog %s failed under a limit of %d: %s", name, limit, out)
	}
	return grown, nil
}

// withinLimit allows a hog the limit, a tenth more, and 2 MiB.
func withinLimit(name string, limit int) error {
	grown, err := growth(name, limit)
	// The lower bound catches a hog that was refused early, which would prove nothing.
	if err == nil && (grown > limit+limit/10+2<<20 || grown < limit/3) {
		err = fmt.Errorf("hog %s grew by %.1f MiB under a limit of %.1f", name, float64(grown)/(1<<20), float64(limit)/(1<<20))
	}
	return err
}

func TestNoGuestTakesTheProcessPastTheLimit(t *testing.T) {
	if !measuresRSS() {
		t.Skip("needs Linux, and neither -short nor -race")
	}
	for _, name := range slices.Sorted(maps.Keys(hogs)) {
		// Under the first, Go's own first collection takes much of the 2 MiB. Under the second, the
		// heap's last step up to the limit is a whole huge page.
		for _, limit := range []int{2 << 20, 6<<20 + 100<<10, 32 << 20} {
			t.Run(fmt.Sprint(name, "/", limit>>20), func(t *testing.T) { assert.NoError(t, withinLimit(name, limit)) })
		}
	}
}

// someHog is the trial in which the seed picks a hog and a limit.
func someHog(seed uint64) {
	if r, names := randomFor(seed, "limit"), slices.Sorted(maps.Keys(hogs)); measuresRSS() {
		must.Do(withinLimit(names[r.IntN(len(names))], 2<<20+r.IntN(62<<20)))
	}
}
