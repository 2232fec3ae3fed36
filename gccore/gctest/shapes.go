package gctest

import (
	"encoding/binary"
	"maps"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

var (
	oddIntegers = gccore.Encoding{Mask: 1}
	nanBoxes    = gccore.Encoding{Mask: 0xfffc << 48, Tag: 0xfffc << 48}
)

// A shape is one way for an object to hold its edges: in slots, with its identity
// in the payload, or both in a Go value.
type shape struct {
	name     string
	layout   *gccore.Layout
	encoding gccore.Encoding
	host     *gccore.Host[*goValue]
}

type goValue struct {
	identity uint64
	edges    map[int]gccore.Ref
}

func defineShapes(h *gccore.Heap, e Enqueuing) map[object.LayoutID]*shape {
	shapes := map[object.LayoutID]*shape{}
	inHeap := func(spec gccore.LayoutSpec) {
		l := must(h.Define(spec))
		shapes[l.ID()] = &shape{name: spec.Name, layout: l, encoding: spec.Encoding}
	}
	inGo := func(spec gccore.HostSpec[*goValue]) {
		spec.Clone = func(v *goValue, visit func(gccore.Ref) gccore.Ref) (*goValue, error) {
			c := &goValue{v.identity, maps.Clone(v.edges)}
			for i, child := range v.edges {
				if spec.Pinning {
					c.edges[i] = visit(child)
				}
			}
			return c, nil
		}
		host := must(gccore.DefineHost(h, spec))
		shapes[host.ID()] = &shape{name: spec.Name, host: host}
	}
	if e&Slots != 0 {
		inHeap(gccore.LayoutSpec{Name: "plain"})
		inHeap(gccore.LayoutSpec{Name: "tagged", Encoding: oddIntegers})
		inHeap(gccore.LayoutSpec{Name: "boxed", Encoding: nanBoxes})
	}
	if e&Objects != 0 {
		inHeap(gccore.LayoutSpec{Name: "callback", Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
			for i := range o.Len() {
				o.Init(i, visit(o.Get(i)))
			}
		}})
		inHeap(gccore.LayoutSpec{Name: "pinning", Pinning: true, Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
			for i := range o.Len() {
				// Only an image gives another address.
				if now := visit(o.Get(i)); now != o.Get(i) {
					expect(!h.Contains(now) || !h.Contains(o.Get(i)), nil, "the child of a pinning object moved")
					o.Init(i, now)
				}
			}
		}})
		inGo(gccore.HostSpec[*goValue]{Name: "map", Scan: func(v *goValue, visit func(gccore.Ref) gccore.Ref) {
			for i, child := range v.edges {
				v.edges[i] = visit(child)
			}
		}})
		inGo(gccore.HostSpec[*goValue]{Name: "pinning map", Pinning: true, Scan: func(v *goValue, visit func(gccore.Ref) gccore.Ref) {
			for _, child := range v.edges {
				visit(child)
			}
		}})
	}
	return shapes
}

// word encodes an edge. A reference gets every tag bit that its encoding leaves
// free, and no reference becomes an immediate that looks like an address.
func (s *shape) word(r gccore.Ref) gccore.Word {
	switch {
	case s.encoding == gccore.Encoding{}:
		return gccore.Word(r)
	case r == gccore.Nil:
		return 0x4009_21fb_5444_2d19 // odd, and no NaN
	}
	return s.encoding.Box(r) | (0xffff<<48|7)&^s.encoding.Mask
}

func (s *shape) edge(o gccore.Ref, i int) gccore.Ref {
	if s.host != nil {
		return s.host.Value(o).edges[i]
	}
	return s.encoding.Unbox(o.Word(i))
}

func (s *shape) setEdge(m *gccore.Mutator, o gccore.Ref, i int, child gccore.Ref) {
	if s.host != nil {
		s.host.Value(o).edges[i] = child
		m.Touch(o)
	} else {
		m.StoreWord(o, i, s.word(child))
	}
}

func (s *shape) identity(o gccore.Ref) uint64 {
	if s.host != nil {
		return s.host.Value(o).identity
	}
	return binary.LittleEndian.Uint64(o.Bytes())
}
