package block

// An Affinity leads a mutator back to the blocks that it filled before the last collection. Those are
// still in its cache, whereas taking a line from another processor's can cost more than a miss to memory.
// It reserves nothing, so it is only a hint.
type Affinity struct {
	// Blocks by [Block.Number], since a chunk that has gone back cannot be found by address.
	before, now []int32
	next        int // in before
}

// Renew is due at each collection.
func (f *Affinity) Renew() { *f = Affinity{before: f.now, now: f.before[:0]} }

func (f *Affinity) note(run Run) {
	for i := range run.Blocks {
		f.now = append(f.now, int32(run.Number()+i))
	}
}

// find returns the chunk and place of the next of those blocks that is free and has kept its memory, or nil.
func (f *Affinity) find(m *memory) (*chunk, int) {
	for ; f.next < len(f.before); f.next++ {
		index, first := int(f.before[f.next])/PerChunk, int(f.before[f.next])%PerChunk
		if index < len(m.chunks) {
			if c := &m.chunks[index]; (c.ready()&c.committed)>>first&1 != 0 {
				return c, first
			}
		}
	}
	return nil, 0
}
