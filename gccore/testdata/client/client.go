// Package client imports only gccore, as the guide's program does. The tests read what
// the compiler inlines here, from a module of its own.
package client

import "example.com/weft.git/gccore"

// Use calls every fast path.
func Use(m *gccore.Mutator, l *gccore.Layout, e gccore.Encoding) (int, error) {
	scope := m.Scope()
	o, err := m.Alloc(l)
	local, word := m.Root(o), m.RootWord(e, e.Box(m.TryAlloc(l)))
	m.Store(local.Get(), 0, o.Get(1))
	m.StoreWord(o, 1, word.Get())
	o.Init(0, e.Unbox(o.Word(0)))
	o.InitWord(1, *o.PayloadWord(0))
	local.Set(o.Word(1).Ref())
	word.Set(0)
	m.Touch(o)
	m.Safepoint()
	scope.Close()
	return o.Len() + len(o.Bytes()) + int(o.Layout()), err
}
