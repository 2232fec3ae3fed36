package ispcbridge_test

import (
	"runtime"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
)

func checkAligned[T comparable](t *testing.T) {
	for align := 1; align <= 4096; align *= 2 {
		assert.Empty(t, ispcbridge.MakeAligned[T](0, align))
		for _, n := range []int{1, 2, 3, 9, 100, 1000} {
			s := ispcbridge.MakeAligned[T](n, align)
			require.Len(t, s, n)
			require.Equal(t, n, cap(s))
			require.Zero(t, s[n-1])
			require.Zero(t, uintptr(unsafe.Pointer(&s[0]))%uintptr(align), "%d of %T aligned to %d", n, s[0], align)
		}
	}
}

// Go puts a header before larger objects with pointers, so no element of a
// plain slice of these is aligned.
type withPointer struct {
	p *[64]byte
	_ [56]byte
}

func TestMakeAlignedAligns(t *testing.T) {
	checkAligned[byte](t)
	checkAligned[float32](t)
	checkAligned[[3]float32](t)
	checkAligned[[48]byte](t)
	checkAligned[[1001]byte](t)
	checkAligned[withPointer](t)
}

func TestAlignedSliceKeepsItsPointersAlive(t *testing.T) {
	s := ispcbridge.MakeAligned[withPointer](20, 64)
	s[19].p = new([64]byte)
	ref := weak.Make(s[19].p)
	runtime.GC()
	assert.NotNil(t, ref.Value())
	runtime.KeepAlive(s)
}

func TestMakeAlignedRefusesBadArguments(t *testing.T) {
	for _, c := range [][2]int{{-1, 64}, {1, 0}, {1, -64}, {1, 48}, {1, 8192}} {
		func() {
			defer func() { assert.ErrorIs(t, recover().(error), ispcbridge.ErrArgument) }()
			ispcbridge.MakeAligned[byte](c[0], c[1])
		}()
	}
}
