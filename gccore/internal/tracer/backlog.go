package tracer

import (
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/worklist"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A backlog is the work that no worker has in hand. Its memory is bounded: the lists
// are by their nature, and there is at most one row for each wide object or stack.
type backlog struct {
	edges     worklist.List
	objects   worklist.List // reached, and not yet scanned
	callbacks worklist.List // those of them that have to wait for a pause
	visits    worklist.List // first visits that a hook has yet to hear of

	remembered *worklist.List // the heap's, in a nursery collection
	rescanned  worklist.List  // what goes back there if survivors stay young

	pool     *block.Pool
	mu       sync.Mutex
	rows     []row
	rowCount atomic.Int32
}

// A row is adjacent slots.
type row struct {
	first     raw.Addr
	n         int
	encoding  object.Encoding
	onlyYoung bool // edges that are known to lead to old objects need not be followed
}

func (b *backlog) lists() [5]*worklist.List {
	return [...]*worklist.List{&b.edges, &b.objects, &b.callbacks, &b.visits, &b.rescanned}
}

func (b *backlog) init(pool *block.Pool) {
	b.pool = pool
	for _, l := range b.lists() {
		l.Pool = pool
	}
}

func (b *backlog) pending() bool {
	return b.edges.Len()+b.objects.Len()+b.callbacks.Len()+int(b.rowCount.Load()) > 0 ||
		b.remembered != nil && b.remembered.Len() > 0
}

func (b *backlog) putRow(r row) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows = append(trace.Grow(b.pool, b.rows, 1), r)
	b.rowCount.Add(1)
}

// takeRow cuts up to n slots from a row, so that no array serialises the trace.
func (b *backlog) takeRow(n int) (piece row, ok bool) {
	if b.rowCount.Load() == 0 {
		return row{}, false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.rows) == 0 {
		return row{}, false
	}
	rest := &b.rows[len(b.rows)-1]
	piece = *rest
	piece.n = min(n, rest.n)
	if rest.first, rest.n = rest.first+raw.Addr(piece.n)*raw.WordSize, rest.n-piece.n; rest.n == 0 {
		b.rows = b.rows[:len(b.rows)-1]
		b.rowCount.Add(-1)
	}
	return piece, true
}

// finish empties the backlog, and frees its memory unless keep is set.
func (b *backlog) finish(keep bool) {
	if b.remembered != nil {
		b.rescanned.MoveTo(b.remembered)
	}
	for _, l := range b.lists() {
		l.Clear(keep)
	}
	b.remembered, b.rows = nil, b.rows[:0]
	if b.rowCount.Store(0); !keep {
		b.rows = trace.Free(b.pool, b.rows)
	}
}
