package gentest_test

import (
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"example.com/weft.git/integration/internal/gentest/library"
	"example.com/weft.git/integration/internal/gentest/plain"
)

// frozen returns a copy of v in memory that cannot be written.
func frozen[T any](t *testing.T, v T) *T {
	t.Helper()
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, unix.Munmap(page))
		runtime.KeepAlive(v) // and what it points to
	})
	copy(page, unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
	require.NoError(t, unix.Mprotect(page, unix.PROT_READ))
	return (*T)(unsafe.Pointer(&page[0]))
}

// These kernels could write to their arguments, but with these values do not.
func TestWrappersDoNotWriteWhatKernelsLeftAlone(t *testing.T) {
	need(t, plain.Target())
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	assert.NotPanics(t, func() {
		library.BestQuality(frozen(t, library.Quality{Passes: 9, Dither: library.QualityDither{On: true}}))
		library.Put(frozen(t, library.Writer{Next: make([]int16, 2), Room: 2}), 1, 0)
		library.Mark(frozen(t, library.Frame{Marked: [2]bool{true}}))
		flags := frozen(t, [11]bool{true, 9: true})
		plain.ClearFrom(flags[:], 11, 11)
	})
}
