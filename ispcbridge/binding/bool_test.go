package binding_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge/binding"
)

func TestBoolsChangesOnlyTheSlice(t *testing.T) {
	for n := range 20 {
		raw, want := make([]byte, 21), make([]byte, 21)
		for i := range raw {
			raw[i], want[i] = []byte{255, 0, 1}[i%3], []byte{255, 0, 1}[i%3]
			if i >= 1 && i <= n {
				want[i] = min(want[i], 1)
			}
		}
		binding.Bools(unsafe.Slice((*bool)(unsafe.Pointer(&raw[1])), n))
		require.Equal(t, want, raw)
	}
}
