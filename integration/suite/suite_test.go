package suite

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/taskapi"
)

func TestSuite(t *testing.T) {
	for _, tr := range trials() {
		t.Run(tr.name, func(t *testing.T) {
			if err := tr.watch(cmp.Or(*firstSeed, 1), *timeout); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// trials returns the whole suite. With -short, each plan of a trial gets one style of
// enqueuing, in rotation, and not all three.
func trials() (all []trial) {
	styles := []string{gctest.Slots: "slots", gctest.Objects: "objects", gctest.Mixed: "mixed"}
	turn := 0
	add := func(name string, plans []gccore.Plan, run func(setting)) {
		for _, plan := range plans {
			turn++
			for style := gctest.Slots; style <= gctest.Mixed; style++ {
				if testing.Short() && (turn+int(style))%3 != 0 {
					continue
				}
				name := fmt.Sprintf("%s/%v/%s", name, plan, styles[style])
				all = append(all, trial{name, func(seed uint64) { run(setting{nil, plan, style, randomFor(seed, name)}) }})
			}
		}
	}
	collecting := []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.MarkSweep, gccore.SemiSpace}
	every := append(slices.Clip(collecting), gccore.NoGC)
	for _, system := range systems {
		on := func(run func(setting)) func(setting) {
			return func(s setting) { system.with(func(tasks taskapi.TaskSystem) { s.tasks = tasks; run(s) }) }
		}
		add("program/"+system.name, every, on(randomProgram))
		add("load/"+system.name, every, on(jobsOnGoroutines))
	}
	add("workers-as-mutators/one", collecting, func(s setting) { everyWorkerAMutator(s, 1) })
	add("workers-as-mutators/three", collecting, func(s setting) { everyWorkerAMutator(s, 3) })
	// These two vary the plan from heap to heap, so one entry covers all plans.
	add("many-heaps", collecting[:1], manyHeapsOnOnePool)
	add("clones", collecting[:1], clonesOnOnePool)
	add("close-pool", collecting, closePoolUnderLoad)
	add("close-heap", collecting, closeHeapUnderLoad)
	return append(all, trial{"limit", someHog})
}

// randomFor mixes the name into the seed, so that a trial gets the same numbers
// whether it runs alone or with the others.
func randomFor(seed uint64, name string) *rand.Rand {
	h := fnv.New64()
	h.Write([]byte(name))
	return rand.New(rand.NewPCG(seed, h.Sum64()))
}
