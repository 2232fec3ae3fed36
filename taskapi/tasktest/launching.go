package tasktest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
)

func allocOpensAGroup(s taskapi.TaskSystem) error {
	var h taskapi.Handle
	s.Sync(h)
	s.Alloc(&h, 0, 16)
	if h.Group == nil {
		return errors.New("the handle is still empty after an Alloc of no bytes")
	}
	s.Sync(h)
	return nil
}

func allocIsAlignedAndStaysPut(s taskapi.TaskSystem) error {
	var h taskapi.Handle
	defer func() { s.Sync(h) }()
	blocks := make([][]byte, 200)
	for i := range blocks {
		size, align := 1+i*i*3, 1<<(i%10)
		b := s.Alloc(&h, size, align)
		if len(b) != size || uintptr(unsafe.Pointer(unsafe.SliceData(b)))%uintptr(align) != 0 {
			return fmt.Errorf("Alloc(%d, %d) returned %d bytes at %p", size, align, len(b), b)
		}
		copy(b, bytes.Repeat([]byte{byte(i)}, size))
		blocks[i] = b
	}
	for i, b := range blocks {
		if bytes.Count(b, []byte{byte(i)}) != len(b) {
			return fmt.Errorf("block %d was overwritten before Sync", i)
		}
	}
	return nil
}

func eachPointRunsOnce(s taskapi.TaskSystem) error {
	for _, grid := range []taskapi.Grid{{1, 1, 1}, {2, 1, 1}, {1, 7, 1}, {3, 5, 7}, {100_003, 1, 1}} {
		var h taskapi.Handle
		var malformed atomic.Bool
		runs := make([]atomic.Int32, grid.Len())
		data := s.Alloc(&h, 8, 8)
		s.Launch(&h, func(b taskapi.Batch) {
			if b.Grid != grid || b.Begin < 0 || b.Begin >= b.End || b.End > len(runs) ||
				len(b.Data) != len(data) || &b.Data[0] != &data[0] {
				malformed.Store(true)
				return
			}
			runtime.Gosched() // so that a Sync that returns too early is caught
			for i := b.Begin; i < b.End; i++ {
				runs[i].Add(1)
			}
		}, data, grid[0], grid[1], grid[2])
		s.Sync(h)
		if malformed.Load() {
			return fmt.Errorf("grid %v: a batch had the wrong range, grid or data", grid)
		}
		for i := range runs {
			if n := runs[i].Load(); n != 1 {
				return fmt.Errorf("grid %v: task %d had run %d times when Sync returned", grid, i, n)
			}
		}
	}
	return nil
}

// runsATask launches a grid and reports whether any batch came of it.
func runsATask(s taskapi.TaskSystem, grid taskapi.Grid) bool {
	var h taskapi.Handle
	var ran atomic.Bool
	s.Launch(&h, func(taskapi.Batch) { ran.Store(true) }, nil, grid[0], grid[1], grid[2])
	s.Sync(h)
	return ran.Load()
}

func emptyGridsRunNothing(s taskapi.TaskSystem) error {
	for _, grid := range []taskapi.Grid{{0, 1, 1}, {4, 4, 0}, {-1, 1, 1}, {-2, -3, 1}} {
		if runsATask(s, grid) {
			return fmt.Errorf("grid %v ran a task", grid)
		}
	}
	return nil
}

func oversizedGridsPanic(s taskapi.TaskSystem) error {
	for _, grid := range []taskapi.Grid{{65536, 65536, 1}, {math.MaxInt, math.MaxInt, 1}} {
		if err := catch(func() { runsATask(s, grid) }); !errors.Is(err, taskapi.ErrTooManyTasks) {
			return fmt.Errorf("grid %v did not panic with ErrTooManyTasks", grid)
		}
	}
	return nil
}

func threadIndexIsExclusive(s taskapi.TaskSystem) error {
	count := taskapi.ThreadCount(s)
	if count < 1 {
		return fmt.Errorf("ThreadCount is %d", count)
	}
	inUse := make([]atomic.Bool, count)
	var outOfRange, shared atomic.Bool
	occupy := func(b taskapi.Batch, _ int) {
		if b.ThreadCount != count || b.ThreadIndex < 0 || b.ThreadIndex >= count {
			outOfRange.Store(true)
			return
		}
		if inUse[b.ThreadIndex].Swap(true) {
			shared.Store(true)
		}
		runtime.Gosched()
		inUse[b.ThreadIndex].Store(false)
	}
	each(s, taskapi.Handle{}, 64, func(b taskapi.Batch, i int) {
		occupy(b, i)
		each(s, b.Nested(), 16, occupy)
		occupy(b, i)
	})
	switch {
	case outOfRange.Load():
		return fmt.Errorf("a batch's ThreadCount was not %d, or its ThreadIndex was not below that", count)
	case shared.Load():
		return errors.New("two batches of one call ran under the same ThreadIndex at once")
	}
	return nil
}
