// Package model is the slow, obvious twin of package process, for tests.
package model

import "example.com/weft.git/refproc/process"

// A Node is an object in a graph that is being traced. Its zero value stands for
// no object, and counts as reached.
type Node interface {
	comparable
	Reach() // it and all that it refers to strongly
	Reached() bool
}

// An Edge is one weak place. A finalizer is a Final edge from its queue, and a
// cleanup a Phantom one.
type Edge[N Node] struct {
	Strength                process.Strength
	Holder, Referent, Value N
	Cleared                 bool
}

// A Clearance is an edge that was cleared in a holder that survived.
type Clearance[N Node] struct {
	*Edge[N]
	Revived N
}

// Collect finishes a collection whose roots have been traced.
func Collect[N Node](edges []*Edge[N], retains func(soft *Edge[N]) bool) (announced []Clearance[N]) {
	var none N
	var cleared []Clearance[N]
	closure := func() {
		for again := true; again; {
			again = false
			reach := func(n N, when bool) {
				if when && !n.Reached() {
					n.Reach()
					again = true
				}
			}
			for _, e := range edges {
				reach(e.Referent, e.Strength == process.Soft && e.Holder.Reached() && retains(e))
				reach(e.Value, e.Holder.Reached() && e.Referent.Reached())
			}
			for _, c := range cleared {
				reach(c.Revived, c.Holder.Reached())
			}
		}
	}
	clearIf := func(due func(*Edge[N]) bool) {
		for _, e := range edges {
			if !e.Referent.Reached() && due(e) {
				c := Clearance[N]{Edge: e}
				if e.Strength == process.Final {
					c.Revived = e.Referent
				}
				cleared = append(cleared, c)
				e.Referent, e.Value, e.Cleared = none, none, true
			}
		}
	}

	closure()
	clearIf(func(e *Edge[N]) bool {
		return e.Strength == process.Weak || e.Strength == process.Final || e.Strength == process.Soft && !retains(e)
	})
	closure()
	clearIf(func(*Edge[N]) bool { return true })
	for _, c := range cleared {
		if c.Holder.Reached() {
			announced = append(announced, c)
		}
	}
	return announced
}
