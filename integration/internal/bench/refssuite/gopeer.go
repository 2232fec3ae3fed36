package refssuite

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

// An item has 16 bytes, because Go packs smaller ones into blocks that die together.
type item struct{ id, _ int }

func goWeak(p bench.Params) bench.Workload {
	n := p.Get("objects")
	w := bench.Checked(func() int {
		items, refs := make([]*item, n), make([]weak.Pointer[item], n)
		for i := range n {
			items[i] = &item{id: i}
			refs[i] = weak.Make(items[i])
		}
		for i := 1; i < n; i += 2 {
			items[i] = nil
		}
		runtime.GC()
		sum := 0
		for _, ref := range refs {
			if it := ref.Value(); it != nil {
				sum += it.id
			} else {
				sum++
			}
		}
		runtime.KeepAlive(items)
		return sum
	})
	w.Before = runtime.GC
	return w
}

func goFinalize(p bench.Params) bench.Workload {
	n := p.Get("objects")
	w := bench.Checked(func() int {
		var sum atomic.Int64
		var pending sync.WaitGroup
		pending.Add(n)
		finalize := func(id int) {
			sum.Add(int64(id))
			pending.Done()
		}
		items := make([]*item, n)
		for i := range n {
			items[i] = &item{id: i}
			runtime.AddCleanup(items[i], finalize, i)
		}
		clear(items)
		runtime.GC()
		pending.Wait()
		return int(sum.Load())
	})
	w.Before = runtime.GC
	return w
}

// goWeakTable maps each new key to a new value, keeps the even keys, and looks
// up a random kept key after each insert. It ends when the dead keys are gone.
func goWeakTable(p bench.Params) bench.Workload {
	n := p.Get("objects")
	var table *weakTable
	w := bench.Checked(func() int {
		var random collectors.Random
		table = newWeakTable()
		kept, sum := make([]*item, n/2), 0
		for i := range n {
			key := &item{id: i}
			table.put(key, &item{id: i})
			if i%2 == 0 {
				kept[i/2] = key
			}
			sum += table.get(kept[random.Below(i/2+1)]).id
		}
		runtime.GC()
		sum += table.shrinkTo(n / 2)
		runtime.KeepAlive(kept)
		return sum
	})
	w.Before = func() {
		if table != nil {
			runtime.GC()
			table.shrinkTo(0)
			table = nil
		}
		runtime.GC()
	}
	return w
}

type weakTable struct {
	mu      sync.Mutex
	awaited int       // the size that shrinkTo waits for
	shrunk  sync.Cond // signalled at that size
	entries map[weak.Pointer[item]]*item
	remove  func(weak.Pointer[item])
}

func newWeakTable() *weakTable {
	t := &weakTable{entries: map[weak.Pointer[item]]*item{}}
	t.shrunk.L = &t.mu
	t.remove = func(key weak.Pointer[item]) {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.entries, key)
		if len(t.entries) <= t.awaited {
			t.shrunk.Signal()
		}
	}
	return t
}

func (t *weakTable) put(key, value *item) {
	ref := weak.Make(key)
	t.mu.Lock()
	t.entries[ref] = value
	t.mu.Unlock()
	runtime.AddCleanup(key, t.remove, ref)
}

func (t *weakTable) get(key *item) *item {
	ref := weak.Make(key)
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries[ref]
}

// shrinkTo waits until at most size entries remain, and returns how many do.
func (t *weakTable) shrinkTo(size int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.awaited = size; len(t.entries) > size; {
		t.shrunk.Wait()
	}
	return len(t.entries)
}
