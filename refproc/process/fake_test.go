package process_test

import (
	"fmt"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A fake is a collection with no heap. Its objects are numbers from zero, which it
// gives addresses that nothing can be read at.
type fake struct {
	children [][]int
	old      int // objects before this one are old, if it is a nursery collection

	moving, nursery bool

	reached []bool
	queue   trace.Queue
	watch   func(object.Ref)
	visits  []object.Ref
	tallies []trace.Tally
	work    int // calls of Locate and TraceObject
	shards  int // the most in one call of Parallel
}

// goMemory is a trace.Memory with no limit.
type goMemory struct{}

func (goMemory) Reserve(int) bool { return true }

func (goMemory) Resize(old []byte, size int) []byte {
	now := make([]byte, size)
	copy(now, old)
	return now
}

const movedBit = 1 << 40

func address(n int) object.Ref { return object.Ref(8 * (n + 1)) }

func word(n int) object.Word { return object.Word(address(n)) }

func number(o object.Ref) int { return int(o&^movedBit)/8 - 1 }

// start traces from the roots.
func (f *fake) start(roots ...int) {
	f.reached = make([]bool, len(f.children))
	for n := range f.old {
		f.reached[n] = true
		f.queue.Push(address(n))
	}
	for _, n := range roots {
		f.TraceObject(&f.queue, address(n), 0)
	}
	f.Drain()
}

func (f *fake) now(n int) object.Ref {
	if f.moving && f.reached[n] && n >= f.old {
		return address(n) | movedBit
	}
	return address(n)
}

// read returns the object at o, and panics if it is not there.
func (f *fake) read(o object.Ref) int {
	n := number(o)
	if o != f.now(n) {
		panic(fmt.Sprintf("object %d is not at %#x", n, o))
	}
	return n
}

func (f *fake) TraceObject(q *trace.Queue, o object.Ref, _ trace.Worker) object.Ref {
	f.work++
	n := number(o)
	if !f.reached[n] {
		f.reached[n] = true
		q.Push(f.now(n))
		if f.watch != nil {
			f.visits = append(f.visits, o)
		}
	}
	return f.now(n)
}

func (f *fake) Locate(o object.Ref) (object.Ref, bool) {
	f.work++
	return f.now(number(o)), f.reached[number(o)]
}

func (f *fake) Drain() {
	for len(f.queue) > 0 || len(f.visits) > 0 {
		if len(f.queue) == 0 {
			o := f.visits[0]
			f.visits = f.visits[1:]
			f.watch(o)
			continue
		}
		for _, child := range f.children[f.read(f.queue.Pop())] {
			f.TraceObject(&f.queue, address(child), 0)
		}
	}
}

// Parallel goes backwards, since nothing may depend on the order.
func (f *fake) Parallel(n int, shard func(int, *trace.Queue, trace.Worker)) {
	f.shards = max(f.shards, n)
	for i := n - 1; i >= 0; i-- {
		shard(i, &f.queue, 0)
	}
	f.Drain()
}

func (f *fake) MayMoveObjects() bool                 { return f.moving }
func (*fake) PostScanObject(object.Ref)              {}
func (f *fake) Delegate() trace.TracingDelegate      { return f }
func (f *fake) Local() (*trace.Queue, trace.Worker)  { return &f.queue, 0 }
func (f *fake) WatchVisits(visited func(object.Ref)) { f.watch = visited }
func (f *fake) Nursery() bool                        { return f.nursery }
func (*fake) Judges() bool                           { return true }
func (*fake) Promotes() bool                         { return true }
func (*fake) Marking() bool                          { return false }
func (*fake) Reached() int                           { return 0 }
func (*fake) Free(object.Ref)                        {}
func (*fake) Discount(int)                           {}
func (*fake) LastResort() bool                       { return false }
func (*fake) Usage() (used, limit int)               { return 0, 0 }
func (f *fake) Record(t trace.Tally)                 { f.tallies = append(f.tallies, t) }
