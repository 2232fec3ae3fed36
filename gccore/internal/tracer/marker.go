package tracer

import (
	"slices"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/taskapi"
)

// A Marker marks old objects over many pauses, and beside the mutators between them.
//
// It works by incremental update, on the barrier that generations need anyway:
//
//   - The marker scans old objects only, and passes over edges to young ones.
//   - A mutator that writes to an old object puts it in the remembered set.
//   - A nursery collection scans the roots, the remembered set and its survivors. It
//     marks the survivors, and hands the marker every old object that it meets.
//
// So after a nursery collection, all that is reachable is marked or lies behind the
// marker's backlog. If that runs dry within the same pause, marking is complete.
// TestRandomProgramsMatchTheirShadows checks this, and TestRandomProgramsCatchPlantedFaults
// that the check can fail.
//
// Whoever holds mu owns the tracer: the background task while mutators run, and the
// leader from Pause to Resume.
type Marker struct {
	*Tracer
	tasks taskapi.TaskSystem

	mu      sync.Mutex
	pausing atomic.Bool // asks the task to let go of mu
	active  bool        // between Start and Finish
	wanted  bool        // a task that gets mu may mark
}

// NewMarker returns a paused marker, which has t to itself.
func NewMarker(t *Tracer, tasks taskapi.TaskSystem) *Marker {
	m := &Marker{Tracer: t, tasks: tasks}
	t.marking = true
	m.mu.Lock()
	return m
}

// Start begins marking, with nothing in the backlog yet.
func (m *Marker) Start(s Surroundings) {
	m.Begin(Spec{}, s)
	m.active = true
}

// Active reports whether marking is going on.
func (m *Marker) Active() bool { return m.active }

// Busy reports whether the marker has work in hand.
func (m *Marker) Busy() bool {
	w := m.workers[0]
	return w.top+len(w.objects.queue) > 0 || m.backlog.pending()
}

// Slice marks about budget bytes, and reports whether no work is left.
func (m *Marker) Slice(budget int) bool { return m.trace(budget) }

// Progress returns the bytes marked so far.
func (m *Marker) Progress() (bytes int) {
	for _, w := range m.workers {
		bytes += w.traced
	}
	return bytes
}

// Finish ends marking, whether or not it is complete.
func (m *Marker) Finish() Result {
	m.active = false
	return m.End()
}

// Pause stops the background task, which takes a few microseconds.
func (m *Marker) Pause() {
	m.pausing.Store(true)
	m.mu.Lock()
}

// Resume undoes Pause. Marking goes on in the background if there is a thread to spare.
func (m *Marker) Resume(spareThread bool) {
	launch := spareThread && m.active && m.Busy()
	m.wanted = launch
	m.pausing.Store(false)
	m.mu.Unlock()
	if launch {
		go m.launch()
	}
}

func (m *Marker) launch() {
	var h taskapi.Handle
	m.tasks.Launch(&h, func(taskapi.Batch) { m.run() }, nil, 1, 1, 1)
	m.tasks.Sync(h)
}

func (m *Marker) run() {
	if !m.mu.TryLock() {
		return // the next pause has begun, or an earlier task came late
	}
	defer m.mu.Unlock()
	if !m.wanted {
		return
	}
	w := m.workers[0]
	m.background = true
	for !m.pausing.Load() && w.step() {
		continue
	}
	m.background = false
	w.top = len(withoutYoung(w.stack[:w.top]))
}

// withoutYoung drops the edges that the next nursery collection would make stale.
func withoutYoung(objects []raw.Addr) []raw.Addr {
	return slices.DeleteFunc(objects, func(o raw.Addr) bool { return o.Header()&raw.Old == 0 })
}

// deferCallbacks takes objects with a Scan callback out of the queue. Those were
// promised a stopped world, so they wait for a slice.
func (w *worker) deferCallbacks() {
	deferred := outbox{}
	w.objects.queue = slices.DeleteFunc(w.objects.queue, func(o object.Ref) bool {
		callback := raw.Addr(o).Header()&raw.Callback != 0
		if callback {
			deferred.put(raw.Addr(o), &w.tracer.backlog.callbacks)
		}
		return callback
	})
	deferred.flush(&w.tracer.backlog.callbacks)
}
