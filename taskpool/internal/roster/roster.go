// Package roster lends out seats without a lock, and lists those that may hold
// work, so that thieves need not visit every seat that was ever lent.
//
// A holder lists its seat after each push, which is one load if it is listed
// already. Thieves strike off the seats that they find empty:
//
//	holder                   thief, in Strike
//	push work                clear the seat's bit
//	set the bit if clear     look for work again, and if so set the bit
//
// Each side stores before it loads, so a seat with work ends up listed. A block
// of seats has a bit in its page, kept by the same steps, so that a thief passes
// 4,096 empty seats with one load. Package explore checks this code over its
// interleavings.
package roster

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

const (
	blockSeats = 64
	pageBlocks = 64
	pageSeats  = pageBlocks * blockSeats
)

// A Roster holds seats, and never gives one up. The zero Roster is empty.
type Roster[T any] struct {
	pages atomic.Pointer[[]*page[T]] // copied to grow
	_     [128]byte
	seats atomic.Uint32
	// The stack of free seats: its top's number plus one, under a count of
	// changes that makes a stale compare-and-swap fail.
	free atomic.Uint64
}

type page[T any] struct {
	listed atomic.Uint64 // a bit for each block
	blocks [pageBlocks]atomic.Pointer[block[T]]
}

type block[T any] struct {
	listed atomic.Uint64 // a bit for each seat
	seats  [blockSeats]atomic.Pointer[Seat[T]]
}

// A Seat is one value's place in a roster.
type Seat[T any] struct {
	Value  *T
	page   *page[T]
	block  *block[T]
	number uint32
	below  atomic.Uint32 // the next free seat's number plus one
}

// Add makes a seat for a value. The caller holds it.
func (r *Roster[T]) Add(value *T) *Seat[T] {
	s := &Seat[T]{Value: value, number: r.seats.Add(1) - 1}
	for s.page == nil {
		old := r.pages.Load()
		var pages []*page[T]
		if old != nil {
			pages = *old
		}
		if i := int(s.number / pageSeats); i < len(pages) {
			s.page = pages[i]
		} else {
			grown := append(slices.Clip(pages), new(page[T]))
			r.pages.CompareAndSwap(old, &grown)
		}
	}
	place := s.page.blockOf(s.number)
	for s.block = place.Load(); s.block == nil; s.block = place.Load() {
		place.CompareAndSwap(nil, new(block[T]))
	}
	s.block.seats[s.number%blockSeats].Store(s)
	return s
}

func (h *page[T]) blockOf(seat uint32) *atomic.Pointer[block[T]] {
	return &h.blocks[seat/blockSeats%pageBlocks]
}

// Lease returns a free seat, or nil if there is none.
func (r *Roster[T]) Lease() *Seat[T] {
	for {
		head := r.free.Load()
		top := uint32(head)
		if top == 0 {
			return nil
		}
		n := top - 1
		s := (*r.pages.Load())[n/pageSeats].blockOf(n).Load().seats[n%blockSeats].Load()
		if r.free.CompareAndSwap(head, successor(head, s.below.Load())) {
			return s
		}
	}
}

// Release frees a seat.
func (r *Roster[T]) Release(s *Seat[T]) {
	for {
		head := r.free.Load()
		s.below.Store(uint32(head))
		if r.free.CompareAndSwap(head, successor(head, s.number+1)) {
			return
		}
	}
}

func successor(head uint64, top uint32) uint64 { return (head>>32+1)<<32 | uint64(top) }

// All yields every seat, free or held.
func (r *Roster[T]) All(yield func(*Seat[T]) bool) { r.visit(^uint64(0), yield) }

// Listed yields the seats that may hold work.
func (r *Roster[T]) Listed(yield func(*Seat[T]) bool) { r.visit(0, yield) }

func (r *Roster[T]) visit(also uint64, yield func(*Seat[T]) bool) {
	pages := r.pages.Load()
	if pages == nil {
		return
	}
	for _, h := range *pages {
		for set := h.listed.Load() | also; set != 0; set &= set - 1 {
			if b := h.blocks[bits.TrailingZeros64(set)].Load(); b != nil && !b.visit(also, yield) {
				return
			}
		}
	}
}

func (b *block[T]) visit(also uint64, yield func(*Seat[T]) bool) bool {
	for set := b.listed.Load() | also; set != 0; set &= set - 1 {
		if s := b.seats[bits.TrailingZeros64(set)].Load(); s != nil && !yield(s) {
			return false
		}
	}
	return true
}

// List shows the seat to thieves. Call it after making work visible there.
func (s *Seat[T]) List() {
	raise(&s.block.listed, s.bit())
	raise(&s.page.listed, s.blockBit())
}

func raise(word *atomic.Uint64, bit uint64) {
	if word.Load()&bit == 0 {
		word.Or(bit)
	}
}

// Strike takes the seat off the list unless it has work. That may hide work for
// a moment, its own or a neighbour's. Strike calls announce for each such seat.
func (s *Seat[T]) Strike(hasWork func(*T) bool, announce func(*T)) {
	s.block.listed.And(^s.bit())
	if hasWork(s.Value) {
		s.List()
		announce(s.Value)
	} else if s.block.listed.Load() == 0 {
		s.page.listed.And(^s.blockBit())
		if s.block.listed.Load() != 0 {
			raise(&s.page.listed, s.blockBit())
			s.block.visit(0, func(neighbour *Seat[T]) bool {
				announce(neighbour.Value)
				return true
			})
		}
	}
}

func (s *Seat[T]) bit() uint64      { return 1 << (s.number % blockSeats) }
func (s *Seat[T]) blockBit() uint64 { return 1 << (s.number / blockSeats % pageBlocks) }
