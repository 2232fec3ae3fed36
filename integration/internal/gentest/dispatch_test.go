package gentest_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/gentest/plain"
	"example.com/weft.git/integration/internal/gentest/tuned"
	"example.com/weft.git/ispcbridge"
)

// The test runs itself on emulated processors, with the tests of values.
func TestOlderProcessors(t *testing.T) {
	need(t, plain.Target())
	const variable = "GENTEST_WANT_ISA"
	if want := os.Getenv(variable); want != "" {
		assert.Equal(t, want, plain.Target().ISA)
		if want != "avx2" {
			assert.False(t, tuned.Target().Available())
			defer func() {
				err, _ := recover().(error)
				assert.ErrorIs(t, err, ispcbridge.ErrUnavailable)
			}()
		}
		tuned.IsNegative(1)
		return
	}
	qemu, err := exec.LookPath("qemu-x86_64")
	if err != nil || testing.Short() {
		t.Skip("it needs qemu-user, and a full run")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for cpu, isa := range map[string]string{"core2duo": "sse2", "Nehalem": "sse4", "Haswell": "avx2"} {
		cmd := exec.CommandContext(t.Context(), qemu, "-cpu", cpu, self, "-test.run", "OlderProcessors|Scalars|SlicesAnd|True|Structs|Target")
		cmd.Env = append(cmd.Environ(), variable+"="+isa)
		out, err := cmd.CombinedOutput()
		assert.NoError(t, err, "%s: %s", cpu, out)
	}
}
