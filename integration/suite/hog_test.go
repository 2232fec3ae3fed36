package suite

import (
	"errors"
	"io"
	"math/rand/v2"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/refproc"
)

// A hog stands for a guest program that takes all the memory it can, in one way, from a
// heap with default settings.
type hog struct {
	*gccore.Mutator
	*refproc.Processor
	heap       *gccore.Heap
	limit      int
	node, atom *gccore.Layout
	list       gccore.Local // of nodes, linked by slot 0
	random     *rand.Rand
}

func newHog(limit int) *hog {
	heap := must.Get(gccore.New(gccore.Options{Limit: limit}))
	g := &hog{heap: heap, limit: limit, random: rand.New(rand.NewPCG(1, 1))}
	g.node, g.atom = must.Get(heap.Define(gccore.LayoutSpec{Slots: 2})), must.Get(heap.Define(gccore.LayoutSpec{}))
	g.Processor, g.Mutator = must.Get(refproc.New(heap, refproc.Options{})), must.Get(heap.NewMutator("hog"))
	g.list = g.Root(gccore.Nil)
	return g
}

// exhaust repeats step until it panics because the heap is full.
func (g *hog) exhaust(step func()) {
	defer g.Scope().Close()
	if err := catch(func() {
		for {
			step()
		}
	}); !errors.Is(err, gccore.ErrOutOfMemory) {
		panic(err)
	}
}

// keep puts an object in a new node of the list. It may collect.
func (g *hog) keep(o gccore.Ref) {
	defer g.Scope().Close()
	root, n := g.Root(o), must.Get(g.Alloc(g.node))
	n.Init(0, g.list.Get())
	n.Init(1, root.Get())
	g.list.Set(n)
}

func (g *hog) fill() { g.exhaust(func() { g.keep(gccore.Nil) }) }

// dropAndRefill frees the list and fills the heap with plain nodes. Any side table that
// kept its memory then takes the process past the limit.
func (g *hog) dropAndRefill() {
	g.list.Set(gccore.Nil)
	g.fill()
}

// thin unlinks all but every nth node.
func (g *hog) thin(n int) {
	for o := g.list.Get(); o != gccore.Nil; o = o.Get(0) {
		next := o
		for i := 0; i < n && next != gccore.Nil; i++ {
			next = next.Get(0)
		}
		g.Store(o, 0, next)
	}
}

// buffer returns an object whose pages are all in use. It may collect.
func (g *hog) buffer(bytes int) gccore.Ref {
	o := must.Get(g.AllocSized(g.atom, 0, bytes))
	touch(o.Bytes())
	return o
}

func touch(b []byte) []byte {
	for i := 0; i < len(b); i += 1024 {
		b[i] = 1
	}
	return b
}

const valueSize = 16 << 10

// values returns a function that wraps a new host value. That may collect.
func (g *hog) values(onDeath func([]byte)) func() gccore.Ref {
	host := must.Get(gccore.DefineHost(g.heap, gccore.HostSpec[[]byte]{OnDeath: onDeath}))
	return func() gccore.Ref { return must.Get(host.Wrap(g.Mutator, touch(make([]byte, valueSize)), valueSize)) }
}

func (g *hog) queue() gccore.Local { return g.Root(must.Get(g.NewQueue(g.Mutator, refproc.InOrder))) }

// chain fills the heap with weak-key entries, in which each key's value is the key before
// it. A collection can then find them only one at a time.
func (g *hog) chain(link func(key, value gccore.Word)) {
	key := g.Root(must.Get(g.Alloc(g.atom)))
	g.exhaust(func() {
		next := must.Get(g.Alloc(g.atom))
		last := key.Get()
		key.Set(next)
		link(gccore.Word(next), gccore.Word(last))
	})
	must.Do(g.Collect())
}

// wide fills an array of half the limit with objects that have children.
func (g *hog) wide(l *gccore.Layout) {
	n := g.limit / 2 / 8
	array, i := g.Root(must.Get(g.AllocSized(l, n, 0))), 0
	g.exhaust(func() {
		o := must.Get(g.Alloc(g.node))
		g.Store(array.Get(), i%n, o)
		i++
	})
	must.Do(g.Collect())
}

