package roster_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool/internal/roster"
)

func TestSeatsOnSeveralPages(t *testing.T) {
	var r roster.Roster[bool]
	var seats, busy []*roster.Seat[bool]
	for i := range 10_000 {
		hasWork := i%1111 == 0
		s := r.Add(&hasWork)
		s.List()
		if seats = append(seats, s); hasWork {
			busy = append(busy, s)
		}
	}
	for s := range r.Listed {
		s.Strike(func(hasWork *bool) bool { return *hasWork }, func(*bool) {})
	}
	assert.True(t, slices.Equal(busy, slices.Collect(r.Listed)))
	assert.True(t, slices.Equal(seats, slices.Collect(r.All)))
	for _, s := range seats {
		r.Release(s)
		require.Same(t, s, r.Lease())
	}
}
