package gccore_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/taskapi"
)

// Each job does n steps, and returns how many things its callbacks were asked for.
func TestWorkOnRootsAndCallbacksGrowsWithTheJob(t *testing.T) {
	for name, job := range map[string]func(f *fixture, n int) int{
		"deep stack": func(f *fixture, n int) (work int) {
			var stack []gccore.Word
			must(f.heap.AddRoots(gccore.Roots{Stack: func() []gccore.Word { work += len(stack); return stack }}))
			for range n {
				o := f.newNode(0)
				stack = append(stack, gccore.Word(o))
			}
			for ; len(stack) > 0; stack = stack[:len(stack)-1] {
				o := f.newNode(0)
				f.Store(stack[len(stack)-1].Ref(), 0, o)
			}
			return work / 3
		},
		"many stacks": func(f *fixture, n int) (work int) {
			for range n / 10 {
				must(f.heap.AddRoots(gccore.Roots{Stack: func() []gccore.Word { work++; return nil }}))
				f.churn(320)
			}
			return work
		},
		"growing host value": func(f *fixture, n int) (work int) {
			var children []gccore.Ref
			host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{Scan: func(_ int, visit func(gccore.Ref) gccore.Ref) {
				for i := range children {
					children[i] = visit(children[i])
				}
				work += len(children)
			}}))
			holder := f.Root(must(host.Wrap(f.Mutator, 0, 0)))
			for range n {
				f.newNode(0)
				children = append(children, holder.Get())
				f.Touch(holder.Get())
			}
			return work
		},
	} {
		for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.Immix} {
			n := size(2_000_000, 200_000)
			assert.Less(t, job(newFixture(t, gccore.Options{Plan: plan}), n), 5*n, "%s, %v", name, plan)
		}
	}
}

func TestManyMutatorsThatEachAllocateCauseFewCollections(t *testing.T) {
	var collections []int
	for _, n := range []int{500, 5000} {
		f := newFixture(t, gccore.Options{})
		var nest func(f *fixture, left int)
		nest = func(f *fixture, left int) {
			if f.newNode(0); left > 0 {
				f.Blocking(func() {
					other := f.sibling("")
					defer other.Close()
					nest(other, left-1)
				})
			}
		}
		nest(f, n)
		collections = append(collections, f.heap.Stats().Collections)
	}
	assert.Less(t, collections[1], 10*collections[0], "each collection looks at every mutator")
}

func TestATinyHeapWrapsManyValuesBetweenCollections(t *testing.T) {
	eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
		host, text := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{})), f.define(gccore.LayoutSpec{})
		for i := range 20_000 {
			must(f.AllocString(text, "a name"))
			must(host.Wrap(f.Mutator, i, 16))
		}
		assert.Less(t, f.heap.Stats().Collections, 200)
	})
}

// churnTable replaces the small trees in a table of so many bytes, and makes others that die
// at once, until done.
func (f *fixture) churnTable(bytes int, done func() bool) {
	const depth = 4
	n := bytes / (32 * (2<<depth - 1))
	table := f.Root(must(f.AllocSized(f.node, n, 0)))
	for i := 0; i < n || !done(); i++ {
		tree := f.newTree(f.node, depth)
		f.Store(table.Get(), i*7919%n, tree)
		f.churn(2000)
	}
	for i := range n {
		require.Equal(f.t, 2<<depth-1, treeSize(table.Get().Get(i)))
	}
}

func TestALargeHeapIsNeverCollectedInOnePause(t *testing.T) {
	const live = 24 << 20
	if testing.Short() {
		t.Skip("needs a large heap")
	}
	for _, limit := range []int{0, 3 * live, live * 5 / 4} {
		for _, threads := range []int{1, 2} {
			t.Run(fmt.Sprintf("limit=%d,threads=%d", limit>>20, threads), func(t *testing.T) {
				cycles := 0
				f := newFixture(t, gccore.Options{Limit: limit, Tasks: taskapi.NewGoroutines(threads), OnCollect: func(c gccore.CollectionStats) {
					if c.Concurrent {
						cycles++
					} else {
						assert.LessOrEqual(t, c.Survived, 13<<20, "%+v", c)
					}
					if limit > 0 {
						assert.LessOrEqual(t, c.Committed, limit)
					}
				}})
				f.churnTable(live, func() bool { return cycles >= 8 })
				assert.Less(t, f.heap.Stats().Committed, 4*live)
			})
		}
	}
}

func TestASerialHeapCollectsAtTheSamePointsInEveryRun(t *testing.T) {
	var runs [2][]gccore.CollectionStats
	for i := range runs {
		cycles := 0
		f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}, OnCollect: func(c gccore.CollectionStats) {
			if c.Pause, c.Committed, c.Used = 0, 0, 0; c.Concurrent {
				cycles++
			}
			runs[i] = append(runs[i], c)
		}})
		f.churnTable(6<<20, func() bool { return cycles >= size(3, 1) })
	}
	assert.Equal(t, runs[0], runs[1])
}

