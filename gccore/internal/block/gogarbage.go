package block

import (
	"sync"
	"sync/atomic"
)

// goGarbage is the Go memory that a heap no longer pays for, such as dead host values. It stays
// in the process until Go collects it, and Go, which knows nothing of the limit, waits until its
// own heap has doubled. So whenever a pool grows, and before the new memory is touched, it has Go
// collect if the two together are over the limit, and that is worth the work. It keeps its lock
// meanwhile, so that no other thread takes the room first.
//
// A charge for Go memory ends in [Pool.Uncharge]. A negative [Pool.Reserve] is for memory that was
// never taken, or that becomes garbage later.
type goGarbage struct {
	bytes int
	// While Go's heap is too large to collect for so little, the next look waits until the heap
	// lacks room for this many.
	nextLook int

	// A charge may stand for no memory of Go's, and a guest could repeat it. So each byte that Go
	// allocates can be garbage only once, and credit is those that have not been yet.
	credit    int
	allocated int // Go's count when credit was last brought up to date; zero before the first look
}

// process is what all pools share. A pool that has no room for its garbage takes the lock, so it makes
// no more while Go collects for another.
var process struct {
	sync.Mutex
	overdue     int          // garbage that no heap has room for, and that is not yet worth a collection
	collections atomic.Int64 // that pools have started
	// The next heap takes over the garbage of closed ones, or heaps that follow each other would
	// need the room of two.
	bequeathed atomic.Int64
}

// earn brings the credit up to date.
func (g *goGarbage) earn(heap goHeap, charged, limit int) {
	if g.allocated == 0 {
		g.credit, g.allocated = g.credit+mostOwned(charged, limit), heap.allocated
	}
	g.credit, g.allocated = g.credit+heap.allocated-g.allocated, heap.allocated
}

// due reports whether Go should collect now, where the heap has room for allowed bytes of garbage.
// If not, it moves the rest to overdue.
func (g *goGarbage) due(heap goHeap, overdue *int, allowed, charged int) bool {
	if g.bytes = min(g.bytes, g.credit, heap.resident()); g.bytes <= allowed {
		return false
	}
	all := min(g.bytes+*overdue, heap.resident())
	missing := heap.leastWorthFreeing(charged, all) - all
	if missing <= 0 {
		return true
	}
	*overdue, g.credit = all-allowed, g.credit-(g.bytes-allowed)
	g.bytes, g.nextLook = allowed, min(missing, minOverdraft)
	return false
}

// collected follows a collection of Go's. What is still charged has survived it, and may die later.
func (g *goGarbage) collected(heap goHeap, charged, limit int) {
	*g = goGarbage{credit: min(max(g.credit-g.bytes, charged), mostOwned(charged, limit)), allocated: heap.allocated}
}

// mostOwned bounds the part of Go's heap that is one heap's: what is charged, a limit of garbage,
// and a limit of values that have been made and not yet charged.
func mostOwned(charged, limit int) int { return charged + 2*limit }

// inheritGoGarbage brings credit for all of it, since the heir's limit says nothing of its size.
func inheritGoGarbage() goGarbage {
	bytes := int(process.bequeathed.Swap(0))
	return goGarbage{bytes: bytes, credit: bytes}
}

// BequeathGoGarbage is for a pool that has no more use.
func (p *Pool) BequeathGoGarbage() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.limit != Unlimited {
		process.bequeathed.Add(int64(p.garbage.bytes))
	}
	p.garbage.bytes = 0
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

// grew follows each rise in the sum of what is committed, charged and garbage.
func (p *Pool) grew() {
	if allowed := p.garbageSlack() + max(0, p.room()-p.memory.committed); p.garbage.bytes-allowed >= p.garbage.nextLook {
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
	before := process.collections.Load()
	process.Lock()
	defer process.Unlock()
	heap := readGoHeap()
	if g.earn(heap, p.charged, p.limit); process.collections.Load() != before {
		g.collected(heap, p.charged, p.limit)
	} else if g.due(heap, &process.overdue, allowed, p.charged) {
		process.collections.Add(1)
		process.overdue = 0
		g.collected(freeGoMemory(p.garbageSlack()), p.charged, p.limit)
	}
}
