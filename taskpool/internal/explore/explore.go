// Package explore runs a small concurrent program under every interleaving of
// its atomic operations. Only its own test uses it: that test compiles copies of
// the pool's lock-free packages with this one in place of sync/atomic, so the
// real code is checked and normal builds pay nothing.
//
// The search is depth-first, and replays the program for each branch. There is no
// bound on preemptions. A state is a hash of memory and of all that each thread has
// observed, and none is explored twice.
package explore

import (
	"fmt"
	"hash/maphash"
	"iter"
)

// A run that passes maxSteps has a thread that spins while another is stopped,
// which lock-free code does not.
const (
	maxSteps  = 200
	maxStates = 1_000_000
)

// A Scenario sets up a program. It returns the threads, and a check to run when
// each has finished or is blocked.
type Scenario func() (threads []func(), check func() error)

type thread struct {
	resume   func() (struct{}, bool)
	pause    func(struct{}) bool
	stop     func()
	finished bool
	enabled  func() bool // if set, whether its next operation can go ahead
	id       uint64
	history  uint64
	buffered func() // completes a store that has no fence
}

// running is the thread that has been resumed, or nil during set-up and checks.
var running *thread

var (
	memory uint64 // a hash of how the cells differ from what set-up left
	named  uint64 // cells that set-up has used
)

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// Run explores a scenario. It returns the number of distinct states, and the
// first failure with the order in which threads took their steps.
func Run(s Scenario) (states int, err error) {
	seen := map[uint64]bool{}
	for pending := [][]int{nil}; len(pending) > 0 && err == nil; {
		prefix := pending[len(pending)-1]
		var branches [][]int
		branches, err = execute(s, prefix, seen)
		pending = append(pending[:len(pending)-1], branches...)
	}
	return len(seen), err
}

// execute follows a schedule and then goes on, taking the first choice at each
// step, until it ends or meets a known state. It returns the choices not taken.
func execute(s Scenario, schedule []int, seen map[uint64]bool) (branches [][]int, err error) {
	memory, named = 0, 0
	bodies, check := s()
	threads := make([]*thread, len(bodies))
	for i, body := range bodies {
		threads[i] = start(uint64(i), body)
		defer threads[i].stop()
	}
	for _, i := range schedule {
		threads[i].step()
	}
	for {
		state := memory
		var choices []int
		for i, t := range threads {
			state = mix(state, t.history)
			if !t.finished && (t.enabled == nil || t.enabled()) {
				choices = append(choices, i)
			}
		}
		if seen[state] {
			return branches, nil
		}
		seen[state] = true
		if len(seen) > maxStates {
			panic("explore: the scenario is too large")
		}
		if len(schedule) > maxSteps {
			return nil, fmt.Errorf("no end after steps %v", schedule)
		}
		if len(choices) == 0 {
			if err := check(); err != nil {
				return nil, fmt.Errorf("%w after steps %v", err, schedule)
			}
			return branches, nil
		}
		for _, other := range choices[1:] {
			branches = append(branches, append(schedule[:len(schedule):len(schedule)], other))
		}
		schedule = append(schedule, choices[0])
		threads[choices[0]].step()
	}
}

// Checkpoint declares that the running thread is at the numbered point of its
// program, and that nothing it has observed matters any longer. States that
// differ only in how it got there become one.
func Checkpoint(point int) {
	running.fence()
	running.history = mix(running.id, uint64(point))
}

type abandoned struct{}

// start runs a thread up to its first atomic operation.
func start(id uint64, body func()) *thread {
	t := &thread{id: id, history: id}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (abandoned{}) {
				panic(r)
			}
		}()
		t.pause = yield
		body()
		t.fence()
	})
	t.step()
	return t
}

func (t *thread) step() {
	running = t
	_, alive := t.resume()
	t.finished, running = !alive, nil
}

// turn waits until the scheduler picks the thread.
func (t *thread) turn() {
	if !t.pause(struct{}{}) {
		panic(abandoned{})
	}
}

// fence completes the thread's buffered store, as a step of its own.
func (t *thread) fence() {
	if t != nil && t.buffered != nil {
		store := t.buffered
		t.buffered = nil
		store()
	}
}
