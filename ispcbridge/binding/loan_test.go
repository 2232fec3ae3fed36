package binding_test

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge/binding"
)

// lend returns what becomes of slices when a kernel changes their pointers.
func lend[T any](lent [][]T, kernel func(pointers []binding.Address)) [][]T {
	var pins runtime.Pinner
	defer pins.Unpin()
	pointers := make([]binding.Address, len(lent))
	for i, s := range lent {
		pointers[i] = binding.Lend(&pins, s)
	}
	kernel(pointers)
	var loans []binding.Loan[T]
	for i, s := range lent {
		loans = append(loans, binding.Returned(s, pointers[i]))
	}
	binding.Settle(loans)
	after := append([][]T(nil), lent...)
	for i := range after {
		loans = binding.Follow("f", "s", &after[i], loans)
	}
	return after
}

func TestPointerMustBeLeftAtAnElementOrTheEnd(t *testing.T) {
	s := []int32{0, 1, 2, 3, 4, 5, 6, 7}[2:5]
	for offset := -8; offset <= 20; offset++ {
		follow := func() []int32 {
			return lend([][]int32{s}, func(p []binding.Address) { p[0] += binding.Address(offset) })[0]
		}
		if offset >= 0 && offset <= 12 && offset%4 == 0 {
			assert.Equal(t, s[offset/4:], follow())
		} else {
			assert.Panics(t, func() { follow() }, "offset %d", offset)
		}
	}
}

func TestSlicesAreExchangedWithTheirPointers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		memory := make([]int, 100)
		for i := range memory {
			memory[i] = i
		}
		lent := make([][]int, 1+random.IntN(12))
		for i := range lent { // many are neighbours, and some are empty
			gap, n := random.IntN(2), random.IntN(4)
			lent[i], memory = memory[gap:gap+n], memory[gap+n:]
		}
		random.Shuffle(len(lent), func(i, j int) { lent[i], lent[j] = lent[j], lent[i] })
		order := random.Perm(len(lent))
		after := lend(lent, func(p []binding.Address) {
			old := append([]binding.Address(nil), p...)
			for i, j := range order {
				p[i] = old[j]
			}
		})
		for i, j := range order {
			require.Equal(t, lent[j], after[i], "%v in the order %v", lent, order)
		}
	}
}

func TestPointerMayMoveIntoAnotherSlice(t *testing.T) {
	m := []byte{0, 1, 2, 3, 4, 5, 6, 7}
	type pointers = []binding.Address
	for name, c := range map[string]struct {
		lent, want [][]byte
		kernel     func(pointers)
	}{
		"neighbours are used up": {[][]byte{m[:2], m[2:4], m[6:]}, [][]byte{{}, {}, nil}, func(p pointers) { p[0], p[1], p[2] = p[0]+2, p[1]+2, 0 }},
		"handed over":            {[][]byte{m[:2], m[2:4]}, [][]byte{m[2:4], nil}, func(p pointers) { p[0], p[1] = p[1], 0 }},
		"rewound":                {[][]byte{m[5:], m, m[1:2]}, [][]byte{m[3:], m, m[1:2]}, func(p pointers) { p[0] = p[1] + 3 }},
		"given its first":        {[][]byte{nil, m[:2], m[2:]}, [][]byte{m[2:], m[:2], m[2:]}, func(p pointers) { p[0] = p[2] }},
		"emptied":                {[][]byte{m, {}}, [][]byte{{}, {}}, func(p pointers) { p[0] = p[1] }},
	} {
		assert.Equal(t, c.want, lend(c.lent, c.kernel), name)
	}
}

func TestEmptySliceOfLargeElementsHasZerosOfItsOwn(t *testing.T) {
	var pins runtime.Pinner
	defer pins.Unpin()
	large := binding.Lend(&pins, [][1 << 16]byte{})
	assert.NotEqual(t, binding.Lend(&pins, []byte{}), large)
	assert.Equal(t, large, binding.Lend(&pins, [][1 << 16]byte{}))
}
