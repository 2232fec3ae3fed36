package suite

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each hog runs in a process of its own, which this variable tells the hog and the limit.
const hogVariable = "WEFT_SUITE_HOG"

func TestMain(m *testing.M) {
	if job := os.Getenv(hogVariable); job != "" {
		var name string
		var limit int
		must(fmt.Sscan(job, &name, &limit))
		before := status("VmRSS")
		hogs[name](newHog(limit))
		fmt.Println(status("VmHWM") - before)
		return
	}
	m.Run()
}

// status returns a figure of the process's, in bytes.
func status(key string) int {
	field := regexp.MustCompile(key + `:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
	return must(strconv.Atoi(string(field[1]))) << 10
}

// seesRSS is false where a process's growth is not the heap's, as under the race detector.
func seesRSS() bool {
	build, _ := debug.ReadBuildInfo()
	return runtime.GOOS == "linux" && !testing.Short() && !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// growth returns by how much a hog makes its process grow.
func growth(name string, limit int) (int, error) {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(cmd.Environ(), fmt.Sprint(hogVariable, "=", name, " ", limit))
	out, err := cmd.CombinedOutput()
	var grown int
	if _, scanErr := fmt.Sscan(string(out), &grown); err != nil || scanErr != nil {
		return 0, fmt.Errorf("hog %s failed under a limit of %d: %s", name, limit, out)
	}
	return grown, nil
}

func withinLimit(name string, limit int) error {
	grown, err := growth(name, limit)
	// A hog that was refused early, or a measure that saw nothing, would prove nothing.
	if err == nil && (grown > limit+limit/10+2<<20 || grown < limit/3) {
		err = fmt.Errorf("hog %s grew by %.1f MiB under a limit of %.1f", name, float64(grown)/(1<<20), float64(limit)/(1<<20))
	}
	return err
}

func TestNoGuestTakesTheProcessPastTheLimit(t *testing.T) {
	if !seesRSS() {
		t.Skip("needs Linux's figures, and no race detector")
	}
	for _, name := range slices.Sorted(maps.Keys(hogs)) {
		for _, limit := range []int{4 << 20, 32 << 20} {
			t.Run(fmt.Sprint(name, "/", limit>>20), func(t *testing.T) { assert.NoError(t, withinLimit(name, limit)) })
		}
	}
}

// someHog is the trial in which the seed picks a hog and a limit.
func someHog(seed uint64) {
	if r, names := chance(seed, "limit"), slices.Sorted(maps.Keys(hogs)); seesRSS() {
		check(withinLimit(names[r.IntN(len(names))], 2<<20+r.IntN(62<<20)))
	}
}
