package rootcheck

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A status is what is known of one leaf. The zero status is for a leaf that no
// collection harms: an immediate, an immortal object, or nothing at all.
type status struct {
	held    set    // the references that it may hold
	stale   set    // those of them that a collection may have moved
	cause   *cause // of that collection
	object  identity
	pinned  bool
	viewed  bool // it may hold a slice of a payload
	payload bool // it is a payload, seen as words
	shared  bool // memory that others can reach, and so may have rooted
	escaped bool // shared for good, and not just while it holds a shared slice
}

// An identity is common to the leaves that are known to name one object. It is a
// leaf of a value, or the path by which a root is read.
type identity struct {
	value ssa.Value
	leaf  int
	path  string
}

// The paths of identities that are not those of a root.
const (
	anyElement  = "[]" // of a slice or map
	payloadWord = "w"  // read from a payload
	merged      = "?"  // one of several objects, depending on the path taken
	assigned    = "="  // stored by a callee
	immortal    = "!"  // from AllocImmortal, and so pinned until the heap ends
)

// A cause is a call that may collect, or end the heap.
type cause struct {
	call   ssa.CallInstruction
	via    string
	during bool // the use is the callee's own
	ends   bool // it does not collect, but closes or resets the heap
}

// join returns what is known of a leaf that is either s or t. If they name
// different objects, it takes the identity given.
func (s status) join(t status, either identity) status {
	switch {
	case s.held.empty():
		s.object, s.pinned = t.object, t.pinned
	case !t.held.empty():
		s.pinned = s.pinned && t.pinned
		if s.object != t.object {
			s.object = either
		}
	}
	if s.stale.empty() {
		s.cause = t.cause
	}
	s.held, s.stale = s.held.or(t.held), s.stale.or(t.stale)
	s.viewed, s.payload = s.viewed || t.viewed, s.payload || t.payload
	s.shared, s.escaped = s.shared || t.shared, s.escaped || t.escaped
	return s
}

func (s status) mayMove() bool { return !s.held.empty() && s.object.path != immortal }

func (s status) spoil(c *cause) status {
	if !s.pinned && s.stale != s.held {
		if s.stale.empty() {
			s.cause = c
		}
		s.stale = s.held
	}
	return s
}

func joinAll(row []status) (all status) {
	for _, s := range row {
		all = all.join(s, identity{})
	}
	return all
}

// A state is what is known at one point of a function.
type state struct {
	rows        map[ssa.Value][]status // states share rows, so none is changed in place
	pins        map[identity]int
	deferred    []*ssa.Defer
	collected   *cause // the first collection since the function began
	ended       *cause // the first end of the heap
	endedAlways bool   // on every path to here
}

func (s *state) clone() *state {
	return &state{maps.Clone(s.rows), maps.Clone(s.pins), slices.Clip(s.deferred), s.collected, s.ended, s.endedAlways}
}

// join widens s to cover t, and reports whether that changed it.
func (s *state) join(t *state) (changed bool) {
	for v, row := range t.rows {
		joined := slices.Clone(row)
		for i, old := range s.rows[v] {
			// Memory that is rooted in a loop or a branch is taken to be rooted.
			switch {
			case row[i].escaped && !old.shared:
			case old.escaped && !row[i].shared:
				joined[i] = old
			default:
				joined[i] = old.join(row[i], identity{value: v, leaf: i, path: merged})
			}
		}
		if !slices.Equal(joined, s.rows[v]) {
			s.rows[v], changed = joined, true
		}
	}
	for object, n := range s.pins {
		if t.pins[object] < n {
			s.pins[object], changed = t.pins[object], true
		}
	}
	for _, d := range t.deferred {
		if !slices.Contains(s.deferred, d) {
			s.deferred, changed = append(s.deferred, d), true
		}
	}
	if s.collected == nil && t.collected != nil {
		s.collected, changed = t.collected, true
	}
	if s.ended == nil && t.ended != nil {
		s.ended, changed = t.ended, true
	}
	if s.endedAlways && !t.endedAlways {
		s.endedAlways, changed = false, true
	}
	return changed
}

// update applies f to every leaf.
func (s *state) update(f func(status) status) {
	for v, row := range s.rows {
		if slices.ContainsFunc(row, func(old status) bool { return f(old) != old }) {
			row = slices.Clone(row)
			for i := range row {
				row[i] = f(row[i])
			}
			s.rows[v] = row
		}
	}
}

func (s *state) collect(c *cause) {
	s.collected = cmp.Or(s.collected, c)
	s.update(func(l status) status { return l.spoil(c) })
}

// end spoils every reference, since no pin outlasts its heap.
func (s *state) end(c *cause) {
	s.ended, s.endedAlways = cmp.Or(s.ended, c), true
	clear(s.pins)
	s.update(func(l status) status {
		l.pinned = false
		return l.spoil(c)
	})
}

// pin adds n to an object's count of pins.
func (s *state) pin(object identity, n int) {
	s.pins[object] = max(s.pins[object]+n, 0)
	s.update(func(l status) status {
		if l.object == object {
			l.pinned = s.pins[object] > 0
		}
		return l
	})
}
