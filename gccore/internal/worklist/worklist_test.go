package worklist

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

func TestEveryAddressComesOutAndMemoryStaysBounded(t *testing.T) {
	const span = 8 << 20
	pool := block.NewPool(span, false)
	defer pool.Reset()
	l, want := List{Pool: pool}, map[raw.Addr]bool{}
	r := rand.New(rand.NewPCG(1, 1))
	take := func(n int) {
		some := make([]raw.Addr, n)
		for _, a := range some[:l.Take(some)] {
			_, known := want[a]
			require.True(t, known)
			want[a] = false
		}
	}
	for range 1000 {
		some := make([]raw.Addr, r.IntN(400))
		for i := range some {
			some[i] = 1<<30 + raw.Addr(r.IntN(span/8)*8)
			want[some[i]] = true
		}
		l.Put(some)
		some = make([]raw.Addr, r.IntN(100))
		for _, a := range some[:l.Take(some)] {
			want[a] = false
		}
	}
	assert.Less(t, pool.Usage().Charged, span/64+256<<10)

	listed := map[raw.Addr]bool{}
	l.Each(func(a raw.Addr) { listed[a] = true })
	for a, due := range want {
		require.True(t, listed[a] || !due)
	}
	want = listed
	for l.Len() > 0 {
		take(77)
	}
	for _, left := range want {
		require.False(t, left)
	}
	l.Clear(false)
	assert.Less(t, pool.Usage().Charged, 1024)
}
