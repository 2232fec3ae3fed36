package container

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
)

// A search in a large table waits for memory several times in a row. The processor overlaps that with
// the next search only if few instructions lie between, so these functions make few calls.

// stringIn returns the string that w holds, or Nil.
func (ts *Tables) stringIn(w gccore.Word) gccore.Ref {
	if o := ts.encoding.Unbox(w); o != gccore.Nil && o.Layout() == ts.stringID {
		return o
	}
	return gccore.Nil
}

func (ts *Tables) hash(key gccore.Word) uint64 {
	switch o := ts.encoding.Unbox(key); {
	case o == gccore.Nil:
		return hashWord(uint64(key))
	case o.Layout() != ts.stringID || raw.Addr(o).Header().Stale():
		return hashWord(gccore.Hash(o) + uint64(key.WithRef(gccore.Nil)))
	case cachedHash(o) == 0:
		cacheHash(o, hashText(view(textOf(o))))
	}
	return cachedHash(key.Ref())
}

// search returns the number and pair of key's entry, or a nil pair.
func (ts *Tables) search(table gccore.Ref, key gccore.Word) (uint32, *pair) {
	t := ts.open(table)
	if t.mask == 0 { // so few that comparing their words is cheaper than hashing
		page := Page(t.pages)
		for n := range t.used {
			if e := page.pair(n); e.key == key {
				if meta := page.meta(t.capacity, n); meta.state&isLive != 0 && meta.hash&byContent == 0 {
					return n, e
				}
			}
		}
		if ts.stringIn(key) == gccore.Nil {
			return 0, nil
		}
	}
	return ts.find(t, ts.hash(key), key, nil)
}

func (ts *Tables) searchText(t *table, hash uint64, text string) *pair {
	_, e := ts.find(t, hash, 0, func(_ uint32, e *pair) bool {
		s := ts.stringIn(e.key)
		return s != gccore.Nil && string(textOf(s)) == text
	})
	return e
}

// A matcher picks out an entry among those with its hash. It is shown tombstones too.
type matcher = func(n uint32, e *pair) bool

// find returns the number and pair of the entry that has this hash and key, or a nil pair. If match is set, it
// decides in place of key, which is then zero.
func (ts *Tables) find(t *table, hash uint64, key gccore.Word, match matcher) (uint32, *pair) {
	if t.mask == 0 {
		page := Page(t.pages)
		for n := range t.used {
			if page.meta(t.capacity, n).hash != hash {
				continue
			}
			if e := page.pair(n); e.key == key && key != 0 || ts.matches(t, n, e, hash, key, match) {
				return n, e
			}
		}
		return 0, nil
	}
	x := index{t.index, t.mask}
	for i := uint32(hash); ; i++ {
		cell := *x.cell(i & x.mask)
		if n := cell ^ uint32(hash)&^x.mask - 1; n < x.mask {
			if e := t.pair(n); e.key == key && key != 0 || ts.matches(t, n, e, hash, key, match) {
				return n, e
			}
		} else if cell == 0 {
			if t.write == 0 || x.root == t.next {
				return 0, nil
			}
			x, i = index{t.next, t.nextMask}, uint32(hash)-1
		}
	}
}

// matches is the rest of find's test.
func (ts *Tables) matches(t *table, n uint32, e *pair, hash uint64, key gccore.Word, match matcher) bool {
	if match != nil {
		return match(n, e)
	}
	if hash&ofText == 0 {
		return e.key == key && t.holds(n, e)
	}
	// Strings are padded with zeros, so two short ones are equal if their words are.
	a, b := raw.Addr(key.Ref()), raw.Addr(ts.encoding.Unbox(e.key))
	const short = hashBytes + 32
	size := a.Header() >> 32
	if b == 0 || a.Header()>>16 != b.Header()>>16 {
		return false
	}
	if size > short {
		return ts.strings.Equal(key.Ref(), e.key.Ref())
	}
	for i := raw.Addr(hashBytes); i < raw.Addr(size); i += raw.WordSize {
		if (a + raw.WordSize + i).Load() != (b + raw.WordSize + i).Load() {
			return false
		}
	}
	return true
}
