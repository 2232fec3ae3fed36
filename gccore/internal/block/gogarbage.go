package block

import (
	"runtime/debug"
	"runtime/metrics"
	"strings"
)

// goGarbage is the Go memory that a heap no longer pays for, such as dead host values. It stays
// in the process until Go collects it, and Go, which knows nothing of the limit, waits until its
// own heap has doubled. So whenever a pool grows, and before the new memory is touched, it has Go
// collect if the two together are over the limit, and that is worth the work. It keeps its lock
// meanwhile, so that no other thread takes the room first.
//
// A charge for Go memory ends in [Pool.Uncharge]. A negative [Pool.Reserve] is for memory that was
// never taken, or that will be reported to [Pool.AddGoGarbage] later.
type goGarbage struct {
	bytes int
	// While Go's heap is too large to collect for so little, the next look waits for this many.
	nextLook int
	// The garbage is at most what Go has allocated since its count stood here; see [Pool.origin].
	origin int
	looked bool
}

// Uncharge takes back a charge for Go memory that has become garbage.
func (p *Pool) Uncharge(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.charge(max(-bytes, -p.charged))
	p.garbage.bytes += bytes
}

// AddGoGarbage counts garbage that has no charge.
func (p *Pool) AddGoGarbage(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.garbage.bytes += bytes
	p.grew()
}

// CollectGoGarbage has Go collect and give its memory back, if that is worth the work.
func (p *Pool) CollectGoGarbage() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shedGarbageOver(p.garbageSlack())
}

// grew follows each rise in what is committed, charged or garbage.
func (p *Pool) grew() {
	allowed := p.garbageSlack() + max(0, p.limit-p.memory.committed-p.charged)
	if p.garbage.bytes >= p.garbage.nextLook {
		p.shedGarbageOver(allowed)
	}
}

// garbageSlack returns the garbage that is never worth a collection of Go's.
func (p *Pool) garbageSlack() int {
	if p.limit == Unlimited {
		return minOverdraft
	}
	return p.overdraft()
}

func (p *Pool) shedGarbageOver(allowed int) {
	g := &p.garbage
	if g.bytes <= allowed {
		return
	}
	// The count is too high if Go has collected by itself, or if charges stood for no memory of Go's.
	heap := readGoHeap()
	if !g.looked {
		g.looked, g.origin = true, p.origin(heap)
	}
	if g.bytes = min(g.bytes, heap.resident(), heap.allocated-g.origin); g.bytes <= allowed {
		return
	}
	if least := heap.leastWorthFreeing(p.charged, g.bytes); g.bytes < least {
		g.nextLook = min(least, 2*g.bytes)
		return
	}
	// What is freed now comes off the bound, or charges that stand for nothing would get all of it anew each time.
	g.bytes, g.nextLook, g.origin = 0, 0, max(p.origin(heap), min(g.origin+g.bytes, heap.allocated-p.charged))
	freeGoMemory(heap, p.garbageSlack())
}

// origin takes off Go's count of allocated bytes what may be the heap's already: all that is charged,
// a limit of garbage, and a limit of values that have been made and not yet charged.
func (p *Pool) origin(heap goHeap) int { return heap.allocated - p.charged - 2*p.limit }

// freeGoMemory has Go collect and give back all but slack of what is free. On a busy machine,
// Go's background scavenger can race with that and write off 4 MiB of Go's heap as already given
// back, until something there is freed again. So this allocates, from Go's lowest free page up, and
// repeats. While other goroutines allocate, they see to that.
func freeGoMemory(before goHeap, slack int) {
	const piece = 64 << 10
	for reach := 4 << 20; ; reach *= 4 {
		debug.FreeOSMemory()
		if after := readGoHeap(); after.free <= slack || after.allocated-before.allocated > slack || reach > 64<<20 {
			return
		}
		pieces := make([]strings.Builder, reach/piece)
		for i := range pieces {
			pieces[i].Grow(piece) // unlike make, this touches no page
		}
		before = readGoHeap()
	}
}

// goHeap describes Go's own heap, in bytes.
type goHeap struct{ objects, free, scannable, allocated int }

func readGoHeap() goHeap {
	s := [...]metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
		{Name: "/gc/scan/total:bytes"}, {Name: "/gc/heap/allocs:bytes"},
	}
	metrics.Read(s[:])
	return goHeap{int(s[0].Value.Uint64()), int(s[1].Value.Uint64()), int(s[2].Value.Uint64()), int(s[3].Value.Uint64())}
}

func (g goHeap) resident() int { return g.objects + g.free }

// leastWorthFreeing keeps the work that Weft asks of Go in proportion to what it frees. A small VM
// in a large server must not have the whole server traced, or its free memory given back, again and
// again. What the heap itself is charged for does not count, or its limit could not hold.
func (g goHeap) leastWorthFreeing(charged, garbage int) int {
	return max((g.scannable-charged)/4, (g.resident()-charged-garbage)/16)
}

// WorthAGoCollection reports whether to ask for one that may free so many bytes outside Go's heap.
func WorthAGoCollection(bytes int) bool { return bytes >= readGoHeap().leastWorthFreeing(0, 0) }
