package block

import (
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

func (m *memory) takeRegion(n int, most bounds) (Run, error) {
	fits := func(r Run) bool {
		return n <= r.Blocks && r.Blocks <= n+n/16 && m.used+m.regionSize(r.Blocks) <= most.used
	}
	if i := slices.IndexFunc(m.idle, fits); i >= 0 {
		run := m.idle[i]
		m.idle = slices.Delete(m.idle, i, i+1)
		m.used += m.regionSize(run.Blocks)
		return run, nil
	}
	size := m.regionSize(n)
	if m.used+size > most.used {
		return Run{}, errLimit
	}
	m.trim(most.committed - size)
	region, err := m.regions.reserve(size)
	if err != nil {
		return Run{}, err
	}
	if err := vmem.Commit(region.Base, size); err != nil {
		m.regions.release(region.Base)
		return Run{}, err
	}
	vmem.UseHugePages(region.Base, size&^(ChunkSize-1), true)
	m.used += size
	m.count(size)
	describe(region.Base).owner, describe(region.Base).index = m.owner, -1
	return Run{Block: Block(region.Base + Size), Blocks: n}, nil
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
