package taskpool

import (
	"slices"
	"sync"
)

// A large slice is distributed in place, as in IPS⁴o (Axtmann, Witt, Ferizovic and Sanders), since a
// buffer as large costs a page fault for every few hundred elements.
// The slice is seen as slots of one packet each.
//
//  1. Each worker reads slots, and collects their elements in a packet for each bucket. It writes
//     a full packet back to a slot that it has read.
//  2. The packets move to their buckets, each of which is taken to begin at the slot that holds its start.
//  3. What thus lies before a bucket's start moves to its end, and the packets that never filled follow.

const (
	packetLen = 128
	noSlot    = -1
	noBucket  = -1
)

type packet[I integer] [packetLen]I

func packetAt[I integer](s []I, slot int) *packet[I] { return (*packet[I])(s[slot*packetLen:]) }

// distributeInPlace orders s by one digit, and returns the ends of the buckets.
func distributeInPlace[I integer](w *Worker, s []I, d digit, pool *packerPool[I]) (ends []int) {
	bucketIn := make([]int16, len(s)/packetLen)
	packers := packAll(w, s, d, bucketIn, pool)
	defer pool.put(packers)

	starts := make([]int, d.values()+1)
	for b := range d.values() {
		starts[b+1] = starts[b]
		for _, p := range packers {
			starts[b+1] += p.counts[b]
		}
	}
	m, endSlots := planMoves(w, s, bucketIn, starts)
	m.run(w, bucketIn)
	fillEnds(w, s, starts, endSlots, packers)
	return starts[1:]
}

// packAll is the first step. It notes in bucketIn whose packet each slot then holds.
func packAll[I integer](w *Worker, s []I, d digit, bucketIn []int16, pool *packerPool[I]) (all []*packer[I]) {
	var packers Scratch[*packer[I]]
	packerOf := func(w *Worker) *packer[I] {
		p := packers.Get(w)
		if *p == nil {
			*p = pool.get(s, bucketIn, d.values())
		}
		return *p
	}
	// A worker reads as many packets as its packer holds, so that a short slice does not need many packers.
	blocks{len(bucketIn), d.values()}.each(w, func(w *Worker, _, lo, hi int) {
		p := packerOf(w)
		for slot := lo; slot < hi; slot++ {
			read := *packetAt(s, slot)
			bucketIn[slot], p.free = noBucket, append(p.free, slot)
			p.pack(read[:], d)
			w.spend(packetLen)
		}
	})
	packerOf(w).pack(s[len(bucketIn)*packetLen:], d)
	for p := range packers.All() {
		all = append(all, *p)
	}
	return all
}

// A packer is one worker's part in the first step.
type packer[I integer] struct {
	s        []I
	bucketIn []int16     // shared, but each slot belongs to the packer that has read it
	open     []packet[I] // by bucket
	counts   tally       // all the elements that it has read
	free     []int       // a slot for each packetLen elements in open, so a full packet finds one
}

func (p *packer[I]) pack(elements []I, d digit) {
	open := p.open
	for _, v := range elements {
		b := d.of(uint64(v)) % uint64(len(p.counts))
		n := uint(p.counts[b])
		p.counts[b], open[b][n%packetLen] = int(n+1), v
		if (n+1)%packetLen == 0 {
			slot := p.free[len(p.free)-1]
			p.free = p.free[:len(p.free)-1]
			*packetAt(p.s, slot), p.bucketIn[slot] = open[b], int16(b)
		}
	}
}

// A packerPool holds the packers that are not in use. They do not belong to workers, since
// one may start on another slice while the last step still reads its packer.
type packerPool[I integer] struct {
	mu    sync.Mutex
	spare []*packer[I]
}

