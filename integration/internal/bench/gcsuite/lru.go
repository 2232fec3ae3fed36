package gcsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

const (
	lruEntries = 500_000
	lruBuckets = 1 << 19
	maxText    = 4096
	meanText   = 280 // of textLength
)

// A cache of strings takes requests for random keys, and a miss evicts the
// entry used least recently. The checksum reads each string that is hit.
var lruCase = bench.Case{
	Name:   "lru",
	Params: bench.Params{"entries": lruEntries, "buckets": lruBuckets, "keys": 4 * lruEntries, "requests": 3_000_000},
	Live:   lruEntries*(collectors.Size(4, 8)+collectors.Size(0, meanText)) + collectors.Size(lruBuckets, 0),
	Want:   228_944_571,
}

// textLength picks a length from 16 B to 4 KiB, short ones more often.
func textLength(random *collectors.Random) int {
	least := 16 << min(random.Below(8), random.Below(8))
	return least + random.Below(least)
}

// sourceText returns the bytes that every string is a prefix of.
func sourceText() []byte {
	text := make([]byte, maxText)
	for i := range text {
		text[i] = byte(i & 127)
	}
	return text
}

func goLRU(p bench.Params) bench.Workload {
	entries, keys, requests := p.Get("entries"), p.Get("keys"), p.Get("requests")
	source := sourceText()
	return bench.Checked(func() int {
		var random collectors.Random
		c := newCache(p.Get("buckets"))
		sum, size := 0, 0
		for range requests {
			key := random.Below(keys)
			if e := c.find(key); e != nil {
				e.unlink()
				c.pushNewest(e)
				sum += len(e.text) + int(e.text[len(e.text)-1])
				continue
			}
			if size == entries {
				c.evict()
			} else {
				size++
			}
			c.add(key, string(source[:textLength(&random)]))
		}
		return sum
	})
}

type entry struct {
	chain        *entry // the next in its bucket
	older, newer *entry
	text         string
	key          int
}

type cache struct {
	buckets []*entry
	ring    *entry // holds no key: the oldest entry is newer than it, and the newest older
}

func newCache(buckets int) *cache {
	ring := &entry{}
	ring.older, ring.newer = ring, ring
	return &cache{make([]*entry, buckets), ring}
}

func (c *cache) bucket(key int) **entry { return &c.buckets[key&(len(c.buckets)-1)] }

func (c *cache) find(key int) *entry {
	e := *c.bucket(key)
	for e != nil && e.key != key {
		e = e.chain
	}
	return e
}

func (c *cache) add(key int, text string) {
	bucket := c.bucket(key)
	*bucket = &entry{chain: *bucket, text: text, key: key}
	c.pushNewest(*bucket)
}

func (c *cache) evict() {
	oldest := c.ring.newer
	oldest.unlink()
	link := c.bucket(oldest.key)
	for *link != oldest {
		link = &(*link).chain
	}
	*link = oldest.chain
	// One stale pointer to it would otherwise keep every later entry alive.
	oldest.chain, oldest.older, oldest.newer = nil, nil, nil
}

func (c *cache) pushNewest(e *entry) {
	e.older, e.newer = c.ring.older, c.ring
	e.older.newer, c.ring.older = e, e
}

func (e *entry) unlink() { e.older.newer, e.newer.older = e.newer, e.older }
