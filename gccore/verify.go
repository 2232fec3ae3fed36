package gccore

import (
	"fmt"

	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/internal/verify"
	"example.com/weft.git/gccore/trace"
)

// These run the verifier's checks around a collection, and panic if one fails.

func (h *Heap) verifyBefore() {
	check := h.checkEdges()
	if h.pace.Generational {
		check.Remembered(h.remembered.Each)
	}
	h.report(check, "before")
}

// predictClosure comes after the hook's Prepare, which may change what is reachable.
func (h *Heap) predictClosure() {
	check := h.verifier.Check(*h.layouts.Load())
	h.visitRoots(check, false)
	check.Predict()
}

func (h *Heap) verifyClosure(t *tracer.Tracer) {
	if h.faults.Panic.Load() == nil {
		check := h.verifier.Check(*h.layouts.Load())
		check.Closure(t.Locate)
		h.report(check, "in")
	}
}

func (h *Heap) verifyAfter(c trace.Collection) {
	h.verifier.Forward(c.Locate)
	check := h.checkEdges()
	// A marking has objects that are marked and not yet scanned, and a lazy sweep some whose marks it has half cleared.
	if !c.Nursery() || !c.Marking() && !h.pace.Sweeping() {
		check.Extents()
	}
	h.report(check, "after")
}

func (h *Heap) verifySweep() {
	check := h.verifier.Check(*h.layouts.Load())
	check.Intact()
	h.report(check, "after")
}

func (h *Heap) checkEdges() *verify.Check {
	check := h.verifier.Check(*h.layouts.Load())
	h.visitRoots(check, false)
	check.Objects()
	return check
}

func (h *Heap) report(check *verify.Check, when string) {
	if check.Err != nil {
		panic(fmt.Errorf("%w, %s collection %d", check.Err, when, h.stats.Collections+1))
	}
}