func (pool *packerPool[I]) get(s []I, bucketIn []int16, buckets int) *packer[I] {
	var p *packer[I]
	pool.mu.Lock()
	if last := len(pool.spare) - 1; last >= 0 {
		p, pool.spare = pool.spare[last], pool.spare[:last]
	}
	pool.mu.Unlock()
	if p == nil || cap(p.open) < buckets {
		p = &packer[I]{open: make([]packet[I], buckets)}
	}
	*p = packer[I]{s: s, bucketIn: bucketIn, open: p.open[:buckets], free: p.free[:0]}
	return p
}

func (pool *packerPool[I]) put(packers []*packer[I]) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.spare = append(pool.spare, packers...)
}

// moves are the second step. A slot's packet is wanted in one other, so the moves form chains and cycles.
type moves[I integer] struct {
	s    []I
	from []int // the slot whose packet belongs in each, or noSlot if it needs none, or no longer does
}

// planMoves deals each bucket's packets to the slots from its start on, and returns the slot after each bucket's last.
func planMoves[I integer](w *Worker, s []I, bucketIn []int16, starts []int) (m moves[I], next []int) {
	m, next = moves[I]{s, slices.Repeat([]int{noSlot}, len(bucketIn))}, make([]int, len(starts)-1)
	for b := range next {
		next[b] = starts[b] / packetLen
	}
	for slot, b := range bucketIn {
		if b != noBucket {
			m.from[next[b]] = slot
			next[b]++
		}
		w.spend(1)
	}
	return m, next
}

// run sets the packets of evenly spaced slots aside, which makes those slots vacant too. That cuts most moves
// into short chains. Each begins at a vacant slot and enters no other, so workers that follow them never meet.
func (m moves[I]) run(w *Worker, bucketIn []int16) {
	const spacing = 61 // a prime, so that it does not keep step with periodic input
	cuts := make([]packet[I], (len(m.from)+spacing-1)/spacing)
	Each(w, cuts, func(_ *Worker, i int, cut *packet[I]) { *cut = *packetAt(m.s, i*spacing) })
	For(w, len(m.from), func(w *Worker, lo, hi int) {
		for slot := lo; slot < hi; slot++ {
			if slot%spacing != 0 && bucketIn[slot] != noBucket {
				continue
			}
			if last, from := m.follow(w, slot, func(slot int) bool { return slot%spacing == 0 }); from != noSlot {
				*packetAt(m.s, last) = cuts[from/spacing]
			}
		}
	})
	for first, from := range m.from {
		if from != noSlot && from != first { // a cycle that has no cut
			cut := *packetAt(m.s, first)
			last, _ := m.follow(w, first, func(slot int) bool { return slot == first })
			*packetAt(m.s, last) = cut
		}
		w.spend(1)
	}
}

// follow fills a vacant slot, then the one which that has vacated, and so on. It stops at
// a slot that needs no packet or one that was set aside, and returns it and its source.
func (m moves[I]) follow(w *Worker, vacant int, isAside func(slot int) bool) (last, from int) {
	for ; ; vacant = from {
		from, m.from[vacant] = m.from[vacant], noSlot
		if from == noSlot || isAside(from) {
			return vacant, from
		}
		*packetAt(m.s, vacant) = *packetAt(m.s, from)
		w.spend(packetLen)
	}
}

// fillEnds is the third step. It is given the slot after each bucket's last packet.
func fillEnds[I integer](w *Worker, s []I, starts, endSlots []int, packers []*packer[I]) {
	filled := slices.Clone(starts)
	for b, end := range slices.Backward(endSlots) { // since a bucket's end may hold what lies before the next
		if start, packed := starts[b], end*packetLen; packed > start { // or else it has no full packet
			filled[b] = packed + copy(s[packed:], s[start-start%packetLen:start])
			w.spend(packetLen)
		}
	}
	For(w, len(endSlots), func(_ *Worker, lo, hi int) {
		for b := lo; b < hi; b++ {
			rest := s[filled[b]:starts[b+1]]
			for _, p := range packers {
				rest = rest[copy(rest, p.open[b][:p.counts[b]%packetLen]):]
			}
		}
	})
}
