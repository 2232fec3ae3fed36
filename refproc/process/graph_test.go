package process_test

import (
	"fmt"
	"math"
	"slices"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc/internal/model"
	"example.com/weft.git/refproc/process"
)

// strong stands for an ordinary edge.
const strong = process.Ephemeron + 1

// An arc is an edge of any strength. Its extra object is an ephemeron's value, or
// else an anchor. Each object but the holder may be none.
type arc struct {
	strength                process.Strength
	holder, referent, extra int
	stamp                   uint64
}

const none = -1

func (a arc) anchor() int {
	if a.strength == process.Ephemeron {
		return none
	}
	return a.extra
}

// A graph has object 0 as its root.
type graph struct {
	objects int
	arcs    []arc
	// In a nursery collection only the root is old.
	moving, nursery bool
}

func (g graph) children() [][]int {
	children := make([][]int, g.objects)
	for _, a := range g.arcs {
		if a.strength == strong {
			children[a.holder] = append(children[a.holder], a.referent)
		} else if a.anchor() != none {
			children[a.holder] = append(children[a.holder], a.anchor())
		}
	}
	return children
}

// An outcome is what a collection does to a graph.
type outcome struct {
	alive []bool
	arcs  []fate
}

// A fate is that of an arc. It is zero if the holder died.
type fate struct {
	referent, value, revived int
	enqueued                 int
}

func (o outcome) equal(p outcome) bool {
	return slices.Equal(o.alive, p.alive) && slices.Equal(o.arcs, p.arcs)
}

// A subject is a processor that collects graphs on a fake. Its policy gives up
// half of the soft referents.
type subject struct {
	*process.Processor
	kinds map[[2]int]*kind // by strength and anchor

	fake  *fake
	graph graph
	words [][2]object.Ref // the referent and value of each arc
	fates []fate
}

type kind struct {
	*process.Kind
	places map[int][]int // the arcs of each holder
}

func newSubject() *subject {
	return &subject{Processor: process.New(process.Config{SoftPolicy: func(int, int) float64 { return 0.5 }}), kinds: map[[2]int]*kind{}}
}

type field func(holder object.Ref, i int) *object.Ref

func (f field) Get(holder object.Ref, i int) object.Ref      { return *f(holder, i) }
func (f field) Set(holder object.Ref, i int, now object.Ref) { *f(holder, i) = now }
func (f field) Clear(holder object.Ref, i int)               { *f(holder, i) = object.Nil }

func (s *subject) kindOf(a arc) *kind {
	key := [2]int{int(a.strength), a.anchor()}
	if k := s.kinds[key]; k != nil {
		return k
	}
	k := &kind{places: map[int][]int{}}
	places := func(holder object.Ref) []int { return k.places[s.fake.read(holder)] }
	spec := process.Spec{
		Strength: a.strength,
		Referent: field(func(holder object.Ref, i int) *object.Ref { return &s.words[places(holder)[i]][0] }),
		Len:      func(holder object.Ref) int { return len(places(holder)) },
		Stamp:    func(holder object.Ref, i int) uint64 { return s.graph.arcs[places(holder)[i]].stamp },
		Enqueue: func(holder object.Ref, i int, revived object.Ref) {
			f := &s.fates[places(holder)[i]]
			f.enqueued++
			f.revived = s.read(revived)
		},
	}
	if a.strength == process.Ephemeron {
		spec.Value = field(func(holder object.Ref, i int) *object.Ref { return &s.words[places(holder)[i]][1] })
	} else if a.anchor() != none {
		spec.Anchor = func(object.Ref) object.Ref { return address(a.anchor()) }
	}
	var err error
	if k.Kind, err = s.Define(spec); err != nil {
		panic(err)
	}
	s.kinds[key] = k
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
	s.fake = &fake{children: g.children(), moving: g.moving, nursery: g.nursery}
	if g.nursery {
		s.fake.old = 1
	}
	for i, a := range g.arcs {
		if a.strength == strong {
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
		s.words[i], s.fates[i].revived = [2]object.Ref{address(a.referent)}, none
		if a.strength == process.Ephemeron {
			s.words[i][1] = address(a.extra)
		}
	}

	s.Prepare(s.fake)
	s.fake.start(0)
	s.Process(s.fake)
	for i, a := range g.arcs {
		if f := &s.fates[i]; a.strength != strong && s.fake.reached[a.holder] {
			f.referent, f.value = s.read(s.words[i][0]), s.read(s.words[i][1])
		} else {
			f.revived = 0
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
	for n, children := range g.children() {
		nodes[n].number = n
		for _, child := range children {
			nodes[n].children = append(nodes[n].children, at(child))
		}
	}
	nodes[0].Reach()

	edges := make([]*model.Edge[*node], len(g.arcs))
	var stamps []uint64
	for i, a := range g.arcs {
		edges[i] = &model.Edge[*node]{Strength: a.strength, Holder: at(a.holder)}
		if a.strength != strong {
			edges[i].Referent, edges[i].Anchor = at(a.referent), at(a.anchor())
		}
		if a.strength == process.Ephemeron {
			edges[i].Value = at(a.extra)
		}
		if a.strength == process.Soft && !at(a.referent).Reached() {
			stamps = append(stamps, a.stamp)
		}
	}
	slices.Sort(stamps)
	retains := func(e *model.Edge[*node]) bool {
		return g.nursery || stamps == nil || g.arcs[slices.Index(edges, e)].stamp > stamps[int(math.Ceil(float64(len(stamps))/2))-1]
	}
	announced := model.Collect(edges, retains)

	o := outcome{make([]bool, g.objects), make([]fate, len(g.arcs))}
	for n := range nodes {
		o.alive[n] = nodes[n].reached
	}
	for i, e := range edges {
		if e.Strength != strong && e.Holder.reached {
			o.arcs[i] = fate{referent: numberOf(e.Referent), value: numberOf(e.Value), revived: none}
		}
	}
	for _, c := range announced {
		f := &o.arcs[slices.Index(edges, c.Edge)]
		f.enqueued, f.revived = 1, numberOf(c.Revived)
	}
	return o
}
