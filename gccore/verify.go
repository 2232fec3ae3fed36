package gccore

import "fmt"

// verify panics if the roots or the objects break an invariant.
func (h *Heap) verify(when string) {
	if h.verifier == nil {
		return
	}
	check := h.verifier.Check(*h.layouts.Load())
	for _, m := range h.mutators {
		for i, r := range m.locals {
			check.Root("the scopes of mutator", m.name, i, r)
		}
	}
	for i, g := range h.globals.all() {
		check.Root("a Global of the", "heap", i, g.ref)
	}
	for o := range h.pins {
		check.Root("a pin of the", "heap", 0, o)
	}
	h.eachSource(func(r *Roots) {
		if r.Stack != nil {
			for i, w := range r.Stack() {
				check.Root("the stack", r.Name, i, r.Encoding.Unbox(w))
			}
		}
		if r.Scan != nil {
			i := 0
			r.Scan(func(o Ref) Ref {
				check.Root("the roots", r.Name, i, o)
				i++
				return o
			})
		}
	})
	check.Objects()
	if h.plan.Remembers() {
		check.Remembered(h.journal.objects)
	}
	if check.Err != nil {
		panic(fmt.Errorf("%w, %s collection %d", check.Err, when, h.stats.Collections+1))
	}
}
