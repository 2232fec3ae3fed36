package gccore

import "container/heap"

// mutators is the set of a heap's open mutators, which hands out their indices.
type mutators struct {
	open []*Mutator // in no order
	free indices    // with the open ones' indices, these are all the numbers below some bound
}

func (s *mutators) add(m *Mutator) {
	if m.index = len(s.open); len(s.free) > 0 {
		m.index = heap.Pop(&s.free).(int)
	}
	m.seat, s.open = len(s.open), append(s.open, m)
}

func (s *mutators) remove(m *Mutator) {
	last := len(s.open) - 1
	s.open[m.seat], s.open[last].seat = s.open[last], m.seat
	s.open[last], s.open = nil, s.open[:last]
	heap.Push(&s.free, m.index)
}

// indices is a [heap.Interface] that gives the lowest first.
type indices []int

func (s indices) Len() int           { return len(s) }
func (s indices) Less(i, j int) bool { return s[i] < s[j] }
func (s indices) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s *indices) Push(x any)        { *s = append(*s, x.(int)) }

func (s *indices) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
