package block

import (
	"math/bits"
	"slices"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// A run that is too long for a chunk has a region of its own, which starts with a block
// of marks like a chunk.

// maxIdleRegion is the largest that is kept for reuse. Zeroing it is cheaper than having
// the system do so page by page, but a larger one may well be used sparsely.
const maxIdleRegion = 32 << 20

func (m *memory) regionSize(blocks int) int {
	return (blocks + m.pageBlocks) / m.pageBlocks * m.pageBlocks * Size
}

// regionRoom returns the addresses that a region of some size gets. Those of a region that may be
// reused come in powers of two, so that it can grow or shrink in place.
func regionRoom(size int) int {
	if size > maxIdleRegion || !vmem.Lazy {
		return size
	}
	return 1 << bits.Len(uint(size-1))
}

func (m *memory) takeRegion(n int, most bounds) (Run, error) {
	size := m.regionSize(n)
	if m.used+size > most.used {
		return Run{}, errLimit
	}
	base, had := m.takeIdle(size)
	m.trim(most.committed - (size - had))
	if had == 0 {
		region, err := m.regions.reserve(regionRoom(size))
		if err != nil {
			return Run{}, err
		}
		base = region.Base
	}
	if err := resizeRegion(base, had, size); err != nil {
		m.count(-had)
		m.regions.release(base)
		return Run{}, err
	}
	m.used += size
	m.count(size - had)
	describe(base).owner, describe(base).index = m.owner, -1
	return Run{Block(base + Size), n, had > 0}, nil
}

// takeIdle returns the idle region with the right room that is nearest in size, or zeros.
func (m *memory) takeIdle(size int) (base raw.Addr, had int) {
	best, least := -1, Unlimited
	for i, run := range m.idle {
		other := m.regionSize(run.Blocks)
		if change := max(other-size, size-other); change < least && regionRoom(other) == regionRoom(size) {
			best, least, base, had = i, change, run.Start()-Size, other
		}
	}
	if best >= 0 {
		m.idle = slices.Delete(m.idle, best, best+1)
	}
	return base, had
}

// resizeRegion changes how much of a region is committed. Only whole chunks may be huge pages, or
// the kernel would commit the rest.
func resizeRegion(base raw.Addr, had, size int) error {
	if before, now := had&^(ChunkSize-1), size&^(ChunkSize-1); before != now {
		vmem.UseHugePages(base+raw.Addr(min(before, now)), max(before-now, now-before), now > before)
	}
	switch {
	case size > had:
		return vmem.Commit(base+raw.Addr(had), size-had)
	case size < had:
		vmem.Decommit(base+raw.Addr(size), had-size)
	}
	return nil
}

func (m *memory) releaseRegion(run Run, keep bool) {
	m.used -= m.regionSize(run.Blocks)
	if run.Dirty = true; keep && run.Blocks*Size <= maxIdleRegion {
		m.idle = append(m.idle, run)
	} else {
		m.unmap(run)
	}
}

func (m *memory) unmap(run Run) {
	m.count(-m.regionSize(run.Blocks))
	m.regions.release(raw.Addr(run.Block) - Size)
}
