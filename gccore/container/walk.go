package container

import (
	"errors"
	"iter"
	"sort"
	"sync/atomic"

	"example.com/weft.git/gccore"
)

// A Cursor is a place in the order of one table. The zero value is before the first entry.
//
// It stays valid whatever happens to the table or the heap, and keeps nothing alive. It is plain
// numbers, so a guest's iterator can keep one in its payload.
type Cursor [2]uint64

// A cursor names the entry or tombstone that it passed last. Its number is only a hint, as a rebuild changes it.
const (
	serialWord = iota
	numberWord
)

// Next returns the entry after a cursor, and moves the cursor there. It passes over entries that
// have gone, and comes to those that are added meanwhile.
func (ts *Tables) Next(table gccore.Ref, c *Cursor) (key, value gccore.Word, ok bool) {
	t, n := ts.open(table), uint32(c[numberWord])
	if serial := c[serialWord]; serial == 0 {
		n = t.oldest()
	} else if n++; n-1 >= t.used || t.serial(n-1) != serial {
		n = t.past(serial)
	}
	if n >= t.used {
		return 0, 0, false
	}
	if t.meta(n).state&isLive == 0 {
		if n = t.seek(n); n == t.used {
			// The next call need not pass these tombstones again.
			c[serialWord], c[numberWord] = t.serial(n-1), uint64(n-1)
			return 0, 0, false
		}
	}
	e := t.pair(n)
	c[serialWord], c[numberWord] = t.serial(n), uint64(n)
	return e.key, e.value, true
}

// oldest returns the first live entry, or else used. It remembers the answer, or else taking the
// oldest entry again and again would be quadratic. Readers may call it at once.
func (t *table) oldest() uint32 {
	first := atomic.LoadUint32(&t.first)
	n := t.seek(first)
	if n != first {
		atomic.StoreUint32(&t.first, n)
	}
	return n
}

func (t *table) serial(n uint32) uint64 { return t.meta(n).state >> serialShift }

// past returns the number of the first entry or tombstone with a later serial number.
func (t *table) past(serial uint64) uint32 {
	start, end := t.read, t.used
	if t.write > 0 && t.serial(t.write-1) > serial {
		start, end = 0, t.write
	}
	return start + uint32(sort.Search(int(end-start), func(i int) bool { return t.serial(start+uint32(i)) > serial }))
}

// Entries yields the keys and values of a table, as [Tables.Next] does. The loop's body may
// collect, and change the table in any way.
func (ts *Tables) Entries(table Root) iter.Seq2[gccore.Word, gccore.Word] {
	return func(yield func(key, value gccore.Word) bool) {
		for c := new(Cursor); ; {
			if key, value, ok := ts.Next(table.Get(), c); !ok || !yield(key, value) {
				return
			}
		}
	}
}

// First starts a walk that has no state but the last key, like Lua's next. It returns the first entry.
func (ts *Tables) First(table gccore.Ref) (key, value gccore.Word, ok bool) {
	ts.open(table).keepTombstones()
	return ts.Next(table, new(Cursor))
}

// ErrNoSuchKey means that [Tables.After] could not tell where a key is in the order.
var ErrNoSuchKey = errors.New("container: the key is not in the table, and was not deleted during this walk")

// After returns the entry after that of last, which [Tables.First] or After gave. That entry
// may have gone since, unless a key has been added too. In an empty table, any key ends the walk.
func (ts *Tables) After(table gccore.Ref, last gccore.Word) (key, value gccore.Word, ok bool, err error) {
	t := ts.open(table)
	if t.live == 0 { // its tombstones may have gone
		return 0, 0, false, nil
	}
	t.keepTombstones()
	n, e := ts.search(table, last)
	if e == nil { // the key's tombstone is known by all of its hash, and the latest counts
		hash := ts.hash(last)
		ts.find(t, hash, 0, func(i uint32, other *pair) bool {
			if i >= n && t.meta(i).hash == hash && !t.holds(i, other) {
				n, e = i, other
			}
			return false
		})
	}
	if e == nil {
		return 0, 0, false, ErrNoSuchKey
	}
	key, value, ok = ts.Next(table, &Cursor{serialWord: t.serial(n), numberWord: uint64(n)})
	return key, value, ok, nil
}

// keepTombstones stops collections from shrinking the table, until a key is added. Readers may
// call it at once.
func (t *table) keepTombstones() {
	if atomic.LoadUint64(&t.walked) != t.added {
		atomic.StoreUint64(&t.walked, t.added)
	}
}
