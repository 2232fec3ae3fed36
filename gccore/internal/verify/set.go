package verify

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// An addrSet is a bitmap for each block, with a cache for runs of neighbours.
type addrSet struct {
	blocks map[raw.Addr]*bitmap
	key    raw.Addr
	cached *bitmap
}

type bitmap [block.Size / raw.WordSize / 64]uint64

func (s *addrSet) find(a raw.Addr) (b *bitmap, word int, bit uint64) {
	if key := a / block.Size; key != s.key {
		s.key, s.cached = key, s.blocks[key]
	}
	i := int(a % block.Size / raw.WordSize)
	return s.cached, i / 64, 1 << (i % 64)
}

func (s *addrSet) has(a raw.Addr) bool {
	b, word, bit := s.find(a)
	return b != nil && b[word]&bit != 0 && a%raw.WordSize == 0
}

func (s *addrSet) add(a raw.Addr) {
	b, word, bit := s.find(a)
	if b == nil {
		if s.blocks == nil {
			s.blocks = map[raw.Addr]*bitmap{}
		}
		b = new(bitmap)
		s.blocks[s.key], s.cached = b, b
	}
	b[word] |= bit
}
