package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

// The slots of an entry.
const (
	chain = iota
	older
	newer
	text
	entryKey
)

type weftCache struct {
	m             *gccore.Mutator
	entry, text   *gccore.Layout
	buckets, ring gccore.Local
	mask          int
}

func weftLRU(h *weftHeap, p bench.Params) bench.Workload {
	entries, keys, requests := p.Get("entries"), p.Get("keys"), p.Get("requests")
	source, m, table := sourceText(), h.mutator(), h.define("buckets", p.Get("buckets"), 0)
	c := &weftCache{m: m, entry: h.defineKeyed("entry", entryKey+1), text: h.define("text", 0, 0), mask: p.Get("buckets") - 1}
	return bench.Checked(func() int {
		defer m.Scope().Close()
		c.buckets = m.Root(must.Get(m.Alloc(table)))
		c.ring = m.Root(must.Get(m.Alloc(c.entry)))
		c.ring.Get().Init(older, c.ring.Get())
		c.ring.Get().Init(newer, c.ring.Get())
		var random collectors.Random
		sum, size := 0, 0
		for range requests {
			key := random.Below(keys)
			if e := c.find(key); e != gccore.Nil {
				c.unlink(e)
				c.pushNewest(e)
				s := e.Get(text).Bytes()
				sum += len(s) + int(s[len(s)-1])
				continue
			}
			if size == entries {
				c.evict()
			} else {
				size++
			}
			c.add(key, source[:textLength(&random)])
		}
		return sum
	})
}

func (c *weftCache) find(key int) gccore.Ref {
	e := c.buckets.Get().Get(key & c.mask)
	for e != gccore.Nil && e.Word(entryKey) != tag(key) {
		e = e.Get(chain)
	}
	return e
}

func (c *weftCache) add(key int, source []byte) {
	defer c.m.Scope().Close()
	s := c.m.Root(must.Get(c.m.AllocBytes(c.text, source)))
	e := must.Get(c.m.Alloc(c.entry))
	e.Init(chain, c.buckets.Get().Get(key&c.mask))
	e.Init(text, s.Get())
	e.InitWord(entryKey, tag(key))
	c.m.Store(c.buckets.Get(), key&c.mask, e)
	c.pushNewest(e)
}

func (c *weftCache) evict() {
	oldest := c.ring.Get().Get(newer)
	c.unlink(oldest)
	holder, slot := c.buckets.Get(), untag(oldest.Word(entryKey))&c.mask
	for holder.Get(slot) != oldest {
		holder, slot = holder.Get(slot), chain
	}
	c.m.Store(holder, slot, oldest.Get(chain))
	for _, slot := range [...]int{chain, older, newer} {
		c.m.Store(oldest, slot, gccore.Nil)
	}
}

func (c *weftCache) pushNewest(e gccore.Ref) {
	ring := c.ring.Get()
	newest := ring.Get(older)
	c.m.Store(e, older, newest)
	c.m.Store(e, newer, ring)
	c.m.Store(newest, newer, e)
	c.m.Store(ring, older, e)
}

func (c *weftCache) unlink(e gccore.Ref) {
	before, after := e.Get(older), e.Get(newer)
	c.m.Store(before, newer, after)
	c.m.Store(after, older, before)
}
