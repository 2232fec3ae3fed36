package block

import (
	"errors"
	"iter"
	"math"
	"math/bits"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

const (
	hugePagesFrom = 4 << 20 // a smaller heap cannot afford to round up to them
	maxGrowth     = 128     // chunks reserved at once

	metadataBlocks = uint64(1<<(metadataSize/Size) - 1)
)

// errLimit is the refusal that does not come from the system.
var errLimit = errors.New("over the limit")

// A chunk has one bit for each block in each of its masks.
type chunk struct {
	base      raw.Addr
	index     int
	data      uint64 // can be lent: all but the metadata, or fewer under a small limit
	free      uint64
	retired   uint64 // hold nothing, but are not free yet
	resting   uint64 // free, but passed over while others are to be had
	committed uint64 // may have memory behind it
	dirty     uint64 // may hold something other than zeros
	huge      bool
	lentIn    int // the last epoch in which a block was lent
}

// ready returns the blocks that are free, and not resting.
func (c *chunk) ready() uint64 { return c.free &^ c.resting }

// memory places runs of blocks in chunks, first fit. That packs a heap into its
// oldest chunks, reuses what is warm in the cache, and leaves the newest chunks
// to be trimmed.
type memory struct {
	owner      Owner
	expected   int // bytes of address space, beyond which it is reserved sparingly
	pageBlocks int // blocks in one of the system's pages, or one
	regions    regions
	chunks     []chunk
	idle       []Run // regions of large objects that have died, oldest first
	arrays     map[raw.Addr]*array
	short      map[*byte]uint8 // the size class of each short array

	// No chunk before firstFit[n] has n free blocks in a row, unless it is at or
	// after the lowest that has had a release since.
	firstFit [PerChunk]int32
	released int32

	epoch           int // counts the calls of Pool.Trim, which follows each collection
	used, committed int
	grew            func() // hears of memory that is committed, before it is touched, and may have Go collect
}

var allCommitted atomic.Int64

// AllCommitted returns the bytes that all pools of the process have committed.
func AllCommitted() int { return int(allCommitted.Load()) }

func (m *memory) count(committed int) {
	m.committed += committed
	if allCommitted.Add(int64(committed)); committed > 0 {
		m.grew()
	}
}

// bounds are the most bytes that a loan may leave in use, and committed.
type bounds struct{ used, committed int }

func blockBytes(mask uint64) int { return bits.OnesCount64(mask) * Size }

func runMask(first, n int) uint64 { return (1<<n - 1) << first }

// pages widens a mask to the system's pages.
func (m *memory) pages(mask uint64) uint64 {
	for first := 0; m.pageBlocks > 1 && first < PerChunk; first += m.pageBlocks {
		if page := runMask(first, m.pageBlocks); mask&page != 0 {
			mask |= page
		}
	}
	return mask
}

// take lends the n free blocks from first on.
func (m *memory) take(c *chunk, first, n int, most bounds) (Run, error) {
	mask, cost := runMask(first, n), n*Size
	if c.free == c.data {
		cost += metadataSize
	}
	if m.used+cost > most.used {
		return Run{}, errLimit
	}
	c.free &^= mask
	if err := m.commit(c, m.pages(mask|metadataBlocks), most.committed); err != nil {
		c.free |= mask
		return Run{}, err
	}
	m.used += cost // not before: trim takes all that is used to be committed
	run := Run{Block(c.base + raw.Addr(first*Size)), n, c.dirty&mask != 0}
	c.dirty, c.lentIn = c.dirty|mask, m.epoch
	return run, nil
}

// commit trims other blocks first, if these would not fit in most bytes.
func (m *memory) commit(c *chunk, mask uint64, most int) error {
	if mask &^= c.committed; mask == 0 {
		return nil
	}
	if c.committed == 0 && c.data == ^metadataBlocks && m.used >= hugePagesFrom && m.committed+ChunkSize <= most && vmem.HugePages {
		c.huge, mask = true, allBits
		vmem.UseHugePages(c.base, ChunkSize, true)
	}
	if m.trim(most - blockBytes(mask)); m.committed+blockBytes(mask) > most {
		return errLimit
	}
	for base, size := range c.runs(mask) {
		if err := vmem.Commit(base, size); err != nil {
			return err
		}
	}
	m.count(blockBytes(mask))
	c.committed |= mask
	if mask&metadataBlocks != 0 {
		describe(c.base).owner, describe(c.base).index = m.owner, c.index
	}
	return nil
}

// runs yields the base and size of each run of blocks in mask.
func (c *chunk) runs(mask uint64) iter.Seq2[raw.Addr, int] {
	return func(yield func(raw.Addr, int) bool) {
		for rest := mask; rest != 0; rest &= rest + rest&-rest {
			first := bits.TrailingZeros64(rest)
			if !yield(c.base+raw.Addr(first*Size), bits.TrailingZeros64(^(rest>>first))*Size) {
				return
			}
		}
	}
}

// find returns the first chunk with n free blocks in a row, and where they start.
func (m *memory) find(n int) (*chunk, int, error) {
	if int(m.released) < len(m.chunks) {
		for i := range m.firstFit {
			m.firstFit[i] = min(m.firstFit[i], m.released)
		}
	}
	m.released = math.MaxInt32
	for i := &m.firstFit[n]; ; *i++ {
		if int(*i) == len(m.chunks) {
			if err := m.grow(n); err != nil {
				return nil, 0, err
			}
		}
		c := &m.chunks[*i]
		starts := runStarts(c.ready(), n)
		if starts == 0 && c.resting != 0 {
			c.resting = 0
			starts = runStarts(c.free, n)
		}
		if starts != 0 {
			return c, bits.TrailingZeros64(starts), nil
		}
	}
}

// after returns the chunk and place of the n blocks that follow b, if they are free.
func (m *memory) after(b Block, n int) (*chunk, int) {
	if first := b.Index() + 1; b != 0 && first+n <= PerChunk {
		if c := m.chunkOf(b); runMask(first, n)&^c.ready() == 0 {
			return c, first
		}
	}
	return nil, 0
}

// freeFrom returns how many blocks in a row are free, from the first on.
func (c *chunk) freeFrom(first int) int { return bits.TrailingZeros64(^(c.ready() >> first)) }

func (m *memory) chunkOf(b Block) *chunk { return &m.chunks[ChunkOf(raw.Addr(b))] }

// runStarts returns the bits of mask at which n set bits in a row begin.
func runStarts(mask uint64, n int) uint64 {
	for have := 1; have < n; have *= 2 {
		mask &= mask >> min(have, n-have)
	}
	return mask
}

// grow doubles the address space, so that a heap needs few mappings at any size, but
// goes past what is expected by only a chunk at a time. A heap that expects less
// than a chunk gets the first part of one.
func (m *memory) grow(blocks int) error {
	n := 1
	if vmem.Lazy {
		n = max(1, min(len(m.chunks), maxGrowth, m.expected/ChunkSize-len(m.chunks)))
	}
	size := min(n*ChunkSize, max(m.expected, metadataSize+blocks*Size))
	region, err := m.regions.reserve(size &^ (Size - 1))
	if err != nil {
		return err
	}
	data := runMask(0, min(region.Size/Size, PerChunk)) &^ metadataBlocks
	for i := range n {
		m.chunks = append(m.chunks, chunk{base: region.Base + raw.Addr(i*ChunkSize), index: len(m.chunks), data: data, free: data})
	}
	return nil
}

func (m *memory) free(c *chunk, mask uint64) {
	m.used -= blockBytes(mask &^ c.retired)
	c.retired &^= mask
	if c.free |= mask; c.free == c.data {
		m.used -= metadataSize
	}
	m.released = min(m.released, int32(c.index))
}

// trim gives back memory that holds nothing, until at most keep bytes are committed.
func (m *memory) trim(keep int) {
	if m.committed <= max(keep, m.used) {
		return
	}
	for len(m.idle) > 0 && m.committed > keep {
		m.unmap(m.idle[0])
		m.idle = m.idle[1:]
	}
	// A chunk that gives back only some of its blocks loses its huge page, so idle chunks go first. One
	// that has just been emptied is not idle: first fit would take it again, and leave the spare blocks elsewhere.
	m.trimChunks(keep, true)
	for _, a := range m.arrays {
		if m.committed > keep {
			m.count(-a.trim(m.committed - keep))
		}
	}
	m.trimChunks(keep, false)
}

// trimChunks goes from the last chunk to the first.
func (m *memory) trimChunks(keep int, onlyIdle bool) {
	for i := len(m.chunks) - 1; i >= 0 && m.committed > max(keep, m.used); i-- {
		c := &m.chunks[i]
		if onlyIdle && (c.free != c.data || c.lentIn == m.epoch) {
			continue
		}
		drop := c.committed &^ m.pages(c.data&^(c.free|c.retired)|metadataBlocks)
		for drop != 0 {
			page := m.pages(drop & -drop)
			if m.committed-blockBytes(drop&^page) > keep {
				break
			}
			drop &^= page
		}
		if c.free == c.data && c.committed&^drop == m.pages(metadataBlocks) {
			drop = c.committed
		}
		if drop != 0 {
			m.count(-blockBytes(drop))
			c.decommit(drop)
		}
	}
}

func (c *chunk) decommit(mask uint64) {
	if c.huge {
		// Otherwise the kernel would fill the gaps again.
		c.huge = false
		vmem.UseHugePages(c.base, ChunkSize, false)
	}
	c.committed &^= mask
	c.dirty &^= mask
	for base, size := range c.runs(mask) {
		vmem.Decommit(base, size)
	}
}

func (m *memory) reset() {
	m.regions.releaseAll()
	for _, a := range m.arrays {
		a.region.Release()
	}
	m.chunks, m.idle, m.arrays, m.short, m.firstFit = nil, nil, nil, nil, [PerChunk]int32{}
	m.used = 0
	m.count(-m.committed)
}
