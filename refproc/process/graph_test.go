package process_test

import (
	"fmt"
	"slices"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc/internal/model"
	"example.com/weft.git/refproc/process"
)

// strong stands for an ordinary edge.
const strong = process.Ephemeron + 1

// An arc is an edge of any strength. Its extra object is the value of an ephemeron,
// or of a finalizer or cleanup, whose holder is its queue. Each object but the
// holder may be none.
type arc struct {
	strength                process.Strength
	holder, referent, extra int
	stamp                   uint64
}

const none = -1

// registered reports whether the arc is a finalizer or a cleanup.
func (a arc) registered() bool {
	return a.strength == process.Final || a.strength == process.Phantom && a.extra != none
}

// A graph has object 0 as its root.
type graph struct {
	objects int
	arcs    []arc
	// In a nursery collection only the root is old.
	moving, nursery bool
}

// children returns the strong edges, with or without those to finalizers' values.
func (g graph) children(values bool) [][]int {
	children := make([][]int, g.objects)
	for _, a := range g.arcs {
		if a.strength == strong {
			children[a.holder] = append(children[a.holder], a.referent)
		} else if values && a.registered() && a.extra != none {
			children[a.holder] = append(children[a.holder], a.extra)
		}
	}
	return children
}

// An outcome is what a collection does to a graph.
type outcome struct {
	alive []bool
	arcs  []fate
}

// A fate is that of an arc. It is zero if the holder died, or if it is a finalizer
// that did not fire.
type fate struct{ referent, value, enqueued int }

func (o outcome) equal(p outcome) bool {
	return slices.Equal(o.alive, p.alive) && slices.Equal(o.arcs, p.arcs)
}

// A subject is a processor that collects graphs on a fake. Its policy gives up
// half of the soft referents.
type subject struct {
	*process.Processor
	kinds  map[process.Strength]*kind
	silent bool // its kinds have no Enqueue

	fake   *fake
	graph  graph
	queues []process.Queue // each object can be one
	words  [][2]object.Ref // the referent and value of each arc
	fates  []fate
}

type kind struct {
	*process.Kind
	places map[int][]int // the arcs of each holder
}

func newSubject() *subject {
	s := &subject{kinds: map[process.Strength]*kind{}}
	s.Processor = process.New(process.Config{
		Memory:     goMemory{},
		Encoding:   object.Encoding{Mask: 1},
		SoftPolicy: func(int, int) float64 { return 0.5 },
		QueueOf:    func(o object.Ref) *process.Queue { return &s.queues[s.fake.read(o)] },
	})
	return s
}

type field func(holder object.Ref, i int) *object.Ref

func (f field) Get(holder object.Ref, i int) object.Ref      { return *f(holder, i) }
func (f field) Set(holder object.Ref, i int, now object.Ref) { *f(holder, i) = now }
func (f field) Clear(holder object.Ref, i int)               { *f(holder, i) = object.Nil }

func (s *subject) kindOf(a arc) *kind {
	if k := s.kinds[a.strength]; k != nil {
		return k
	}
	k := &kind{places: map[int][]int{}}
	places := func(holder object.Ref) []int { return k.places[s.fake.read(holder)] }
	spec := process.Spec{
		Strength: a.strength,
		Referent: field(func(holder object.Ref, i int) *object.Ref { return &s.words[places(holder)[i]][0] }),
		Len:      func(holder object.Ref) int { return len(places(holder)) },
		LastUse:  func(holder object.Ref, i int) uint64 { return s.graph.arcs[places(holder)[i]].stamp },
		Enqueue: func(holder object.Ref, i int) (object.Ref, object.Word) {
			s.fates[places(holder)[i]].enqueued++
			return object.Nil, 0
		},
	}
	if s.silent {
		spec.Enqueue = nil
	}
	if a.strength == process.Ephemeron {
		spec.Value = field(func(holder object.Ref, i int) *object.Ref { return &s.words[places(holder)[i]][1] })
	}
	var err error
	if k.Kind, err = s.Define(spec); err != nil {
		panic(err)
	}
	s.kinds[a.strength] = k
	return k
}

// read panics unless o is Nil or the address of a survivor.
func (s *subject) read(o object.Ref) int {
	if o == object.Nil {
		return none
	}
	if !s.fake.reached[number(o)] {
		panic(fmt.Sprintf("object %d is dead", number(o)))
	}
	return s.fake.read(o)
}

