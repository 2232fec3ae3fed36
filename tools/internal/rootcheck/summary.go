package rootcheck

import (
	"cmp"
	"go/types"
	"math"
	"slices"
)

// A set says where references came from. Member i stands for the i'th leaf of a
// function's inputs, and member ownBit for all that the function came by itself.
// Inputs past the size of a set are not followed.
type set [4]uint64

const ownBit = len(set{})*64 - 1

var (
	own        = set{3: 1 << 63}
	everything = set{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
)

func inputBit(i int) (s set) {
	if i < ownBit {
		s[i/64] = 1 << (i % 64)
	}
	return s
}

func (s set) or(t set) set     { return set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }
func (s set) and(t set) set    { return set{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }
func (s set) minus(t set) set  { return s.and(set{^t[0], ^t[1], ^t[2], ^t[3]}) }
func (s set) empty() bool      { return s == set{} }
func (s set) meets(t set) bool { return !s.and(t).empty() }

// A summary is what a call does, as far as its caller can tell. The inputs are
// the receiver, the parameters and then the captured variables.
type summary struct {
	Widths []int // the number of leaves of each input

	Collects      bool   // on a path that returns
	Panicking     bool   // may collect on a path that does not
	Via           string // the function of gccore that collects, if known
	CollectsFirst bool   // collects only before it calls its callback

	Ends      string // the function of gccore by which it may end the heap, if any
	MayNotEnd bool   // it may also return without ending the heap
	Unseen    bool   // its body is not known, so it may only be storing its callbacks

	Uses       set // needs them valid; testing a tag is no use
	Late       set // uses them after it may have collected, so they must be rooted
	Retains    set // keeps their address, perhaps as a root
	Writes     set // stores references in them
	Spoils     set // may leave stale references in them
	Pins       set
	Unpins     set
	Results    []set // where each leaf of the results comes from
	Payloads   set   // the leaves of the results, by index, that point into the heap
	Shared     set   // those that are memory which it did not make, or has given away
	Copies     bool  // a generic result is a new slice or map, and not an element of one
	StaleTypes set   // the type parameters, by index, whose values it uses when stale

	// The above holds if no callback collects. IfCallback holds otherwise, and is
	// nil for a function that calls none.
	IfCallback  *summary
	HoldsAcross bool // holds a reference of its own across a callback

	Returned *summary // of the one function that it returns, such as an iterator
	Iterates bool     // that function has captured the first input
}

func (*summary) AFact() {}

// input returns all leaves of the i'th input.
func (s *summary) input(i int) (leaves set) {
	first := 0
	for j, width := range s.Widths {
		for k := 0; j == i && k < width; k++ {
			leaves = leaves.or(inputBit(first + k))
		}
		first += width
	}
	return leaves
}

// union returns what a call of either function may do. Old may be nil.
func union(old, s *summary) *summary {
	if old == nil {
		return s
	}
	if s == nil {
		return old
	}
	u := *s
	u.Collects, u.Panicking, u.HoldsAcross = old.Collects || s.Collects, old.Panicking || s.Panicking, old.HoldsAcross || s.HoldsAcross
	u.Via, u.Ends, u.MayNotEnd = cmp.Or(old.Via, s.Via), cmp.Or(old.Ends, s.Ends), old.MayNotEnd || s.MayNotEnd
	u.Uses, u.Late, u.Retains = old.Uses.or(s.Uses), old.Late.or(s.Late), old.Retains.or(s.Retains)
	u.Writes, u.Pins, u.Unpins = old.Writes.or(s.Writes), old.Pins.or(s.Pins), old.Unpins.or(s.Unpins)
	u.Spoils, u.Payloads, u.Shared = old.Spoils.or(s.Spoils), old.Payloads.or(s.Payloads), old.Shared.or(s.Shared)
	u.StaleTypes = old.StaleTypes.or(s.StaleTypes)
	u.Results = slices.Clone(s.Results)
	for i := range old.Results {
		u.Results[i] = u.Results[i].or(old.Results[i])
	}
	u.IfCallback = union(old.IfCallback, s.IfCallback)
	return &u
}

// opaque returns the summary of a function whose body is not seen. It uses all
// that it is given, may keep any pointer, and returns references of its own.
func (p *program) opaque(sig *types.Signature) *summary {
	s, bit := &summary{Shared: everything, Unseen: true}, 0
	for _, t := range inputTypes(sig) {
		leaves := p.shapes.of(t)
		s.Widths = append(s.Widths, len(leaves))
		for _, l := range leaves {
			s.Uses = s.Uses.or(inputBit(bit))
			if l.behind {
				s.Retains = s.Retains.or(inputBit(bit))
			}
			bit++
		}
	}
	for _, l := range p.shapes.of(sig.Results()) {
		var from set
		if !l.behind && (l.kind == ref || l.kind == generic) {
			from = own
		}
		s.Results = append(s.Results, from)
	}
	return s
}
