package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

// A search tree that copies the path of each update, and keeps its last few versions. Each node
// counts how often it has been copied. The checksum adds the counts along the left edge
// of each version.
var persistentCase = bench.Case{
	Name:   "persistent",
	Params: bench.Params{"keys": 100_000, "updates": 1_000_000, "versions": 64},
	Want:   153_219_663,
}

type version struct {
	child      [2]*version
	key, count int
}

func sideOf(key, parent int) int {
	if key < parent {
		return left
	}
	return right
}

// updated returns a tree that has the key, and shares all of v but the path to it.
func (v *version) updated(key int) *version {
	if v == nil {
		return &version{key: key}
	}
	c := &version{v.child, v.key, v.count + 1}
	if side := sideOf(key, v.key); key != v.key {
		c.child[side] = v.child[side].updated(key)
	}
	return c
}

func goPersistent(p bench.Params) bench.Workload {
	keys := p.Get("keys")
	return bench.Checked(func() (sum int) {
		var random collectors.Random
		var now *version
		versions := make([]*version, p.Get("versions"))
		for i := range p.Get("updates") {
			now = now.updated(random.Below(keys))
			versions[i%len(versions)] = now
		}
		for _, v := range versions {
			for ; v != nil; v = v.child[left] {
				sum += v.count
			}
		}
		return sum
	})
}

// updated is the twin of [version.updated]. A node's payload is its key and its count.
func (f *forest) updated(v gccore.Ref, key int) gccore.Ref {
	if v == gccore.Nil {
		c := must.Get(f.m.Alloc(f.node))
		*c.PayloadWord(0) = gccore.Word(key)
		return c
	}
	scope := f.m.Scope()
	own := int(*v.PayloadWord(0))
	side, old := sideOf(key, own), f.m.Root(v)
	below := f.m.Root(v.Get(side))
	if key != own {
		below.Set(f.updated(below.Get(), key))
	}
	c := must.Get(f.m.Alloc(f.node))
	c.Init(side, below.Get())
	c.Init(1-side, old.Get().Get(1-side))
	*c.PayloadWord(0), *c.PayloadWord(1) = gccore.Word(own), *old.Get().PayloadWord(1)+1
	scope.Close()
	return c
}

func weftPersistent(h *weftHeap, p bench.Params) bench.Workload {
	keys, kept := p.Get("keys"), p.Get("versions")
	f, array := &forest{h.mutator(), h.defineTree(16)}, h.define("versions", kept, 0)
	return bench.Checked(func() (sum int) {
		defer f.m.Scope().Close()
		var random collectors.Random
		now, versions := f.m.Root(gccore.Nil), f.m.Root(must.Get(f.m.Alloc(array)))
		for i := range p.Get("updates") {
			now.Set(f.updated(now.Get(), random.Below(keys)))
			f.m.Store(versions.Get(), i%kept, now.Get())
		}
		for i := range kept {
			for v := versions.Get().Get(i); v != gccore.Nil; v = v.Get(left) {
				sum += int(*v.PayloadWord(1))
			}
		}
		return sum
	})
}
