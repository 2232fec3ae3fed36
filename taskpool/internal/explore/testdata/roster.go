package roster

import (
	"errors"
	"fmt"
	"slices"

	"example.com/weft.git/taskpool/internal/explore"
)

func striking() ([]func(), func() error) {
	var r Roster[explore.Bool]
	seat := r.Add(new(explore.Bool))
	seat.List()
	push := func() {
		seat.Value.Store(true)
		seat.List()
	}
	strike := func() { seat.Strike((*explore.Bool).Load, func(*explore.Bool) {}) }
	return []func(){push, strike, strike}, func() error {
		if len(slices.Collect(r.Listed)) != 1 {
			return errors.New("a seat with work is not listed")
		}
		return nil
	}
}

// strikingANeighbour empties a block while another of its seats gets work. If the
// holder then finds that work hidden, it must be announced again.
func strikingANeighbour() ([]func(), func() error) {
	var r Roster[explore.Bool]
	var missed, announced explore.Bool
	empty, seat := r.Add(new(explore.Bool)), r.Add(new(explore.Bool))
	empty.List()
	listed := func() bool { return slices.Contains(slices.Collect(r.Listed), seat) }
	push := func() {
		seat.Value.Store(true)
		seat.List()
		missed.Store(!listed())
	}
	strike := func() { empty.Strike((*explore.Bool).Load, func(*explore.Bool) { announced.Store(true) }) }
	return []func(){push, strike}, func() error {
		if !listed() || missed.Load() && !announced.Load() {
			return errors.New("work was hidden with its block, and not listed and announced again")
		}
		return nil
	}
}

// leasing has one thread lease while another puts the same seat back on top.
func leasing() ([]func(), func() error) {
	var r Roster[int]
	for range 3 {
		r.Release(r.Add(new(int)))
	}
	var held []uint32
	keep := func() { held = append(held, r.Lease().number) }
	churn := func() {
		first := r.Lease()
		keep()
		r.Release(first)
	}
	return []func(){keep, churn}, func() error {
		keep()
		if slices.Sort(held); !slices.Equal(held, []uint32{0, 1, 2}) || r.Lease() != nil {
			return fmt.Errorf("three seats were lent as %v", held)
		}
		return nil
	}
}

// adding has two threads add seats to a roster that has some already.
func adding(already int) explore.Scenario {
	return func() ([]func(), func() error) {
		var r Roster[int]
		for range already {
			r.Add(new(int))
		}
		add := func() { r.Add(new(int)).List() }
		return []func(){add, add}, func() error {
			if n := len(slices.Collect(r.Listed)); n != 2 {
				return fmt.Errorf("%d of two new seats are listed", n)
			}
			return nil
		}
	}
}

var Scenarios = map[string]explore.Scenario{
	"striking": striking, "striking a neighbour": strikingANeighbour, "leasing": leasing,
	"adding a page": adding(0), "adding a block": adding(blockSeats),
}