func (s *subject) collect(g graph) outcome {
	s.Reset()
	s.graph, s.words, s.fates = g, make([][2]object.Ref, len(g.arcs)), make([]fate, len(g.arcs))
	s.queues = make([]process.Queue, g.objects)
	s.fake = &fake{children: g.children(false), moving: g.moving, nursery: g.nursery, reached: make([]bool, g.objects)}
	if g.nursery {
		s.fake.old = 1
	}
	for i, a := range g.arcs {
		if a.strength == strong {
			continue
		}
		if a.registered() {
			// The value's tag bits say which arc it is.
			n := process.Notice{Cause: process.Revived, Object: object.Word(address(a.referent)), Value: object.Word(i)<<48 | object.Word(address(a.extra))}
			if a.strength == process.Phantom {
				n.Cause = process.Gone
			}
			s.Queues.Register(address(a.holder), n)
			continue
		}
		k := s.kindOf(a)
		if k.places[a.holder] == nil {
			k.Register(i%2, address(a.holder))
			defer delete(k.places, a.holder)
		}
		if g.nursery && a.holder == 0 {
			k.Touch(0, address(0), len(k.places[0])) // so that it is met twice
		}
		k.places[a.holder] = append(k.places[a.holder], i)
		s.words[i][0] = address(a.referent)
		if a.strength == process.Ephemeron {
			s.words[i][1] = address(a.extra)
		}
	}

	s.Prepare(s.fake)
	s.fake.start(0)
	s.Process(s.fake)
	for i, a := range g.arcs {
		if f := &s.fates[i]; a.strength != strong && !a.registered() && s.fake.reached[a.holder] {
			f.referent, f.value = s.read(s.words[i][0]), s.read(s.words[i][1])
		}
	}
	for q := range s.queues {
		for last := -1; ; {
			n, ok := s.Queues.Take(&s.queues[q])
			if !ok {
				break
			}
			i := int(n.Value >> 48)
			if i <= last || g.arcs[i].holder != q {
				panic("a notice is out of order, or in the wrong queue")
			}
			s.fates[i], last = fate{s.read(n.Object.Ref()), s.read(n.Value.Ref()), 1}, i
		}
	}
	return outcome{s.fake.reached, s.fates}
}

// A node is an object of the model.
type node struct {
	number   int
	children []*node
	reached  bool
}

func (n *node) Reached() bool { return n == nil || n.reached }

func (n *node) Reach() {
	if !n.Reached() {
		n.reached = true
		for _, child := range n.children {
			child.Reach()
		}
	}
}

func numberOf(n *node) int {
	if n == nil {
		return none
	}
	return n.number
}

// predict returns what the model does to g.
func predict(g graph) outcome {
	nodes := make([]node, g.objects)
	at := func(n int) *node {
		if n == none {
			return nil
		}
		return &nodes[n]
	}
	for n, children := range g.children(true) {
		nodes[n].number = n
		for _, child := range children {
			nodes[n].children = append(nodes[n].children, at(child))
		}
	}
	nodes[0].Reach()

	edges := make([]*model.Edge[*node], len(g.arcs))
	// Of the soft referents that are not reached without any soft edge, and of those
	// among them whose holders are.
	var stamps, certain []uint64
	alone := fake{children: g.children(true)}
	for range 1 + len(g.arcs) {
		alone.start(0)
		for _, a := range g.arcs {
			if a.strength == process.Ephemeron && a.extra != none && (a.referent == none || alone.reached[a.referent]) {
				alone.children[a.holder] = append(alone.children[a.holder], a.extra)
			}
		}
		if g.nursery {
			break
		}
	}
	for i, a := range g.arcs {
		edges[i] = &model.Edge[*node]{Strength: a.strength, Holder: at(a.holder)}
		if a.strength != strong {
			edges[i].Referent = at(a.referent)
		}
		if a.strength == process.Ephemeron {
			edges[i].Value = at(a.extra)
		}
		if a.strength == process.Soft && a.referent != none && !alone.reached[a.referent] {
			if stamps = append(stamps, a.stamp); alone.reached[a.holder] {
				certain = append(certain, a.stamp)
			}
		}
	}
	inNewerHalf := func(stamp uint64, of []uint64) bool {
		return of != nil && stamp > slices.Sorted(slices.Values(of))[(len(of)-1)/2]
	}
	retains := func(e *model.Edge[*node]) bool {
		stamp := g.arcs[slices.Index(edges, e)].stamp
		return g.nursery || stamps == nil || inNewerHalf(stamp, stamps) || inNewerHalf(stamp, certain)
	}
	announced := model.Collect(edges, retains)

	o := outcome{make([]bool, g.objects), make([]fate, len(g.arcs))}
	for n := range nodes {
		o.alive[n] = nodes[n].reached
	}
	for i, e := range edges {
		if e.Strength != strong && !g.arcs[i].registered() && e.Holder.reached {
			o.arcs[i] = fate{referent: numberOf(e.Referent), value: numberOf(e.Value)}
		}
	}
	for _, c := range announced {
		i := slices.Index(edges, c.Edge)
		if o.arcs[i].enqueued = 1; g.arcs[i].registered() {
			o.arcs[i] = fate{numberOf(c.Revived), g.arcs[i].extra, 1}
		}
	}
	return o
}