// hogs has one way to fill a heap for each structure that could grow outside the limit.
var hogs = map[string]func(*hog){
	"list": (*hog).fill,
	"walk": func(g *hog) {
		g.fill()
		must.Do(g.Walk(func(gccore.Ref) {}))
		must.Do(g.WriteProfile(io.Discard))
	},
	"strong-table": func(g *hog) {
		table := g.Root(must.Get(g.NewTable(g.Mutator)))
		g.exhaust(func() {
			key := gccore.Word(must.Get(g.Alloc(g.atom)))
			must.Do(g.Put(g.Mutator, table.Get(), key, key))
		})
	},
	"vector": func(g *hog) {
		vectors := must.Get(container.NewVectors(g.heap, gccore.Encoding{}))
		g.exhaust(func() {
			g.keep(must.Get(vectors.New(g.Mutator)))
			for range g.random.IntN(g.limit / 32) {
				must.Do(vectors.Push(g.Mutator, g.list.Get().Get(1), 0))
			}
		})
	},
	"builder": func(g *hog) {
		strings := must.Get(container.NewStrings(g.heap))
		builder := g.Root(must.Get(strings.NewBuilder(g.Mutator)))
		g.exhaust(func() {
			for range g.random.IntN(g.limit / 64) {
				must.Do(strings.Write(g.Mutator, builder.Get(), "weft"))
			}
			g.keep(must.Get(strings.Build(g.Mutator, builder.Get())))
		})
	},
	// Each node leaves a child on the mark stack.
	"comb": func(g *hog) { g.exhaust(func() { g.keep(must.Get(g.Alloc(g.node))) }) },
	// Every old node enters the remembered set.
	"stores": func(g *hog) {
		g.fill()
		for range 1 << 12 {
			g.list.Set(g.list.Get().Get(0))
		}
		must.Do(g.Collect())
		young := must.Get(g.Alloc(g.atom))
		for o := g.list.Get(); o != gccore.Nil; o = o.Get(0) {
			g.Store(o, 1, young)
			g.Touch(o)
		}
		must.Do(g.CollectNursery())
	},
	"array":         func(g *hog) { g.wide(g.node) },
	"wide-callback": func(g *hog) { g.wide(must.Get(g.heap.Define(gccore.LayoutSpec{Scan: scanEverySlot}))) },
	// Each size leaves holes that are too small for the next.
	"compaction": func(g *hog) {
		for _, bytes := range []int{100, 5000, 70_000, g.limit / 20} {
			g.exhaust(func() { g.keep(g.buffer(bytes)) })
			g.thin(2)
		}
		g.fill()
	},
	// An object that has been hashed must keep its hash when it moves.
	"hashes": func(g *hog) {
		for range 3 {
			g.exhaust(func() {
				o := must.Get(g.Alloc(g.atom))
				gccore.Hash(o)
				g.keep(o)
			})
			g.thin(2)
		}
	},
	"buffers": func(g *hog) {
		ring := g.Root(must.Get(g.AllocSized(g.node, 4, 0)))
		for i := range 300 {
			o := g.buffer(g.random.IntN(g.limit / 6))
			g.Store(ring.Get(), i%4, o)
		}
		g.fill()
	},

	"scopes": func(g *hog) {
		g.exhaust(func() {
			for range 100 {
				g.RootWord(gccore.Encoding{Mask: 1}, gccore.Word(g.Root(gccore.Nil).Get()))
			}
			must.Get(g.Alloc(g.atom))
		})
		g.fill()
	},
	"globals": func(g *hog) {
		g.exhaust(func() { must.Get(g.NewGlobal(gccore.Nil)) })
		must.Do(g.Collect())
	},
	"released-globals": func(g *hog) {
		g.exhaust(func() { g.keep(g.buffer(g.limit / 16)) })
		g.list.Set(g.list.Get().Get(0))
		for range 500_000 {
			must.Get(g.NewGlobal(gccore.Nil)).Release()
		}
	},
	"pins":      func(g *hog) { g.exhaust(func() { must.Do(g.Pin(must.Get(g.Alloc(g.atom)))) }) },
	"immortals": func(g *hog) { g.exhaust(func() { must.Get(g.AllocImmortal(g.atom, 0, 0)) }) },
	// Each object pins its child.
	"pinners": func(g *hog) {
		l := must.Get(g.heap.Define(gccore.LayoutSpec{Slots: 1, Pinning: true, Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) { visit(o.Get(0)) }}))
		g.exhaust(func() {
			o := must.Get(g.Alloc(l))
			o.Init(0, g.list.Get())
			g.list.Set(o)
		})
		g.dropAndRefill()
	},
	"hosts": func(g *hog) {
		host := must.Get(gccore.DefineHost(g.heap, gccore.HostSpec[int]{}))
		g.exhaust(func() { g.keep(must.Get(host.Wrap(g.Mutator, 1, 0))) })
		g.dropAndRefill()
	},
	"host-chain": func(g *hog) {
		host := must.Get(gccore.DefineHost(g.heap, gccore.HostSpec[*gccore.Ref]{
			Scan: func(next *gccore.Ref, visit func(gccore.Ref) gccore.Ref) { *next = visit(*next) },
		}))
		g.exhaust(func() { g.list.Set(must.Get(host.Wrap(g.Mutator, new(g.list.Get()), 8))) })
		g.dropAndRefill()
	},
	"host-values": func(g *hog) {
		wrap := g.values(nil)
		for range 3 {
			g.exhaust(func() { g.keep(wrap()) })
			g.thin(2)
		}
		g.dropAndRefill()
	},
	"host-churn": func(g *hog) {
		wrap := g.values(nil)
		for range 4 * g.limit / valueSize { // Go collects many of these by itself
			wrap()
		}
		g.exhaust(func() { g.keep(wrap()) })
		g.dropAndRefill()
	},
	"host-refused": func(g *hog) {
		wrap := g.values(nil)
		for range 1 + g.limit/valueSize {
			g.exhaust(func() { g.keep(wrap()) })
		}
	},
	"many-deaths": func(g *hog) {
		host := must.Get(gccore.DefineHost(g.heap, gccore.HostSpec[[16]int]{OnDeath: func([16]int) {}}))
		fill := func() { g.exhaust(func() { g.keep(must.Get(host.Wrap(g.Mutator, [16]int{}, 0))) }) }
		fill()
		g.list.Set(gccore.Nil)
		fill()
		g.Mutator.Close()
		g.heap.Close()
	},
	"on-death": func(g *hog) {
		wrap, source := g.values(func([]byte) {}), g.Root(g.buffer(g.limit/8*3))
		g.exhaust(func() { g.keep(wrap()) })
		g.list.Set(gccore.Nil)
		must.Get(g.AllocBytes(g.atom, source.Get().Bytes()))
	},

	"weak": func(g *hog) {
		g.exhaust(func() { g.keep(must.Get(g.NewReference(g.Mutator, refproc.Weak, gccore.Word(g.list.Get())))) })
		g.dropAndRefill()
	},
	"soft-cache": func(g *hog) {
		const entries = 5000
		cache := g.Root(must.Get(g.AllocSized(g.atom, entries, 0)))
		for range 20_000 {
			value := g.buffer(2<<10 + g.random.IntN(50<<10))
			soft := must.Get(g.NewReference(g.Mutator, refproc.Soft, gccore.Word(value)))
			g.Store(cache.Get(), g.random.IntN(entries), soft)
		}
	},
	"soft-chain": func(g *hog) {
		for range g.limit / 16 {
			g.list.Set(must.Get(g.NewReference(g.Mutator, refproc.Soft, gccore.Word(g.list.Get()))))
		}
	},
	"ephemeron-chain": func(g *hog) {
		g.chain(func(key, value gccore.Word) { g.keep(must.Get(g.NewEphemeron(g.Mutator, key, value))) })
	},
	"table-chain": func(g *hog) {
		table := g.Root(must.Get(g.NewWeakKeyTable(g.Mutator)))
		g.chain(func(key, value gccore.Word) { must.Do(g.Put(g.Mutator, table.Get(), key, value)) })
	},
	"small-tables": func(g *hog) {
		g.chain(func(key, value gccore.Word) {
			defer g.Scope().Close()
			k, v := g.Root(key.Ref()), g.Root(value.Ref())
			g.keep(must.Get(g.NewWeakKeyTable(g.Mutator)))
			must.Do(g.Put(g.Mutator, g.list.Get().Get(1), gccore.Word(k.Get()), gccore.Word(v.Get())))
		})
	},
	"finalizers": func(g *hog) {
		queue, o := g.queue(), g.Root(must.Get(g.Alloc(g.atom)))
		g.exhaust(func() { must.Get(g.AddFinalizer(g.Mutator, gccore.Word(o.Get()), queue.Get(), 0)) })
		o.Set(gccore.Nil)
		must.Do(g.Collect())
		queue.Set(gccore.Nil)
		g.fill()
	},
	"notices": func(g *hog) {
		queue, o := g.queue(), g.Root(must.Get(g.Alloc(g.atom)))
		g.exhaust(func() {
			g.keep(must.Get(g.NewQueuedReference(g.Mutator, refproc.Weak, gccore.Word(o.Get()), queue.Get(), 0)))
		})
		o.Set(gccore.Nil)
		before := g.heap.Stats().Charged
		must.Do(g.Collect())
		expect(g.heap.Stats().Charged <= before+64<<10, "queueing the notices took memory that had not been charged")
	},
	"queues": func(g *hog) {
		last := g.queue()
		g.keep(last.Get())
		g.exhaust(func() {
			defer g.Scope().Close()
			next := g.queue()
			must.Get(g.AddFinalizer(g.Mutator, gccore.Word(next.Get()), last.Get(), 0))
			last.Set(next.Get())
		})
		last.Set(gccore.Nil)
		g.dropAndRefill()
	},
}
