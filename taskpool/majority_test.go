package taskpool

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASortSurvivesAMinorityThatWinsTheVote(t *testing.T) {
	const n = 5 * serialMerge
	for _, percent := range []int{0, 30} {
		r := rand.New(rand.NewPCG(1, 2))
		s := r.Perm(n)
		for i := range s {
			if r.IntN(100) < percent {
				s[i] = n / 10
			}
		}
		for i := range voters {
			s[scattered(i, n)] = n / 10
		}
		want := slices.Sorted(slices.Values(s))
		Sort(nil, s)
		assert.True(t, slices.Equal(want, s), "%d%%", percent)
	}
}

// The keys are made so that each vote, on what the last one left, finds equal voters and no more.
func TestRiggedVotesDoNotMakeASortQuadratic(t *testing.T) {
	const n = 1 << 14
	keys := rand.New(rand.NewPCG(1, 2)).Perm(n)
	var compared atomic.Int64
	compare := func(a, b int) int {
		compared.Add(1)
		return cmp.Compare(keys[a], keys[b])
	}
	input := rand.New(rand.NewPCG(3, 4)).Perm(n)
	o := sorter[int]{othersFirst: comparison[int](compare).othersFirst}
	Run(nil, func(w *Worker) {
		for s := slices.Clone(input); len(s) > smallSort; s = o.gatherOthers(w, s, s[scattered(0, len(s))]) {
			for i := range voters {
				keys[s[scattered(i, len(s))]] = -len(s)
			}
		}
	})
	compared.Store(0)
	SortFunc(nil, input, compare)
	assert.Less(t, int(compared.Load()), 2*n*bits.Len(n))
}
