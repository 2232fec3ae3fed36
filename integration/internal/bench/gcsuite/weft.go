package gcsuite

import (
	"sync"
	"time"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskapi"
)

// A variant is one way to set up Weft's heap. The zero variant is the default.
type variant struct {
	options gccore.Options
	objects bool // scan tree nodes by callback
}

var (
	plain         variant
	withObjects   = variant{objects: true}
	withOneWorker = variant{options: gccore.Options{Tasks: taskapi.Serial{}}}
)

// A weftCase prepares a case on a heap. It panics on any error.
type weftCase func(h *weftHeap, p bench.Params) bench.Workload

type weftHeap struct {
	*gccore.Heap
	variant
}

func (v variant) peer(name string, c weftCase) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		var mu sync.Mutex
		var pauses []time.Duration
		v.options.Limit = p["heap"] // none for a case with no live size
		v.options.OnCollect = func(s gccore.CollectionStats) {
			mu.Lock()
			defer mu.Unlock()
			pauses = append(pauses, s.Pause)
		}
		w := c(&weftHeap{must.Get(gccore.New(v.options)), v}, p)
		w.Pauses = func() []time.Duration {
			mu.Lock()
			defer mu.Unlock()
			return pauses
		}
		return w
	}}
}

func (h *weftHeap) define(name string, slots, bytes int) *gccore.Layout {
	return must.Get(h.Define(gccore.LayoutSpec{Name: name, Slots: slots, Bytes: bytes}))
}

// defineKeyed defines an object that keeps an integer key in its last slot, as an
// odd word.
func (h *weftHeap) defineKeyed(name string, slots int) *gccore.Layout {
	return must.Get(h.Define(gccore.LayoutSpec{Name: name, Slots: slots, Encoding: gccore.Encoding{Mask: 1}}))
}

func tag(n int) gccore.Word   { return gccore.Word(n<<1 | 1) }
func untag(w gccore.Word) int { return int(w) >> 1 }

func (h *weftHeap) mutator() *gccore.Mutator { return must.Get(h.NewMutator("bench")) }
