package taskpool

import "slices"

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
func distributeInPlace[I integer](w *Worker, s []I, d digit) (ends []int) {
	bucketIn := make([]int16, len(s)/packetLen)
	packers := packAll(w, s, d, bucketIn)

	starts, nextSlot := make([]int, d.values()+1), make([]int, d.values())
	for b := range nextSlot {
		nextSlot[b], starts[b+1] = starts[b]/packetLen, starts[b]
		for _, p := range packers {
			starts[b+1] += p.counts[b]
		}
	}
	m := moves[I]{s, slices.Repeat([]int{noSlot}, len(bucketIn))}
	for slot, b := range bucketIn {
		if b != noBucket {
			m.from[nextSlot[b]] = slot
			nextSlot[b]++
		}
	}
	m.run(w, bucketIn)

	for b, end := range slices.Backward(nextSlot) { // since a bucket's end may hold what lies before the next
		at := starts[b]
		if packed := end * packetLen; packed > at {
			at = packed + copy(s[packed:], s[at-at%packetLen:at])
		}
		for _, p := range packers {
			at += copy(s[at:], p.open[b][:p.counts[b]%packetLen])
		}
		w.spend(packetLen * len(packers))
	}
	return starts[1:]
}

// packAll is the first step. It notes in bucketIn whose packet each slot then holds.
func packAll[I integer](w *Worker, s []I, d digit, bucketIn []int16) []*packer[I] {
	var packers Scratch[packer[I]]
	packerOf := func(w *Worker) *packer[I] {
		p := packers.Get(w)
		if p.open == nil {
			p.s, p.bucketIn, p.open = s, bucketIn, make([]packet[I], d.values())
		}
		return p
	}
	For(w, len(bucketIn), func(w *Worker, lo, hi int) {
		p := packerOf(w)
		for slot := lo; slot < hi; slot++ {
			read := *packetAt(s, slot)
			bucketIn[slot], p.free = noBucket, append(p.free, slot)
			p.pack(read[:], d)
			w.spend(packetLen)
		}
	})
	packerOf(w).pack(s[len(bucketIn)*packetLen:], d)
	return slices.Collect(packers.All())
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

// moves are the second step. A slot's packet is wanted in one other, so the moves form chains and cycles.
type moves[I integer] struct {
	s    []I
	from []int // the slot whose packet belongs in each, or noSlot if it needs none, or no longer does
}

// run sets one packet in so many aside. That cuts most moves into short chains, each
// of which begins at a vacant slot and shares none with another.
func (m moves[I]) run(w *Worker, bucketIn []int16) {
	const spacing = 61 // a prime, so that it does not keep step with periodic input
	cuts := make([]packet[I], (len(m.from)+spacing-1)/spacing)
	for i := range cuts {
		cuts[i] = *packetAt(m.s, i*spacing)
	}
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
