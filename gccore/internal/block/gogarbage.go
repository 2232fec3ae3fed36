package block

import (
	"runtime/debug"
	"runtime/metrics"
	"strings"
)

// goGarbage is the Go memory that a heap no longer pays for, such as dead host values. It stays
// in the process until Go collects it, and Go, which knows nothing of the limit, waits until its
// own heap has doubled. So whenever a pool grows, and before the new memory is touched, it has Go
// collect if the two together are over the limit.
type goGarbage struct {
	bytes int
	// The pool does not look at Go's heap until bytes reaches nextLook. That is put off while looks
	// are in vain: where charges stand for nothing, or Go's heap is too large to collect for their sake.
	nextLook int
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
	p.garbage.collect(p.garbageSlack(), p.charged)
}

// grew follows each rise in what is committed, charged or garbage.
func (p *Pool) grew() {
	g, slack := &p.garbage, p.garbageSlack()
	if g.bytes >= max(slack, g.nextLook) && p.memory.committed+p.charged+g.bytes-slack > p.limit {
		g.collect(slack, p.charged)
	}
}

// garbageSlack returns the garbage that is never worth a collection of Go's.
func (p *Pool) garbageSlack() int {
	if p.limit == Unlimited {
		return minOverdraft
	}
	return p.overdraft()
}

func (g *goGarbage) collect(slack, charged int) {
	before := readGoHeap()
	if g.bytes < slack || !before.worthCollecting(g.bytes, charged) {
		g.nextLook = 2 * g.bytes
		return
	}
	after, wait := freeGoMemory(slack), 0
	if freed := before.objects - after.objects + max(0, before.free-after.free); freed < g.bytes/8 {
		// One vain look may be chance, as when Go has just collected, so the wait starts short.
		wait = min(max(4*g.nextLook, 2*slack), 64*slack)
	}
	*g = goGarbage{nextLook: wait}
}

// freeGoMemory has Go collect and give back all but slack of what is free. On a busy machine,
// Go's background scavenger can race with that and write off 4 MiB of Go's heap as already given
// back, until something there is freed again. So this allocates, from Go's lowest free page up, and repeats.
func freeGoMemory(slack int) (after goHeap) {
	const piece = 64 << 10
	for reach := 4 << 20; ; reach *= 4 {
		debug.FreeOSMemory()
		if after = readGoHeap(); after.free <= slack || reach > 64<<20 {
			return after
		}
		pieces := make([]strings.Builder, reach/piece)
		for i := range pieces {
			pieces[i].Grow(piece) // unlike make, this touches no page
		}
	}
}

// goHeap describes Go's own heap, in bytes.
type goHeap struct{ objects, free, scannable int }

func readGoHeap() goHeap {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples[:])
	return goHeap{int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64()), int(samples[2].Value.Uint64())}
}

// worthCollecting keeps the work that Weft asks of Go in proportion to what it frees.
// A small VM in a large server must not have the whole server traced again and again.
// What the heap itself is charged for does not count, or its limit could not hold.
func (g goHeap) worthCollecting(garbage, own int) bool { return g.scannable-own <= 4*garbage }

// WorthAGoCollection reports whether to ask for one that may free so many bytes.
func WorthAGoCollection(bytes int) bool { return readGoHeap().worthCollecting(bytes, 0) }
