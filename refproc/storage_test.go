package refproc

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/gccore"
)

func newStorage(capacity int) storage {
	s := make(storage, storageBytes(capacity)/8)
	s[capacityWord] = gccore.Word(capacity)
	return s
}

// A nursery hands out the same addresses again after each collection.
func TestKeysThatMoveFromOneAddressDoNotLengthenItsProbe(t *testing.T) {
	const n, nursery, old = 1000, 1 << 20, 1 << 30
	s, c, hash := newStorage(1<<12), new(codec), addressHash(nursery)
	for i := range gccore.Ref(n) {
		_, cell := s.probe(c, hash, query{key: nursery})
		entry, now := s.add(c, cell, hash, nursery, 0), old+16*i
		*s.at(entry, keyColumn) = gccore.Word(now)
		s.link(c, s.emptyCell(addressHash(now)), addressHash(now), entry)
	}
	assert.EqualValues(t, n+1, s[cellsWord])
	for i := range gccore.Ref(n) {
		entry, _ := s.probe(c, addressHash(old+16*i), query{key: gccore.Word(old + 16*i)})
		assert.EqualValues(t, i, entry)
	}
}
