package suite

import (
	"testing"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskapi"
)

// randomProgram checks a program with kernel calls in it against its shadow graph.
func randomProgram(s setting) {
	var buffer *gccore.Layout
	c := gctest.Config{Options: s.options(), Enqueuing: s.enqueuing, Mutators: 3}
	c.Options.Debug.Verify = s.random.IntN(4) == 0
	c.Setup = func(h *gccore.Heap) { buffer = must.Get(h.Define(gccore.LayoutSpec{Name: "buffer"})) }
	c.Extend = func(x *gctest.Machine) gctest.Extension { return kernelCalls{x.Mutator(), s.tasks, buffer} }
	length := 1200
	if testing.Short() {
		length = 200
	}
	must.Do(gctest.Run(c, s.random.Uint64(), length))
}

// kernelCalls extends a program with buffers that live for one step, and so need
// no shadow.
type kernelCalls struct {
	m      *gccore.Mutator
	tasks  taskapi.TaskSystem
	buffer *gccore.Layout
}

func (k kernelCalls) Step(a, b, _ int) {
	if a%8 == 0 {
		stirPinned(k.m, k.tasks, must.Get(k.m.AllocSized(k.buffer, 0, 2*b)), func() bool { return false })
	}
}

func (kernelCalls) Collect(bool)                           {}
func (kernelCalls) Compare(func(*gctest.Node, gccore.Ref)) {}
