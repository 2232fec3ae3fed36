package taskapi

// Serial is the [TaskSystem] that runs each task inside Launch, in index order.
type Serial struct{}

// Alloc implements [TaskSystem].
func (s Serial) Alloc(h *Handle, size, align int) []byte {
	return s.open(h).Alloc(size, align)
}

// Launch implements [TaskSystem].
func (s Serial) Launch(h *Handle, f Func, data []byte, count0, count1, count2 int) {
	s.open(h)
	grid := Grid{count0, count1, count2}
	if n := grid.Len(); n > 0 {
		f(Batch{Data: data, Grid: grid, End: n, ThreadCount: 1})
	}
}

// Sync implements [TaskSystem]. Launch has left it nothing to wait for.
func (Serial) Sync(Handle) {}

func (Serial) open(h *Handle) *Arena {
	if h.Group == nil {
		h.Group = new(Arena)
	}
	return h.Group.(*Arena)
}
