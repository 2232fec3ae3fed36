// Package gctest runs seeded random programs on a heap and on a shadow graph in
// plain Go, and reports the first difference. It is how Weft tests its
// collectors and the hooks built on them.
package gctest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/probe"
	"example.com/weft.git/taskapi"
)

// Enqueuing says how a program's objects and roots name their children.
type Enqueuing uint8

// The styles of enqueuing.
const (
	Slots   Enqueuing = 1 << iota // layouts and stacks as data
	Objects                       // callbacks and Go maps
	Mixed   = Slots | Objects
)

// A Config is one way to run a program.
type Config struct {
	Options   gccore.Options
	Enqueuing Enqueuing
	Mutators  int

	// Setup, if set, gets each new heap before the program does.
	Setup func(*gccore.Heap)
	// Extend, if set, gets each machine before it runs. Half of all steps then go
	// to the Extension that it returns.
	Extend func(*Machine) Extension
}

func (c Config) String() string {
	return fmt.Sprintf("%v,%s,%s,workers=%d,mutators=%d", c.Options.Plan,
		[]string{"plan", "table"}[c.Options.Delegate], []string{Slots: "slots", Objects: "objects", Mixed: "mixed"}[c.Enqueuing],
		taskapi.ThreadCount(c.Options.Tasks), c.Mutators)
}

// Matrix returns every plan with each delegate and style of enqueuing, on one and
// on several workers, with one and with several mutators.
func Matrix() []Config {
	var configs []Config
	for plan := range gccore.NoGC + 1 {
		for delegate := range gccore.SpaceTableDelegate + 1 {
			for _, enqueuing := range []Enqueuing{Slots, Objects, Mixed} {
				for _, tasks := range []taskapi.TaskSystem{taskapi.Serial{}, taskapi.NewGoroutines(4)} {
					for _, mutators := range []int{1, 3} {
						options := gccore.Options{Plan: plan, Delegate: delegate, Tasks: tasks}
						configs = append(configs, Config{Options: options, Enqueuing: enqueuing, Mutators: mutators})
					}
				}
			}
		}
	}
	return configs
}

// Run runs the program of the given length that seed stands for. If it fails, Run
// shrinks it, and the error lists the shortest program that still failed.
func Run(c Config, seed uint64, length int) error {
	program := generate(rand.New(rand.NewPCG(seed, 0)), length, c)
	err := execute(c, program)
	if err == nil {
		return nil
	}
	// Operands are taken modulo what exists, so any part of a program is a program.
	for size := len(program) / 2; size > 0; size /= 2 {
		for at := len(program) - size; at >= 0; at -= size {
			shorter := slices.Concat(program[:at], program[at+size:])
			if still := execute(c, shorter); still != nil {
				program, err = shorter, still
			}
		}
	}
	var listing strings.Builder
	for _, o := range program {
		fmt.Fprintf(&listing, "\n\t%v", o)
	}
	return fmt.Errorf("%v, seed %d: %w\nshrunk to %d steps:%s", c, seed, err, len(program), &listing)
}

func execute(c Config, program []op) error {
	past := new(history)
	heap, err := gccore.New(c.Options)
	if err != nil {
		return err
	}
	defer heap.Close()
	probe.Observe(heap, past)
	if c.Setup != nil {
		c.Setup(heap)
	}
	shapes := defineShapes(heap, c.Enqueuing)

	errs := make([]error, c.Mutators)
	var mutators sync.WaitGroup
	for i := range errs {
		mutators.Go(func() {
			debug.SetPanicOnFault(true)
			defer func() {
				if r := recover(); r != nil {
					errs[i] = fmt.Errorf("mutator %d: %v", i, r)
				}
			}()
			x := newMachine(heap, c, shapes, past, i)
			defer x.close()
			if c.Extend != nil {
				x.extension = c.Extend(x)
			}
			for _, o := range program {
				if o.mutator == i {
					actions[o.action].do(x, o)
					x.CatchUp()
				}
			}
			x.audit()
		})
	}
	mutators.Wait()
	return errors.Join(errs...)
}

// must and expect end a mutator's program with a panic, which execute reports.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func expect(ok bool, n *Node, what string) {
	if !ok {
		panic(fmt.Sprintf("%v: %s", n, what))
	}
}
