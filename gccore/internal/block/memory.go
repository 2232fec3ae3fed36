package block

import (
	"math/bits"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

const (
	hugePagesFrom = 4 << 20 // a smaller heap cannot afford to round up to them
	maxGrowth     = 128     // chunks reserved at once

	allBlocks     = ^uint64(0)
	metadataBlock = uint64(1)
	dataBlocks    = allBlocks &^ metadataBlock
)

// A chunk has one bit for each block in each of its masks.
type chunk struct {
	base      raw.Addr
	free      uint64
	committed uint64 // may have memory behind it
	dirty     uint64 // may hold something other than zeros
	resting   uint64 // free, but passed over while others are to be had
	huge      bool
}

// memory places runs of blocks in chunks, first fit. That packs a heap into its
// oldest chunks, reuses what is warm in the cache, and leaves the newest chunks
// to be trimmed. A run too long for a chunk gets a region of its own.
type memory struct {
	regions regions
	chunks  []chunk
	index   map[raw.Addr]int // of the chunk with this base

	// No chunk before firstFit[n] has n free blocks in a row, unless blocks were
	// released since.
	firstFit [perChunk]int32
	released bool

	used, committed int
}

func blockBytes(mask uint64) int { return bits.OnesCount64(mask) * Size }

func runMask(first, n int) uint64 { return (1<<n - 1) << first }

// take finds n blocks, if that leaves at most maxUsed bytes in use. It trims
// free blocks to keep within maxCommitted.
func (m *memory) take(n, maxUsed, maxCommitted int) (Run, bool) {
	if m.used+n*Size > maxUsed {
		return Run{}, false
	}
	if n >= perChunk {
		return m.takeRegion(n, maxUsed, maxCommitted)
	}
	c, first := m.find(n)
	if c == nil {
		return Run{}, false
	}
	mask := runMask(first, n)
	cost := n * Size
	if c.free == dataBlocks {
		cost += Size
	}
	if m.used+cost > maxUsed {
		return Run{}, false
	}
	run := Run{Block(c.base + raw.Addr(first*Size)), n, c.dirty&mask != 0}
	m.used += cost
	c.free &^= mask
	c.dirty |= mask

	commit := mask | metadataBlock
	if c.committed == 0 && m.committed >= hugePagesFrom && m.committed+chunkSize <= maxCommitted {
		c.huge, commit = true, allBlocks
		vmem.UseHugePages(c.base, chunkSize, true)
	}
	m.committed += blockBytes(commit &^ c.committed)
	c.committed |= commit
	m.trim(maxCommitted)
	return run, true
}

func (m *memory) takeRegion(n, maxUsed, maxCommitted int) (Run, bool) {
	size := (1 + n) * Size
	if m.used+size > maxUsed {
		return Run{}, false
	}
	base, ok := m.regions.reserve(size)
	if !ok {
		return Run{}, false
	}
	vmem.UseHugePages(base, size&^(chunkSize-1), true)
	m.used += size
	m.committed += size
	m.trim(maxCommitted)
	return Run{Block: Block(base + Size), Blocks: n}, true
}

// find returns the first chunk with n free blocks in a row, and where they start.
func (m *memory) find(n int) (*chunk, int) {
	if m.released {
		m.firstFit, m.released = [perChunk]int32{}, false
	}
	for i := &m.firstFit[n]; int(*i) < len(m.chunks) || m.grow(); *i++ {
		c := &m.chunks[*i]
		starts := runStarts(c.free&^c.resting, n)
		if starts == 0 && c.resting != 0 {
			c.resting = 0
			starts = runStarts(c.free, n)
		}
		if starts != 0 {
			return c, bits.TrailingZeros64(starts)
		}
	}
	return nil, 0
}

// runStarts returns the bits of mask at which n set bits in a row begin.
func runStarts(mask uint64, n int) uint64 {
	for have := 1; have < n; have *= 2 {
		mask &= mask >> min(have, n-have)
	}
	return mask
}

// grow doubles the address space, so that a heap needs few mappings at any size.
func (m *memory) grow() bool {
	n := 1
	if vmem.Lazy {
		n = min(max(1, len(m.chunks)), maxGrowth)
	}
	base, ok := m.regions.reserve(n * chunkSize)
	if !ok {
		return false
	}
	if m.index == nil {
		m.index = map[raw.Addr]int{}
	}
	for range n {
		m.index[base] = len(m.chunks)
		m.chunks = append(m.chunks, chunk{base: base, free: dataBlocks})
		base += chunkSize
	}
	return true
}

func (m *memory) release(b Block, n int, rest bool) {
	base := raw.Addr(b) &^ (chunkSize - 1)
	m.used -= n * Size
	if n >= perChunk {
		m.used -= Size
		m.committed -= (1 + n) * Size
		m.regions.release(base)
		return
	}
	c := &m.chunks[m.index[base]]
	mask := runMask(int(b%chunkSize/Size), n)
	if c.free |= mask; c.free == dataBlocks {
		m.used -= Size
	}
	if rest {
		c.resting |= mask
	}
	m.released = true
}

// trim decommits free blocks, last first, until at most keep bytes are committed.
func (m *memory) trim(keep int) {
	for i := len(m.chunks) - 1; i >= 0 && m.committed > max(keep, m.used); i-- {
		c := &m.chunks[i]
		drop := c.free & c.committed
		for drop != 0 && m.committed-blockBytes(drop)+Size <= keep {
			drop &= drop - 1
		}
		if c.committed&^drop == metadataBlock {
			drop = c.committed
		}
		if drop != 0 {
			m.committed -= blockBytes(drop)
			c.decommit(drop)
		}
	}
}

func (c *chunk) decommit(mask uint64) {
	if c.huge {
		// Otherwise the kernel would fill the gaps again.
		c.huge = false
		vmem.UseHugePages(c.base, chunkSize, false)
	}
	c.committed &^= mask
	c.dirty &^= mask
	for mask != 0 {
		first := bits.TrailingZeros64(mask)
		n := bits.TrailingZeros64(^(mask >> first))
		vmem.Decommit(c.base+raw.Addr(first*Size), n*Size)
		mask &^= runMask(first, n)
	}
}

func (m *memory) reset() {
	m.regions.releaseAll()
	m.chunks, m.index, m.released = nil, nil, true
	m.used, m.committed = 0, 0
}