// Systems tend to map each region below the last. If addresses gave the order, runs would differ.
func TestChunksAreVisitedInTheOrderThatTheHeapGotThem(t *testing.T) {
	const nodes = 16 << 20 / 32
	f := newFixture(t, gccore.Options{Plan: gccore.NoGC})
	list := f.Root(gccore.Nil)
	for n := range nodes {
		check(f.push(list, n))
	}
	clone := newFixture(t, gccore.Options{Plan: gccore.NoGC})
	clone.Root(must(clone.Restore(must(f.Capture(list.Get()))))[0])
	for name, f := range map[string]*fixture{"original": f, "clone": clone} {
		inOrder := 0
		check(f.Walk(func(o gccore.Ref) {
			if *number(o) == inOrder {
				inOrder++
			}
		}))
		assert.Equal(t, nodes, inOrder, name)
	}
}

func TestSurvivorsThatDieSoonAfterAreSeldomPromoted(t *testing.T) {
	survived := map[bool]int{}
	f := newFixture(t, gccore.Options{OnCollect: func(c gccore.CollectionStats) {
		if c.Kind == gccore.Nursery {
			survived[c.Aged] += c.Survived
		}
	}})
	f.newList(2 << 20 / 32)
	require.NoError(t, f.Collect())
	for range 2 {
		clear(survived)
		for range 2000 {
			scope := f.Scope()
			f.newList(2000)
			scope.Close()
		}
	}
	assert.Greater(t, survived[true], 4*survived[false])
}

// Each node that leaves the queue keeps its link, so one dead old node leads to all the young.
func TestAQueueIsNotCopiedWhole(t *testing.T) {
	const nodes = 4_000_000
	traced := 0
	f := newFixture(t, gccore.Options{OnCollect: func(c gccore.CollectionStats) { traced += c.Survived }})
	head := f.Root(f.newNode(0))
	tail := f.Root(head.Get())
	for i := range size(nodes, nodes/2) {
		o := f.newNode(i)
		f.Store(tail.Get(), 0, o)
		if tail.Set(o); i >= 10_000 {
			head.Set(head.Get().Get(0))
		}
	}
	assert.Less(t, traced, 32*nodes/3)
}

func TestMarkingKeepsUpWithLargeAllocations(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a large heap")
	}
	const list = 32 << 20
	for _, c := range []struct{ slots, bytes int }{{1 << 13, 0}, {1 << 20, 0}, {0, 24 << 20}} {
		f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}})
		f.newList(list / 32)
		ring, size := f.Root(must(f.AllocSized(f.node, 2, 0))), 8*c.slots+c.bytes
		for i := range 2 << 30 / size {
			o := must(f.AllocSized(f.node, c.slots, c.bytes))
			f.Store(ring.Get(), i%2, o)
			require.Less(t, f.heap.Stats().Committed, 6*(list+2*size), c)
		}
	}
}

func TestOldGarbageIsCollectedBesideRootsThatCameLate(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	check(f.Collect())
	stack := make([]gccore.Word, 20_000)
	must(f.heap.AddRoots(gccore.Roots{Stack: func() []gccore.Word { return stack }}))
	for i := range size(2_000_000, 200_000) {
		f.churn(9 * 32)
		o := f.newNode(i)
		stack[i%len(stack)] = gccore.Word(o)
	}
	assert.Less(t, f.heap.Stats().Committed, 24<<20)
}

func TestAskingForNurseryCollectionsDoesNotKeepOldGarbage(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	kept := f.Root(gccore.Nil)
	for range size(20_000, 8000) {
		kept.Set(must(f.AllocSized(f.node, 0, 3000)))
		check(f.CollectNursery())
	}
	assert.Less(t, f.heap.Stats().Last.Used, 12<<20)
}

// Strings of many sizes, each with a small entry, are replaced at random.
func TestACacheOfThreeQuartersOfTheLimitNeedsNoWholePause(t *testing.T) {
	const limit = 64 << 20
	whole := 0
	f := newFixture(t, gccore.Options{Limit: limit, Tasks: taskapi.Serial{}, OnCollect: func(c gccore.CollectionStats) {
		if c.Kind != gccore.Nursery && !c.Concurrent && c.Used > limit/2 {
			whole++
		}
	}})
	const entries = limit * 3 / 4 / (8 + 32 + 8 + 184)
	text, r := f.define(gccore.LayoutSpec{}), rand.New(rand.NewPCG(1, 1))
	cache, body := f.Root(must(f.AllocSized(f.node, entries, 0))), f.Root(gccore.Nil)
	for i := range size(8, 2) * entries {
		for range 3 {
			body.Set(must(f.AllocSized(text, 0, 32+r.IntN(300))))
		}
		entry := f.newNode(i)
		if entry.Init(0, body.Get()); i >= entries {
			i = r.IntN(entries)
		}
		f.Store(cache.Get(), i, entry)
	}
	assert.Zero(t, whole)
}

