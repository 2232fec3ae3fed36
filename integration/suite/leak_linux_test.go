package suite

import (
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskpool"
)

// leaks has, for each gauge, a function that takes more than its slack and returns the
// function that gives it back.
var leaks = map[string]func() (release func()){
	"goroutines": func() func() { return must.Get(taskpool.New(taskpool.Options{Workers: 8})).Close },
	"threads": func() func() {
		// Go reuses idle threads before it makes new ones, so lock more than exist.
		var locked sync.WaitGroup
		release := make(chan struct{})
		for range threads() + 16 {
			locked.Add(1)
			go func() {
				runtime.LockOSThread()
				locked.Done()
				<-release
			}()
		}
		locked.Wait()
		return func() { close(release) }
	},
	"mappings": func() func() {
		page := os.Getpagesize()
		memory := must.Get(unix.Mmap(-1, 0, 256*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON))
		for i := 0; i < len(memory); i += 2 * page {
			must.Do(unix.Mprotect(memory[i:][:page], unix.PROT_READ))
		}
		return func() { must.Do(unix.Munmap(memory)) }
	},
	"RSS/MiB": func() func() {
		heap := must.Get(gccore.New(gccore.Options{Plan: gccore.NoGC}))
		m := must.Get(heap.NewMutator("leak"))
		defer m.Close()
		payload := must.Get(m.Alloc(must.Get(heap.Define(gccore.LayoutSpec{Bytes: 24 << 20})))).Bytes()
		for i := 0; i < len(payload); i += os.Getpagesize() {
			payload[i] = 1
		}
		return heap.Close
	},
}

func TestASoakFailsOnAPlantedLeak(t *testing.T) {
	for _, g := range gauges {
		t.Run(g.name, func(t *testing.T) {
			leak := trial{"leak", func(uint64) { t.Cleanup(leaks[g.name]()) }}
			assert.ErrorContains(t, soak([]trial{leak}, 1, func() bool { return false }, t.Logf), g.name+" grew")
		})
	}
}

func TestASoakPassesWhatIsGivenBack(t *testing.T) {
	tidy := trial{"tidy", func(uint64) { leaks["goroutines"]()(); leaks["mappings"]()() }}
	assert.NoError(t, soak([]trial{tidy}, 1, func() bool { return false }, t.Logf))
}
