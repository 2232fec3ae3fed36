package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// tableDelegate finds each object's space by its address and calls the space.
// It is the slow, obvious twin of planDelegate.
type tableDelegate struct{ t *Tracer }

func (d tableDelegate) TraceObject(q *trace.Queue, o object.Ref, id trace.Worker) object.Ref {
	if o == object.Nil {
		return o
	}
	old, w := raw.Addr(o), d.t.workers[id]
	now, first := d.t.Spaces[block.InfoOf(old).Kind].TraceObject(&d.t.Trace, old, &w.buffers)
	if first {
		w.admit(q, old, now)
	}
	return object.Ref(now)
}

func (d tableDelegate) MayMoveObjects() bool { return d.t.Trace.Target != nil }

func (d tableDelegate) PostScanObject(o object.Ref) {
	d.t.Spaces[block.InfoOf(raw.Addr(o)).Kind].PostScanObject(raw.Addr(o))
}

func (d tableDelegate) traceSlots(w *worker) {
	for n := min(w.top, stepSize); n > 0; n-- {
		w.top--
		slot := w.stack[w.top]
		o := object.Word(slot.Load()).Ref()
		if now := d.TraceObject(&w.objects.queue, o, w.objects.worker); now != o {
			retarget(slot, raw.Addr(now))
		}
	}
}
