package container_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/taskapi"
)

var seed = flag.Uint64("seed", 1, "of the random tests")

// The tests' runtime boxes references in NaNs, so that zero is an immediate.
var boxes = gccore.Encoding{Mask: 0xfffc << 48, Tag: 0xfffc << 48}

// spareTags are set in every reference, so that a lost tag shows.
const spareTags = 1<<48 | 5

type fixture struct {
	t       testing.TB
	heap    *gccore.Heap
	m       *gccore.Mutator
	cells   *gccore.Layout
	strings *container.Strings
	vectors *container.Vectors
	tables  *container.Tables
	random  *rand.Rand

	old      gccore.Local // see ballast
	steps    int          // that a random test should take
	markings int          // that ran beside the mutator
}

func newFixture(t testing.TB, o gccore.Options) *fixture {
	f := &fixture{t: t, random: rand.New(rand.NewPCG(*seed, 0))}
	o.OnCollect = func(c gccore.CollectionStats) {
		if c.Concurrent {
			f.markings++
		}
	}
	f.heap = must(gccore.New(o))
	t.Cleanup(f.heap.Close)
	f.cells = must(f.heap.Define(gccore.LayoutSpec{Name: "cell", Bytes: 8, Encoding: boxes}))
	f.strings, f.vectors = must(container.NewStrings(f.heap)), must(container.NewVectors(f.heap, boxes))
	f.tables = must(container.NewTables(f.heap, boxes, f.strings))
	f.m = must(f.heap.NewMutator("test"))
	t.Cleanup(f.m.Close)
	return f
}

// inEverySetting runs a random test on every plan, plain and in stress mode, and with marking
// beside the mutator. The test calls churn at each step.
func inEverySetting(t *testing.T, test func(*fixture)) {
	steps := 200_000
	if testing.Short() {
		steps = 30_000
	}
	for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.MarkSweep, gccore.SemiSpace, gccore.NoGC} {
		for every, steps := range map[int]int{0: steps, 1: steps / 100, 200: steps / 4} {
			t.Run(fmt.Sprintf("%v,every=%d", plan, every), func(t *testing.T) {
				stress := every > 0
				f := newFixture(t, gccore.Options{Plan: plan, Debug: gccore.Debug{Every: every, Move: stress, Poison: stress, Verify: stress}})
				f.steps = steps
				test(f)
			})
		}
	}
	for name, tasks := range map[string]taskapi.TaskSystem{"in slices": taskapi.Serial{}, "in a task": taskapi.NewGoroutines(2)} {
		t.Run("marking "+name, func(t *testing.T) {
			f := newFixture(t, gccore.Options{Tasks: tasks, Debug: gccore.Debug{Poison: true}})
			f.steps = steps
			f.ballast()
			test(f)
			if f.markings == 0 {
				t.Error("no marking ran beside the test")
			}
		})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func box(o gccore.Ref) gccore.Word { return boxes.Box(o) | spareTags }

func (f *fixture) keep(o gccore.Ref, err error) gccore.Local { return f.m.Root(must(o, err)) }

func (f *fixture) newCell(number int) gccore.Word {
	o := must(f.m.Alloc(f.cells))
	*o.PayloadWord(0) = gccore.Word(number)
	return box(o)
}

func (f *fixture) newString(text string) gccore.Word { return box(must(f.strings.New(f.m, text))) }

// newValue returns a word of any kind, from which number gets the number back.
func (f *fixture) newValue(number int) gccore.Word {
	switch number % 3 {
	case 0:
		return gccore.Word(number)
	case 1:
		return f.newCell(number)
	}
	return f.newString(fmt.Sprint(number))
}

func (f *fixture) number(w gccore.Word) (n int) {
	switch o := boxes.Unbox(w); {
	case o == gccore.Nil:
		return int(w)
	case w != box(o):
		f.t.Fatalf("%#x lost its tags", w)
	case o.Layout() == f.cells.ID():
		return int(*o.PayloadWord(0))
	}
	for _, digit := range f.strings.Bytes(w.Ref()) {
		n = 10*n + int(digit-'0')
	}
	return n
}

// expect is a cheap assertion for loops.
func (f *fixture) expect(got, want int, what string) {
	if got != want {
		f.t.Helper()
		f.t.Fatalf("seed %d: %s is %d, and should be %d", *seed, what, got, want)
	}
}

// ballast makes the heap large enough to be marked beside its mutator, and has churn fill it.
func (f *fixture) ballast() {
	f.old = f.keep(f.m.AllocSized(f.cells, 8192, 0))
	for range 8192 {
		f.churn()
	}
}

// churn makes garbage, some of it old, if there is ballast. It may collect.
func (f *fixture) churn() {
	if f.old != (gccore.Local{}) {
		o := must(f.m.AllocSized(f.cells, 0, 3000))
		f.m.StoreWord(f.old.Get(), f.random.IntN(f.old.Get().Len()), box(o))
	}
}
