package taskpool

import (
	"cmp"
	"slices"
)

// A radix sort would carry a common value through every pass. But equal integers cannot be
// told apart, so those that are in a sample are only counted, and written out at the end.

const commonBits = 9

// commonValues is a hash table with no chains. A value that finds its slot taken is not common.
type commonValues[I integer] [1 << commonBits]I

type commonCounts [1 << commonBits]int

func slotOf[I integer](v I) uint64 { return uint64(v) * goldenRatio >> (64 - commonBits) }

// sift counts the common values of s, moves the others to its front, and returns those.
func (c *commonValues[I]) sift(counts *commonCounts, s []I) (rare []I) {
	n := 0
	for _, v := range s {
		if slot := slotOf(v); c[slot] == v {
			counts[slot]++
		} else {
			s[n] = v
			n++
		}
	}
	return s[:n]
}

// countingSort sorts s, many of whose values are in the sample.
func countingSort[I integer](w *Worker, s []I, sample []pivot[I]) {
	var common commonValues[I]
	var repeats [len(common)]uint8 // in the sample; the commonest value gets the slot
	for _, p := range sample {
		if slot, n := slotOf(p.value), uint8(p.equals.hi-p.equals.lo); n > repeats[slot] {
			common[slot], repeats[slot] = p.value, n
		}
	}
	b := blocks{len(s), cheapBlock}
	rare := make([][]I, b.count())
	counts := Fold(w, b.count(), func() *commonCounts { return new(commonCounts) },
		func(w *Worker, counts *commonCounts, first, end int) *commonCounts {
			for block := first; block < end; block++ {
				lo, hi := b.bounds(block)
				rare[block] = common.sift(counts, s[lo:hi])
				w.spend(hi - lo)
			}
			return counts
		},
		func(into, from *commonCounts) *commonCounts {
			for slot, n := range from {
				into[slot] += n
			}
			return into
		})
	others := slices.Concat(rare...)
	radixSort(w, others, new(radixSpace[I]))

	var slots []int
	for slot, n := range counts {
		if n > 0 {
			slots = append(slots, slot)
		}
	}
	slices.SortFunc(slots, func(a, b int) int { return cmp.Compare(common[a], common[b]) })
	for _, slot := range slots {
		less, _ := slices.BinarySearch(others, common[slot])
		copyAll(w, s, others[:less])
		fill(w, s[less:][:counts[slot]], common[slot])
		s, others = s[less+counts[slot]:], others[less:]
	}
	copyAll(w, s, others)
}

func fill[I integer](w *Worker, s []I, v I) {
	blocks{len(s), cheapBlock}.each(w, func(_ *Worker, _, lo, hi int) {
		run := s[lo:hi]
		for i := range run {
			run[i] = v
		}
	})
}
