package space

import (
	"math/bits"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

// A Compaction packs the marked objects of a space into fresh blocks.
//
// It gives up each source block as soon as that is empty, so it needs next to no
// room. The old copies are then gone, and cannot hold forwarding addresses, so it
// keeps those in a table. No new address is also an old one, which lets
// [Compaction.Locate] be asked about either.
type Compaction struct {
	pool   *block.Pool
	chunks []sourceChunk // by block.ChunkOf
	table  []forwarding  // one for each block that objects left, in order

	copies Bump
	group  []raw.Addr // objects that will move, whose headers share a word of marks
}

// A sourceChunk has a bit for each block.
type sourceChunk struct {
	pinned, left uint64
	first        int // the forwarding of the lowest block in left
}

// A forwarding says where the objects of one block went. Those whose headers share a word of
// marks stay together, so an object's address is that of the first plus the words before it.
type forwarding [len(block.Marks{})]struct {
	first raw.Addr
	words uint64 // of the objects that moved
	grown uint64 // the headers of those that gained a word for their hash
}

// NewCompaction returns a compaction that has moved nothing yet.
func NewCompaction(pool *block.Pool) *Compaction { return &Compaction{pool: pool} }

func (c *Compaction) chunk(a raw.Addr) *sourceChunk {
	for block.ChunkOf(a) >= len(c.chunks) {
		c.chunks = append(trace.Grow(c.pool, c.chunks, 1), sourceChunk{})
	}
	return &c.chunks[block.ChunkOf(a)]
}

// Pin keeps o where it is, with all else in its block: that could not be freed anyway.
func (c *Compaction) Pin(o raw.Addr) {
	if start, _ := o.Extent(); block.ChunkOf(o) >= 0 {
		c.chunk(o).pinned |= 1 << block.Of(start).Index()
	}
}

// Move compacts a space that has been marked and not swept. Unless all is set, it
// passes over the chunks that are well filled already.
func (c *Compaction) Move(s *Immix, all bool) {
	sources := s.all()
	defer trace.Free(c.pool, sources)
	for class := range s.swept {
		s.swept[class] = s.swept[class][:0]
	}
	s.active = s.active[:0]
	for chunk := range byChunk(sources) {
		live := 0
		for _, e := range chunk {
			live += e.block.Marks().Bytes()
		}
		if all || len(chunk) < block.PerChunk/4 || live < len(chunk)*block.Size*63/64 {
			c.moveChunk(s, chunk)
		} else {
			s.active = append(s.active, chunk...)
		}
	}
	c.copies.MarkCopies()
}

func (c *Compaction) moveChunk(s *Immix, sources []entry) {
	var next raw.Addr
	for _, e := range sources {
		// Moving a block whose hashed objects would outgrow it could only lose room.
		size := e.block.Marks().Bytes()
		end := eachMarked(e.block, next, func(o raw.Addr) { size += Growth(o.Header()) })
		if size <= block.Size && c.chunk(e.block.Start()).pinned>>e.block.Index()&1 == 0 {
			eachMarked(e.block, next, func(o raw.Addr) { c.add(s, o) })
			c.moveGroup(s)
		}
		if next = end; e.block.Marks().Empty() {
			s.taken -= block.Size - int(e.free)
			s.Retire(e.block)
		} else {
			s.active = append(s.active, e)
		}
	}
}

func (c *Compaction) add(s *Immix, o raw.Addr) {
	if len(c.group) > 0 && c.group[0]/block.MarkSpan != o/block.MarkSpan {
		c.moveGroup(s)
	}
	if _, size := o.Extent(); size <= s.MaxCompacted() {
		c.group = append(trace.Grow(c.pool, c.group, 1), o)
	}
}

// moveGroup leaves the group where it is if there is no room.
func (c *Compaction) moveGroup(s *Immix) {
	group, total := c.group, 0
	c.group = c.group[:0]
	for _, o := range group {
		_, size := o.Extent()
		total += size + Growth(o.Header())
	}
	if total == 0 {
		return
	}
	to := s.Alloc(&c.copies, total, Strategy{Borrower: block.Compactor, Fresh: true}, nil)
	if to == 0 {
		return
	}
	f, base := &c.forwardingFor(group[0])[group[0]%block.Size/block.MarkSpan], group[0]&^(block.MarkSpan-1)
	bit := func(a raw.Addr) uint64 { return 1 << ((max(a, base) - base) / raw.WordSize) }
	start, _ := group[0].Extent()
	f.first = to + max(start, base) - start // a wide object may start before the span
	for _, o := range group {
		start, size := o.Extent()
		copy(raw.Slice[byte](to, size), raw.Slice[byte](start, size))
		KeepHash(to+(o-start), o)
		growth := Growth(o.Header())
		if to += raw.Addr(size + growth); growth > 0 {
			f.grown |= bit(o)
		}
		f.words |= bit(start+raw.Addr(size)) - bit(start)
		block.Unmark(start, size)
	}
}

func (c *Compaction) forwardingFor(o raw.Addr) *forwarding {
	chunk, bit := c.chunk(o), uint64(1)<<block.Of(o).Index()
	if chunk.left == 0 {
		chunk.first = len(c.table)
	}
	if chunk.left&bit == 0 {
		chunk.left |= bit
		c.table = append(trace.Grow(c.pool, c.table, 1), forwarding{})
	}
	return &c.table[len(c.table)-1]
}

// Locate returns where the object that was at o now is.
func (c *Compaction) Locate(o raw.Addr) raw.Addr {
	i, bit := block.ChunkOf(o), uint64(1)<<block.Of(o).Index()
	if uint(i) >= uint(len(c.chunks)) || c.chunks[i].left&bit == 0 || block.OwnerOf(o) != c.pool.Owner() {
		return o
	}
	f := &c.table[c.chunks[i].first+bits.OnesCount64(c.chunks[i].left&(bit-1))][o%block.Size/block.MarkSpan]
	header := uint64(1) << (o / raw.WordSize % 64)
	if f.words&header == 0 {
		return o
	}
	return f.first + raw.Addr(bits.OnesCount64(f.words&(header-1))+bits.OnesCount64(f.grown&(header-1)))*raw.WordSize
}

// Finish lets the old addresses be used again, once nothing refers to them.
func (c *Compaction) Finish() {
	c.chunks, c.table, c.group = trace.Free(c.pool, c.chunks), trace.Free(c.pool, c.table), trace.Free(c.pool, c.group)
	c.pool.Recycle()
}
