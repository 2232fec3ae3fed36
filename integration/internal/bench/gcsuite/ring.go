package gcsuite

import (
	"bytes"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

// Messages, each a header and a copy of some text, pass through a ring. The checksum adds
// the length and the last byte of each that is overwritten.
var (
	ringCase = bench.Case{
		Name:   "ring",
		Params: bench.Params{"messages": 10_000_000, "length": 100_000, "least": 16, "most": 256},
		Want:   2_673_902_660,
	}
	buffersCase = bench.Case{
		Name:   "buffers",
		Params: bench.Params{"messages": 100_000, "length": 256, "least": 2 << 10, "most": 200 << 10},
		Want:   10_318_459_576,
	}
)

// texts returns a source of texts of the case's lengths.
func texts(p bench.Params) func() []byte {
	var random collectors.Random
	least, all := p.Get("least"), make([]byte, p.Get("most"))
	for i := range all {
		all[i] = byte(i)
	}
	return func() []byte { return all[:least+random.Below(len(all)-least)] }
}

func textSum(text []byte) int { return len(text) + int(text[len(text)-1]) }

type message struct {
	text   []byte
	number int
}

func goRing(p bench.Params) bench.Workload {
	return bench.Checked(func() (sum int) {
		ring, next := make([]*message, p.Get("length")), texts(p)
		for i := range p.Get("messages") {
			at := &ring[i%len(ring)]
			if *at != nil {
				sum += textSum((*at).text)
			}
			*at = &message{bytes.Clone(next()), i}
		}
		return sum
	})
}

func weftRing(h *weftHeap, p bench.Params) bench.Workload {
	length := p.Get("length")
	m, array, header, text := h.mutator(), h.define("ring", length, 0), h.define("message", 1, 8), h.define("text", 0, 0)
	return bench.Checked(func() (sum int) {
		defer m.Scope().Close()
		ring, body, next := m.Root(must.Get(m.Alloc(array))), m.Root(gccore.Nil), texts(p)
		for i := range p.Get("messages") {
			at := i % length
			if old := ring.Get().Get(at); old != gccore.Nil {
				sum += textSum(old.Get(0).Bytes())
			}
			body.Set(must.Get(m.AllocBytes(text, next())))
			o := must.Get(m.Alloc(header))
			o.Init(0, body.Get())
			*o.PayloadWord(0) = gccore.Word(i)
			m.Store(ring.Get(), at, o)
		}
		return sum
	})
}
