package gentest_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"example.com/weft.git/integration/internal/gentest/plain"
	"example.com/weft.git/integration/internal/gentest/tuned"
)

func TestSlicesBeyond32BitOffsets(t *testing.T) {
	need(t, plain.Target())
	var size int64 = 5 << 30 // of which only a few pages are touched
	memory, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(memory)) })

	words := unsafe.Slice((*int32)(unsafe.Pointer(&memory[0])), size/4)
	words[len(words)-1] = 42
	assert.Equal(t, int32(2*42), plain.Far(words, int32(len(words)-1)))

	bytes := unsafe.Slice((*int8)(unsafe.Pointer(&memory[0])), size)
	bytes[0], bytes[1<<31-1<<16-1] = 7, 9
	assert.Equal(t, int8(9), plain.Corner(bytes, 1<<16, 1<<15-1))
	refuses(t, "plain.Corner", "cells has more elements than an int32 can index", func() { plain.Corner(bytes, 1<<16, 1<<15) })

	need(t, tuned.Target())
	assert.Equal(t, int8(7), tuned.FirstByte(bytes, 1<<31-1))
	refuses(t, "tuned.FirstByte", "bytes covers 2 GiB or more", func() { tuned.FirstByte(bytes, 1<<31) })
}
