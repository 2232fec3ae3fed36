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
// Each side stores before it loads, so a seat with work ends up listed. Package
// explore checks this code over its interleavings.
package roster

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

const blockSeats = 64

// A Roster holds seats, and never gives one up. The zero Roster is empty.
type Roster[T any] struct {
	blocks atomic.Pointer[[]*block[T]] // copied to grow
	_      [128]byte
	seats  atomic.Uint32
	// The stack of free seats: its top's number plus one, under a count of
	// changes that makes a stale compare-and-swap fail.
	free atomic.Uint64
}

type block[T any] struct {
	listed atomic.Uint64 // a bit for each seat
	seats  [blockSeats]atomic.Pointer[Seat[T]]
}

// A Seat is one value's place in a roster.
type Seat[T any] struct {
	Value  *T
	block  *block[T]
	number uint32
	below  atomic.Uint32 // the next free seat's number plus one
}

// Add makes a seat for a value. The caller holds it.
func (r *Roster[T]) Add(value *T) *Seat[T] {
	s := &Seat[T]{Value: value, number: r.seats.Add(1) - 1}
	for s.block == nil {
		old := r.blocks.Load()
		var blocks []*block[T]
		if old != nil {
			blocks = *old
		}
		if i := int(s.number / blockSeats); i < len(blocks) {
			s.block = blocks[i]
		} else {
			grown := append(slices.Clip(blocks), new(block[T]))
			r.blocks.CompareAndSwap(old, &grown)
		}
	}
	s.block.seats[s.number%blockSeats].Store(s)
	return s
}

// Lease returns a free seat, or nil if there is none.
func (r *Roster[T]) Lease() *Seat[T] {
	for {
		head := r.free.Load()
		top := uint32(head)
		if top == 0 {
			return nil
		}
		s := (*r.blocks.Load())[(top-1)/blockSeats].seats[(top-1)%blockSeats].Load()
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
	blocks := r.blocks.Load()
	if blocks == nil {
		return
	}
	for _, b := range *blocks {
		for set := b.listed.Load() | also; set != 0; set &= set - 1 {
			if s := b.seats[bits.TrailingZeros64(set)].Load(); s != nil && !yield(s) {
				return
			}
		}
	}
}

// List shows the seat to thieves. Call it after making work visible there.
func (s *Seat[T]) List() {
	if s.block.listed.Load()&s.bit() == 0 {
		s.block.listed.Or(s.bit())
	}
}

// Strike takes the seat off the list unless it has work. It reports whether it
// had: then the work was hidden for a moment, and must be announced again.
func (s *Seat[T]) Strike(hasWork func(*T) bool) bool {
	s.block.listed.And(^s.bit())
	if !hasWork(s.Value) {
		return false
	}
	s.List()
	return true
}

func (s *Seat[T]) bit() uint64 { return 1 << (s.number % blockSeats) }
