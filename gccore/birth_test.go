package gccore_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/probe"
	"example.com/weft.git/gccore/internal/raw"
)

// Objects are born young or old, in fresh blocks or in holes, of which only some are zeroed ahead.
// They are full of ones, so a reader of stale bytes finds no valid header.
func TestObjectsAreBornZeroWhateverTheCollectorIsDoing(t *testing.T) {
	const kept, steps = 6000, 40_000
	ones := bytes.Repeat([]byte{0xff}, 1024)
	for seed := range uint64(size(16, 4)) {
		f, r := newFixture(t, gccore.Options{}), rand.New(rand.NewPCG(seed, 0))
		layouts := []*gccore.Layout{f.define(gccore.LayoutSpec{}), f.define(gccore.LayoutSpec{Slots: 2}), f.define(gccore.LayoutSpec{Slots: 12})}
		table := f.Root(must(f.AllocSized(layouts[0], kept, 0)))
		for range steps {
			l, n := layouts[r.IntN(len(layouts))], r.IntN(1<<r.IntN(10))
			o, given := gccore.Nil, n*r.IntN(2)
			if given > 0 {
				o = must(f.AllocBytes(l, ones[:n]))
			} else {
				o = must(f.AllocSized(l, r.IntN(2)*r.IntN(30), n))
			}
			body := raw.Slice[byte](raw.Addr(o).Slot(0), o.Size()-raw.WordSize)
			require.Equal(t, len(body)-given, bytes.Count(body, []byte{0}), "seed %d", seed)
			copy(o.Bytes(), ones)
			f.Store(table.Get(), r.IntN(kept), o)
			if r.IntN(300) > 0 {
				continue
			}

			order := pacer.Order{Mark: r.IntN(6) == 0, Step: 1 + r.IntN(1<<r.IntN(22))}
			if r.IntN(2) == 0 {
				check(probe.Pretenure(f.Mutator, order))
				gccore.PoolOf(f.heap).Allow(1<<20, 1, 8<<20)
			} else {
				order.Age = r.IntN(2) == 0
				check(probe.Collect(f.Mutator, order))
			}
			for i := range kept {
				o := table.Get().Get(i)
				if o != gccore.Nil && (o.Young() && block.AllOld(raw.Addr(o)) || !bytes.HasPrefix(ones, o.Bytes())) {
					t.Fatalf("seed %d: object %d has changed, or is young in a block of old objects", seed, i)
				}
			}
		}
	}
}

// Objects that are born old go into holes, of which only some are zeroed ahead.
func TestObjectsThatAreBornOldAreZero(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	text, record := f.define(gccore.LayoutSpec{}), f.define(gccore.LayoutSpec{Slots: 3})
	ones := bytes.Repeat([]byte{0xff}, 300)
	words := func(o gccore.Ref) []byte { return raw.Slice[byte](raw.Addr(o).Slot(0), o.Size()-raw.WordSize) }
	for round := range 5 {
		check(f.Collect())
		check(probe.Pretenure(f.Mutator, pacer.Order{}))
		gccore.PoolOf(f.heap).Allow(4<<20, 1, 8<<20)
		for n := 50 * round; n < len(ones); n++ {
			for _, l := range []*gccore.Layout{text, record} {
				o := must(f.AllocBytes(l, ones[:n]))
				require.Equal(t, len(words(o))-n, bytes.Count(words(o), []byte{0}), "%d bytes", n)
				o = must(f.AllocSized(l, o.Len(), n))
				require.Equal(t, len(words(o)), bytes.Count(words(o), []byte{0}), "%d bytes", n)
				copy(o.Bytes(), ones)
			}
		}
	}
}

// No store to the heap's own objects needs the barrier then, but one to another heap's must not pass.
func TestAnotherHeapsObjectIsRefusedWhileObjectsAreBornOld(t *testing.T) {
	f, other := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	foreign := other.Root(must(other.Alloc(other.node)))
	check(other.Collect())
	check(probe.Pretenure(f.Mutator, pacer.Order{}))
	gccore.PoolOf(f.heap).Allow(1<<20, 1, 8<<20)
	own := must(f.Alloc(f.node))
	require.False(t, own.Young())
	f.Store(own, 0, own)
	require.Panics(t, func() { f.Store(foreign.Get(), 0, own) })
	require.Equal(t, gccore.Nil, foreign.Get().Get(0))
}
