// Package containers is a client of package container.
package containers

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
)

// Use calls every fast path.
func Use(m *gccore.Mutator, ss *container.Strings, vs *container.Vectors, ts *container.Tables, o gccore.Ref) (n int, err error) {
	vs.Set(m, o, vs.Len(o), vs.At(o, 0))
	for range ts.Entries(m.Root(o)) {
		n++
	}
	if _, ok := ts.Lookup(o, 1); ok {
		n++
	}
	return n + len(ss.Bytes(o)) + ts.Len(o) + int(ss.ID()+vs.ID()+ts.TableID()), vs.Push(m, o, vs.Pop(o))
}
