package gccore

import (
	"runtime"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
)

// remains is what is left of a heap that Go has found unreachable.
type remains struct {
	pool    *block.Pool
	cleanup runtime.Cleanup
	// A Ref or a payload does not keep the Heap reachable, and an open mutator or a
	// pin says that someone may be using one.
	inUse atomic.Bool
}

func (h *Heap) freeWhenUnreachable() {
	h.remains = &remains{pool: h.pool}
	h.remains.cleanup = runtime.AddCleanup(h, func(r *remains) {
		if !r.inUse.Load() {
			r.pool.Reset()
		}
	}, h.remains)
	lookForDroppedHeaps()
}

// lowestCommitted is the least that all heaps have held since Go was last prompted.
var lowestCommitted atomic.Int64

// lookForDroppedHeaps prompts Go to collect each time that the memory of all heaps has
// doubled. Go does not see that memory, and by itself could let thousands of dropped
// heaps pile up.
func lookForDroppedHeaps() {
	const negligible = 64 << 20
	now, lowest := block.AllCommitted(), int(lowestCommitted.Load())
	grown := now - lowest
	prompt := grown > max(lowest, negligible) && block.WorthAGoCollection(grown)
	if (prompt || grown < 0) && lowestCommitted.CompareAndSwap(int64(lowest), int64(now)) && prompt {
		go runtime.GC()
	}
}
