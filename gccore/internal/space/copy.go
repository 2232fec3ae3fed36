package space

import (
	"slices"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Copy is a semispace: each collection copies the survivors to new blocks and
// frees the old ones. An object that is pinned, or for which there is no room,
// stays, and keeps its whole block until the next collection.
type Copy struct{ blockList }

// NewCopy returns an empty copying space.
func NewCopy(pool *block.Pool) *Copy { return &Copy{blockList{pool: pool, kind: block.Copy}} }

// Prepare turns blocks into from-space, oldest first, for as long as their copies are
// sure to fit. That is all of them, unless hashes or handles have eaten into the
// reserve. Running out of room would leave objects behind in every block.
func (s *Copy) Prepare(t *Trace) {
	t.Target = s
	room := s.pool.Usage().Spare
	for i, b := range s.blocks {
		b.ClearMarks()
		room -= copySize(b.Info(), block.Size)
		b.Info().Evacuate = room >= 0 || i == 0
	}
	t.Solo = room < 0 // each worker would leave a block half full
}

// TraceObject implements [Space].
func (*Copy) TraceObject(t *Trace, o raw.Addr, b *Buffers) (raw.Addr, bool) {
	return t.Visit(o, Evacuating(o, b))
}

// PostScanObject records that o's block is in use.
func (*Copy) PostScanObject(o raw.Addr) { block.MarkLines(o, o.Size()) }

// Sweep implements [Space].
func (s *Copy) Sweep(*Trace) {
	s.blocks = slices.DeleteFunc(s.blocks, func(b block.Block) bool {
		empty := b.FreeLines() == block.AllLines()
		if empty {
			s.pool.Release(b, 1)
		}
		return empty
	})
}
