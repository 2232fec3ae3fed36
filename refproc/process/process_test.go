package process_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc/process"
)

func (s *subject) check(t *testing.T, g graph) {
	if got, want := s.collect(g), predict(g); !got.equal(want) {
		t.Fatalf("graph %+v\n got %+v\nwant %+v", g, got, want)
	}
}

// allArcs returns every edge that can join so many objects.
func allArcs(objects int) (arcs []arc) {
	for holder := range objects {
		for referent := range objects {
			for s := range strong + 1 {
				arcs = append(arcs, arc{s, holder, referent, none, 1})
			}
			arcs = append(arcs, arc{process.Soft, holder, referent, none, 2}, arc{process.Ephemeron, holder, none, referent, 1})
			for extra := range objects {
				for _, s := range []process.Strength{process.Ephemeron, process.Final, process.Phantom} {
					arcs = append(arcs, arc{s, holder, referent, extra, 1})
				}
			}
		}
	}
	return arcs
}

// eachSubset calls f with chosen and each subset of up to n more arcs.
func eachSubset(chosen, arcs []arc, n int, f func([]arc)) {
	f(chosen)
	for i := 0; n > 0 && i < len(arcs); i++ {
		eachSubset(append(chosen, arcs[i]), arcs[i+1:], n-1, f)
	}
}

func TestAllTinyGraphsMatchTheModel(t *testing.T) {
	sizes := []struct {
		objects, arcs int
		nursery       bool
	}{{3, 2, true}, {3, 3, false}, {4, 2, false}}
	if testing.Short() {
		sizes = sizes[:1]
	}
	s := newSubject()
	for _, size := range sizes {
		eachSubset(nil, allArcs(size.objects), size.arcs, func(arcs []arc) {
			s.check(t, graph{objects: size.objects, arcs: arcs, moving: true, nursery: size.nursery})
		})
	}
}

func TestRandomGraphsMatchTheModel(t *testing.T) {
	graphs := 30_000
	if testing.Short() {
		graphs = 2000
	}
	s, r := newSubject(), rand.New(rand.NewPCG(1, 0))
	for range graphs {
		g := graph{objects: 4 + r.IntN(12), moving: r.IntN(4) > 0, nursery: r.IntN(4) == 0}
		// Edges lead mostly to the next object, which makes for long chains.
		for range r.IntN(4 * g.objects) {
			n := r.IntN(g.objects - 1)
			a := arc{process.Strength(r.IntN(int(strong) + 1)), n, n + 1, none, r.Uint64N(8)}
			switch other := r.IntN(g.objects); r.IntN(5) {
			case 0:
				a.referent = other
			case 1:
				a.strength, a.holder, a.referent, a.extra = process.Ephemeron, other/2, n, n+1
			case 2:
				a.strength, a.referent, a.extra = process.Phantom+process.Strength(r.IntN(2)), other, n+1
			}
			g.arcs = append(g.arcs, a)
		}
		s.check(t, g)
	}
}

func TestWorkIsLinearInTheLengthOfAChain(t *testing.T) {
	for name, link := range map[string]func(n int) arc{
		"keys":    func(n int) arc { return arc{process.Ephemeron, 0, n, n + 1, 0} },
		"holders": func(n int) arc { return arc{process.Ephemeron, n, 0, n + 1, 0} },
		"both":    func(n int) arc { return arc{process.Ephemeron, n, n / 2, n + 1, 0} },
		"soft":    func(n int) arc { return arc{process.Soft, n, n + 1, none, 0} },
		"final":   func(n int) arc { return arc{process.Final, n, n + 1, none, 0} },
	} {
		for _, n := range []int{500, 5000} {
			for _, order := range []func(int) int{
				func(i int) int { return i },
				func(i int) int { return n - 1 - i },
				func(i int) int { return i * 7919 % n },
			} {
				s, g := newSubject(), graph{objects: n + 1, moving: true, nursery: true}
				for i := range n {
					g.arcs = append(g.arcs, link(order(i)))
				}
				require.NotContains(t, s.collect(g).alive, false, name)
				assert.Less(t, s.fake.work, 32*n, "%s, %d links", name, n)
			}
		}
	}
}

func TestLargeListsAreSplitIntoShards(t *testing.T) {
	const n = 2000
	for _, strength := range []process.Strength{process.Soft, process.Weak, process.Phantom} {
		s, g := newSubject(), graph{objects: 2*n + 1, moving: true}
		for i := 1; i <= n; i++ {
			g.arcs = append(g.arcs, arc{strong, 0, i, none, 0}, arc{strength, i, n + i, none, uint64(i)})
		}
		s.silent = true
		s.collect(g)
		assert.Greater(t, s.fake.shards, 4)
		want := n
		if strength == process.Soft {
			want /= 2
		}
		require.Len(t, s.fake.tallies, 1)
		assert.Equal(t, [2]int{n, want}, [2]int{s.fake.tallies[0].Seen, s.fake.tallies[0].Cleared})
		assert.Equal(t, want, s.Cleared(strength))
	}
}

func TestTheDefaultPolicyGivesUpMoreAsTheHeapFills(t *testing.T) {
	for used, want := range map[int]float64{0: 0, 75: 0, 80: 0.1, 100: 0.5, 200: 1} {
		assert.InDelta(t, want, process.DefaultSoftPolicy(used, 100), 1e-9)
	}
	assert.Zero(t, process.DefaultSoftPolicy(1<<40, 0))
}

func TestAnIncompleteSpecIsRefused(t *testing.T) {
	f := field(func(object.Ref, int) *object.Ref { return nil })
	for want, spec := range map[string]process.Spec{
		"strength final":    {Strength: process.Final, Referent: f},
		"needs a Referent":  {Strength: process.Weak},
		"needs a LastUse":   {Strength: process.Soft, Referent: f},
		"has a Value if":    {Strength: process.Ephemeron, Referent: f},
		"is for ephemerons": {Strength: process.Weak, Referent: f, Value: f},
	} {
		_, err := process.New(process.Config{}).Define(spec)
		assert.ErrorContains(t, err, want)
	}
}

type exhaustedMemory struct{ goMemory }

func (exhaustedMemory) Reserve(int) bool { return false }

func TestPastTheLimitOnlyManyTouchesMakeANurseryLookAtEveryPlace(t *testing.T) {
	const holder, young, places = 0, 1, 1 << 18
	for touched, seen := range map[int]int{100: 100, places / 64: places} {
		referents := make([]object.Ref, places)
		p := process.New(process.Config{Memory: exhaustedMemory{}})
		k, err := p.Define(process.Spec{
			Strength: process.Weak,
			Referent: field(func(_ object.Ref, i int) *object.Ref { return &referents[i] }),
			Len:      func(object.Ref) int { return places },
		})
		require.NoError(t, err)
		k.Register(0, address(holder))
		f := &fake{children: make([][]int, 2)}
		f.start(holder)
		p.Process(f)

		for i := range touched {
			referents[64*i] = address(young)
			k.Touch(0, address(holder), 64*i)
		}
		f = &fake{children: f.children, nursery: true, old: young}
		f.start()
		p.Process(f)
		require.Len(t, f.tallies, 1)
		assert.Equal(t, [2]int{seen, touched}, [2]int{f.tallies[0].Seen, f.tallies[0].Cleared})
	}
}