func TestSmallObjectsThatDieAtRandomLeaveRoomThatIsUsed(t *testing.T) {
	const n = 1 << 20
	f, r := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}}), rand.New(rand.NewPCG(1, 1))
	all, most := f.Root(must(f.AllocSized(f.node, n, 0))), 0
	for i := range size(12, 2) * n {
		o := f.newNode(i)
		if f.Store(all.Get(), r.IntN(n), o); i%4096 == 0 {
			most = max(most, f.heap.Stats().Committed)
		}
	}
	assert.Less(t, most, 3*n*(8+32))
}

func TestANurseryThatSurvivesWholeIsNotCopiedWhole(t *testing.T) {
	f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}})
	gccore.PoolOf(f.heap).Allow(32<<20, 1, 64<<20)
	list := f.newList(16 << 20 / 32)
	require.NoError(t, f.CollectNursery())
	s := f.heap.Stats()
	assert.Equal(t, [3]int{1, 16 << 20, 16 << 20 / 32}, [3]int{s.Collections, s.Last.Survived, listLength(list.Get())})
	assert.Less(t, s.Committed, 24<<20)
}

func TestATinyHeapStaysTinyThroughItsCollections(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	f.newList(10 << 10 / 32)
	for range 3 {
		f.churn(4 << 20)
		assert.LessOrEqual(t, f.heap.Stats().Committed, 192<<10)
		require.NoError(t, f.Collect())
	}
}

func TestSteadyGarbageReusesItsMemory(t *testing.T) {
	const rounds = 200
	for _, size := range []int{1000, 100_000, 1 << 20, 3 << 20} {
		for _, kept := range []int{0, 20 << 10} {
			t.Run(fmt.Sprintf("size=%d,kept=%d", size, kept), func(t *testing.T) {
				eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
					f.newList(kept / 32)
					committed, regained := 0, 0
					for round := range rounds {
						for range max(1, 64<<10/size) {
							must(f.AllocSized(f.node, 0, size))
						}
						stats := f.heap.Stats()
						if committed = min(committed, stats.Last.Committed); round >= rounds/2 {
							regained += stats.Committed - committed
						}
						committed = stats.Committed
					}
					assert.LessOrEqual(t, regained, size)
				})
			})
		}
	}
}

// The longer buffers fit none of the free blocks that the shorter ones leave.
func TestBuffersOfMixedSizesReuseTheirMemory(t *testing.T) {
	f, r := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}}), rand.New(rand.NewPCG(1, 1))
	const entries, rounds = 2000, 100_000
	table, allocated, committed, regained := f.Root(must(f.AllocSized(f.node, entries, 0))), 0, 0, 0
	for round := range rounds {
		size := r.IntN(400)
		if kind := r.IntN(1000); kind < 3 {
			size = r.IntN(2 << 20)
		} else if kind < 200 {
			size = r.IntN(64 << 10)
		}
		buffer := must(f.AllocSized(f.node, 0, size))
		f.Store(table.Get(), r.IntN(entries), buffer)
		now := f.heap.Stats().Committed
		if round >= rounds/2 {
			allocated, regained = allocated+size, regained+max(0, now-committed)
		}
		committed = now
	}
	assert.Less(t, regained, allocated/32)
}

func TestEachMutatorAllocatesWhereItDidBefore(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	var other *fixture
	f.Blocking(func() { other = f.sibling("other") })
	defer other.Close()
	// These two let one goroutine drive both mutators, since neither allocation collects.
	collect := func() { other.Blocking(func() { check(f.CollectNursery()) }) }
	both := func(first, second *fixture) (gccore.Ref, gccore.Ref) { return first.newNode(1), second.newNode(2) }
	collect()
	mine, theirs := both(f, other)
	for range 3 {
		collect()
		theirsNow, mineNow := both(other, f)
		assert.Equal(t, [2]gccore.Ref{mine, theirs}, [2]gccore.Ref{mineNow, theirsNow})
	}
}

func TestATinyHeapGivesLargeBuffersBack(t *testing.T) {
	for buffers := 1; buffers <= 3; buffers++ {
		f := newFixture(t, gccore.Options{})
		for range buffers {
			must(f.AllocSized(f.node, 0, 30<<20))
		}
		if f.churn(256 << 10); buffers > 1 {
			require.NoError(t, f.Collect())
		}
		assert.LessOrEqual(t, f.heap.Stats().Committed, 256<<10, "after %d", buffers)
	}
}
