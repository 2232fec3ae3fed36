package tracer

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/work"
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
//     marks the survivors, and hands the marker every old object that it meets. It may
//     pass over those in an unmarked object, which the marker has yet to scan.
//
// So after a nursery collection, all that is reachable is marked or lies behind the
// marker's backlog. If that runs dry within the same pause, marking is complete.
// TestRandomProgramsMatchTheirShadows checks this, and TestRandomProgramsCatchPlantedFaultsInMarking
// that the check can fail.
//
// Whoever holds mu owns the tracer: the background task while mutators run, and the
// leader from Pause to Resume.
type Marker struct {
	*Tracer
	tasks taskapi.TaskSystem

	mu       sync.Mutex
	pausing  atomic.Bool // asks the task to let go of mu
	active   bool        // between Start and Finish
	launched bool        // a task is marking, or will come to look
	wanted   bool        // a task that gets mu may mark
}

const leaderAndTask = 2 // threads

// NewMarker returns a paused marker, which has t to itself.
func NewMarker(t *Tracer, tasks taskapi.TaskSystem) *Marker {
	m := &Marker{Tracer: t, tasks: tasks}
	t.marking = true
	m.Pause()
	return m
}

// Start begins marking, with nothing in the backlog yet.
func (m *Marker) Start(s Env) {
	m.Begin(Spec{}, s)
	m.active = true
}

// Active reports whether marking is going on.
func (m *Marker) Active() bool { return m.active }

// ScanRow is the [space.RowFunc] for objects that were born old since the last pause. They
// are marked without being reached, or they could come faster than the marker gets through
// them. So it has to take on their children.
func (m *Marker) ScanRow(from, limit raw.Addr) raw.Addr {
	w, at := m.workers[0], from
	for at < limit {
		h := at.Header()
		if h == 0 {
			break
		}
		if h&raw.AgeBits == raw.Forwarded || h&raw.Callback != 0 {
			o := raw.ObjectAt(at)
			_, size := o.Extent()
			// A callback that the marker has reached is waiting for this pause already.
			if o.Header()&raw.Callback == 0 || !block.Marked(o) {
				w.enqueue(&w.objects.queue, o)
			}
			at += raw.Addr(size)
			continue
		}
		for slot := at + raw.Addr(h.SmallSlots())*raw.WordSize; slot > at; slot -= raw.WordSize {
			// Most words point back into the row, which settles them whatever they are.
			if word := object.Word(slot.Load()); raw.Addr(word.Ref())-from > at-from {
				if child := raw.Addr(m.Layouts.Of(at).Encoding.Unbox(word)); child != 0 && !block.Marked(child) {
					w.shaded.put(child, &m.backlog.edges)
				}
			}
		}
		at += raw.Addr(h.SmallSize())
	}
	return at
}

func (m *Marker) busy() bool {
	w := m.workers[0]
	return w.top+len(w.objects.queue) > 0 || m.backlog.pending()
}

// Slice marks about budget bytes, and reports whether no work is left.
func (m *Marker) Slice(budget int) bool {
	m.workers[0].shaded.flush(&m.backlog.edges)
	// A helper that is waiting for the pause to end costs nothing to call.
	return m.trace(budget, m.launched || m.crew.Standing() > 0)
}

// Progress returns the bytes marked so far.
func (m *Marker) Progress() (bytes int) {
	for _, w := range m.workers {
		bytes += w.traced
	}
	return bytes
}

// Backlog returns the bytes that the marker's lists take, until it finishes.
func (m *Marker) Backlog() (bytes int) {
	for _, l := range m.backlog.lists() {
		bytes += l.Size()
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
	if !work.Moment.Spin(leaderAndTask, m.mu.TryLock) {
		m.mu.Lock()
	}
}

// Resume undoes Pause. Marking goes on in the background if there is a thread to spare.
func (m *Marker) Resume(spareThread bool) {
	m.wanted = spareThread && m.active && m.busy()
	launch := m.wanted && !m.launched
	m.launched = m.launched || launch
	m.mu.Unlock()
	if m.pausing.Store(false); launch {
		go m.launch()
	}
}

func (m *Marker) launch() {
	var h taskapi.Handle
	m.tasks.Launch(&h, func(taskapi.Batch) {
		for again := true; again; again = m.run() {
			// Asleep, it would come too late for the slice, and again after the pause.
			if !work.Pause.Spin(leaderAndTask, func() bool { m.crew.Help(); return !m.pausing.Load() }) {
				runtime.Gosched() // the leader may not have the lock yet
			}
		}
	}, nil, 1, 1, 1)
	m.tasks.Sync(h)
}

// run marks until a pause comes, and reports whether to come back after it.
func (m *Marker) run() (again bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.wanted {
		w := m.workers[0]
		m.background = true
		for again = true; again && !m.pausing.Load(); {
			again = w.step()
		}
		m.background = false
		w.top = len(withoutYoung(w.stack[:w.top]))
	}
	m.launched = again
	return again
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
