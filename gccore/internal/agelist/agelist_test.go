package agelist

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The twin is a map from each entry to whether it is young.
func TestAListMatchesAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	young, index, told := map[int]bool{}, map[int]int{}, map[int]bool{}
	l := List[int]{Placed: func(e *int, i int, young bool) { index[*e], told[*e] = i, young }}
	for step := range 5000 {
		divisor := 2 + r.IntN(40)
		keep := func(e *int) bool { return *e%divisor != 0 }
		switch action := r.IntN(100); {
		case action < 70 || l.Len() == 0:
			l.Add(step)
			young[step] = true
		case action < 80:
			e := *l.At(r.IntN(l.Len()))
			require.Equal(t, e, *l.At(l.Rejuvenate(index[e])))
			young[e] = true
		case action < 92:
			e := *l.At(r.IntN(l.Len()))
			l.Remove(index[e])
			delete(young, e)
		case action < 96:
			l.Promote()
			for e := range young {
				young[e] = false
			}
		case action < 99:
			onlyYoung := r.IntN(4) > 0
			l.Sweep(onlyYoung, keep)
			maps.DeleteFunc(young, func(e int, young bool) bool { return (young || !onlyYoung) && !keep(&e) })
		default:
			for l.StartPruning(); l.Prune(7, keep) > 0; {
				continue
			}
			maps.DeleteFunc(young, func(e int, young bool) bool { return !young && !keep(&e) })
		}
		require.Equal(t, len(young), l.Len())
		for e, isYoung := range young {
			if *l.At(index[e]) != e || index[e] >= l.Old() != isYoung || told[e] != isYoung {
				t.Fatalf("step %d: entry %d is lost, or has the wrong age", step, e)
			}
		}
	}
}
