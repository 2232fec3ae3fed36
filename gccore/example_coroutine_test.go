package gccore_test

import (
	"errors"
	"fmt"
	"log"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

type value gccore.Word

// A coroutine has its stack only while it is not running.
type coroutine struct {
	stack   []value
	resumer gccore.Ref // the coroutine that is waiting for this one, or Nil
}

type scheduler struct {
	m          *gccore.Mutator
	coroutines *gccore.Host[*coroutine]
	upvalue    *gccore.Layout

	running gccore.Ref
	stack   []value // of the running coroutine
}

func newScheduler(heap *gccore.Heap) (*scheduler, error) {
	s := &scheduler{}
	var errs [4]error
	s.coroutines, errs[0] = gccore.DefineHost(heap, gccore.HostSpec[*coroutine]{
		Name: "coroutine",
		Scan: func(c *coroutine, visit func(gccore.Ref) gccore.Ref) {
			values.VisitAll(gccore.Words(c.stack), visit)
			c.resumer = visit(c.resumer)
		},
	})
	s.upvalue, errs[1] = heap.Define(gccore.LayoutSpec{Name: "upvalue", Slots: 2, Encoding: values})
	_, errs[2] = heap.AddRoots(gccore.Roots{
		Name:     "running coroutine",
		Stack:    func() []gccore.Word { return gccore.Words(s.stack) },
		Encoding: values,
		Scan:     func(visit func(gccore.Ref) gccore.Ref) { s.running = visit(s.running) },
	})
	s.m, errs[3] = heap.NewMutator("scheduler")
	err := errors.Join(errs[:]...)
	if err == nil {
		s.running, err = s.create()
	}
	return s, err
}

const coroutineSize = 32

func (s *scheduler) create() (gccore.Ref, error) {
	return s.coroutines.Wrap(s.m, &coroutine{}, coroutineSize)
}

// switchTo suspends the running coroutine, and runs another.
func (s *scheduler) switchTo(next gccore.Ref) {
	from, to := s.coroutines.Value(s.running), s.coroutines.Value(next)
	from.stack = s.stack
	s.m.Touch(s.running) // its Scan now names all that it pushed
	s.running, s.stack, to.stack = next, to.stack, nil
}

func (s *scheduler) resume(c gccore.Ref) {
	s.coroutines.Value(c).resumer = s.running
	s.m.Touch(c)
	s.switchTo(c)
}

func (s *scheduler) yield() {
	c := s.coroutines.Value(s.running)
	resumer := c.resumer
	c.resumer = gccore.Nil
	s.switchTo(resumer)
}

// enter adds a frame of n slots to the running stack. It may collect.
func (s *scheduler) enter(n int) error {
	base := len(s.stack)
	if base+n > cap(s.stack) {
		room := 1 << bits.Len(uint(base+n)) // Go would round other sizes up, beyond the charge
		if err := s.charge(cap(s.stack) + room); err != nil {
			return err
		}
		s.stack = append(make([]value, 0, room), s.stack...)
		if err := s.charge(room); err != nil {
			return err
		}
	}
	s.stack = s.stack[:base+n]
	clear(s.stack[base:]) // no collection has updated what earlier frames left here
	return nil
}

// charge may collect.
func (s *scheduler) charge(slots int) error {
	return s.coroutines.Recharge(s.m, s.running, coroutineSize+8*slots)
}

// An upvalue is a coroutine and an index while it is open, and Nil and a value afterwards.
const owner, content = 0, 1

// open returns an upvalue for slot i of the running stack. It may collect.
func (s *scheduler) open(i int) (gccore.Ref, error) {
	u, err := s.m.Alloc(s.upvalue)
	if err == nil {
		u.Init(owner, s.running)
		u.InitWord(content, fixnum(i))
	}
	return u, err
}

func (s *scheduler) slot(open gccore.Ref) *value {
	stack := s.stack
	if c := open.Get(owner); c != s.running {
		stack = s.coroutines.Value(c).stack
	}
	return &stack[open.Word(content)>>1]
}

func (s *scheduler) get(u gccore.Ref) value {
	if u.Get(owner) == gccore.Nil {
		return value(u.Word(content))
	}
	return *s.slot(u)
}

func (s *scheduler) set(u gccore.Ref, v value) {
	if u.Get(owner) == gccore.Nil {
		s.m.StoreWord(u, content, gccore.Word(v))
		return
	}
	*s.slot(u) = v
	s.m.Touch(u.Get(owner))
}

// close is due before the upvalue's frame ends.
func (s *scheduler) close(u gccore.Ref) {
	s.m.StoreWord(u, content, gccore.Word(*s.slot(u)))
	s.m.Store(u, owner, gccore.Nil)
}

func Example_coroutines() {
	heap, err := gccore.New(gccore.Options{Limit: 1 << 20})
	if err != nil {
		log.Panic(err)
	}
	defer heap.Close()
	s := must(newScheduler(heap))
	defer s.m.Close()

	// A coroutine yields an upvalue for its own variable, which then keeps it alive.
	check(s.enter(1))
	s.resume(must(s.create()))
	check(s.enter(1))
	u := must(s.open(0))
	s.yield()
	s.stack[0] = value(u)

	s.set(u, value(fixnum(42)))
	check(s.m.Collect())
	fmt.Println(s.get(gccore.Ref(s.stack[0])) >> 1)

	for err == nil { // endless recursion
		err = s.enter(100)
	}
	fmt.Println(errors.Is(err, gccore.ErrOutOfMemory))
	// Output:
	// 42
	// true
}

// Only upvalues keep the coroutines alive, and only their stacks the numbers.
func TestTheRecipeForCoroutinesHolds(t *testing.T) {
	for n, debug := range map[int]gccore.Debug{
		size(100_000, 5000): {},
		20:                  {Every: 1, Move: true, Poison: true, Verify: true},
	} {
		f := newFixture(t, gccore.Options{Limit: 64 << 20, Debug: debug})
		f.Close()
		s := must(newScheduler(f.heap))
		defer s.m.Close()
		f.Mutator = s.m
		upvalues := f.Root(must(f.AllocSized(f.node, n, 0)))
		for i := range n {
			s.resume(must(s.create()))
			check(s.enter(1))
			u := must(s.open(0))
			f.Store(upvalues.Get(), i, u)
			s.yield()
		}
		const rounds = 12
		for round := range rounds {
			for i := range n {
				first := value(f.newNode(i + round))
				s.set(upvalues.Get().Get(i), first)
				s.resume(upvalues.Get().Get(i).Get(owner))
				check(s.enter(1 + round))
				require.False(t, slices.ContainsFunc(s.stack[1:], func(v value) bool { return v != 0 }))
				next := value(f.newNode(*number(gccore.Ref(s.stack[0])) + 1))
				if s.stack[1] = next; i%2 == 0 {
					s.stack[0] = next
				}
				s.stack = s.stack[:1]
				s.yield()
			}
			for i := range n {
				if got := *number(gccore.Ref(s.get(upvalues.Get().Get(i)))); got != i+round+1-i%2 {
					t.Fatal(i, round, got)
				}
			}
		}
		if s := f.heap.Stats(); debug.Every == 0 {
			assert.Less(t, s.Collections, s.Allocated/(64<<10), "suspended stacks must not make collections frequent")
		}

		for i := range n {
			s.close(upvalues.Get().Get(i))
		}
		require.NoError(t, f.Collect())
		assert.Equal(t, rounds, *number(gccore.Ref(s.get(upvalues.Get().Get(0)))))
		assert.Less(t, f.heap.Stats().Charged, 256<<10, "dead coroutines leave no charge")
	}
}
