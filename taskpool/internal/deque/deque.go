// Package deque is a lock-free work-stealing deque of index ranges, after Chase
// and Lev.
//
// One goroutine, the owner, pushes and pops at the bottom. Any goroutine may
// steal from the top. The two ends meet over the last piece:
//
//	owner, in Pop           thief, in Peek
//	store bottom-1          load top
//	load top                load bottom
//
// Go's atomics are sequentially consistent, so either the thief sees the lower
// bottom and gives up, or the owner sees that the piece is the last. Then both
// try to advance top, and one wins. Top never goes back, so a thief that wins
// also knows that its piece stayed in the deque from Peek to Take.
//
// Package explore checks this code over its interleavings.
package deque

import "sync/atomic"

const (
	minSlots  = 8 // a power of two
	keepSlots = 256
)

// A Piece is the indices of a job from Lo up to, not including, Hi.
type Piece[J any] struct {
	Job    *J
	Lo, Hi int
}

// A Deque holds pieces. The zero Deque is empty.
type Deque[J any] struct {
	// Both sides read all three, so they share a cache line.
	top    atomic.Int64            // the oldest piece; advanced by whoever takes it
	bottom atomic.Int64            // past the newest; the owner's store hands the slot over
	ring   atomic.Pointer[ring[J]] // replaced by the owner
}

type ring[J any] struct{ slots []slot[J] }

// A slot is atomic because a late thief may read it while the owner reuses it.
// That thief's Take fails.
type slot[J any] struct {
	job    atomic.Pointer[J]
	lo, hi atomic.Int64
}

func (r *ring[J]) at(i int64) *slot[J] { return &r.slots[i&int64(len(r.slots)-1)] }

func (s *slot[J]) load() Piece[J] {
	return Piece[J]{s.job.Load(), int(s.lo.Load()), int(s.hi.Load())}
}

// store skips what is already there: each store is a fence, and takes the cache
// line from its readers, while a loop mostly pushes what it pushed last time.
func (s *slot[J]) store(p Piece[J]) {
	if s.job.Load() != p.Job {
		s.job.Store(p.Job)
	}
	if s.lo.Load() != int64(p.Lo) {
		s.lo.Store(int64(p.Lo))
	}
	if s.hi.Load() != int64(p.Hi) {
		s.hi.Store(int64(p.Hi))
	}
}

// Len returns the number of pieces. Other goroutines than the owner may see -1.
func (d *Deque[J]) Len() int { return int(d.bottom.Load() - d.top.Load()) }

// A Mark divides the pieces pushed before it from those pushed after.
type Mark int64

// Mark returns the present position of the bottom. Only the owner may call it.
func (d *Deque[J]) Mark() Mark { return Mark(d.bottom.Load()) }

// Push adds a piece at the bottom. Only the owner may call it.
func (d *Deque[J]) Push(p Piece[J]) {
	b, t, r := d.bottom.Load(), d.top.Load(), d.ring.Load()
	if r == nil || b-t == int64(len(r.slots)) {
		r = d.grow(r, t, b)
	}
	r.at(b).store(p)
	d.bottom.Store(b + 1)
}

func (d *Deque[J]) grow(old *ring[J], t, b int64) *ring[J] {
	r := &ring[J]{make([]slot[J], max(minSlots, 2*(b-t)))}
	for i := t; i < b; i++ {
		r.at(i).store(old.at(i).load())
	}
	d.ring.Store(r)
	return r
}

// Pop takes the newest piece, if it was pushed after the mark. Only the owner
// may call it.
func (d *Deque[J]) Pop(after Mark) (Piece[J], bool) {
	b, t := d.bottom.Load()-1, d.top.Load()
	if b < int64(after) || b < t {
		return Piece[J]{}, false
	}
	if t == b { // the last piece: take it as a thief would
		return d.ring.Load().at(b).load(), d.top.CompareAndSwap(t, t+1)
	}
	d.bottom.Store(b)
	t = d.top.Load()
	won := t < b
	if !won {
		won = t == b && d.top.CompareAndSwap(t, t+1)
		d.bottom.Store(b + 1)
	}
	return d.ring.Load().at(b).load(), won
}

// A Ticket is the position at which Peek saw a piece.
type Ticket int64

// Peek returns the oldest piece without taking it. Until Take succeeds the piece
// may be stale, or a mixture of two.
func (d *Deque[J]) Peek() (Piece[J], Ticket, bool) {
	for t := d.top.Load(); t < d.bottom.Load(); t = d.top.Load() {
		// A slot without a job was left behind by a top that has since moved.
		if p := d.ring.Load().at(t).load(); p.Job != nil {
			return p, Ticket(t), true
		}
	}
	return Piece[J]{}, 0, false
}

// Take claims the piece that Peek saw, and reports whether it was still there.
func (d *Deque[J]) Take(t Ticket) bool { return d.top.CompareAndSwap(int64(t), int64(t)+1) }

// Scrub makes an empty deque let go of the jobs that it once held, and of a
// large ring. Only the owner may call it.
func (d *Deque[J]) Scrub() {
	switch r := d.ring.Load(); {
	case r == nil:
	case len(r.slots) > keepSlots:
		d.grow(nil, 0, 0)
	default:
		for i := range r.slots {
			if job := &r.slots[i].job; job.Load() != nil {
				job.Store(nil)
			}
		}
	}
}
