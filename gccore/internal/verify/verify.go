// Package verify audits a heap against its own list of the objects that exist.
// The list comes from allocation, and the verifier has a trace of its own, so it shares
// no code and no fault with the collector.
package verify

import (
	"errors"
	"fmt"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// ErrCorrupt is wrapped by every finding.
var ErrCorrupt = errors.New("gccore: heap check failed")

// A Verifier knows every object of a heap. The zero value knows none.
type Verifier struct {
	mu      sync.Mutex // for Add; the rest runs while the world is stopped
	objects []raw.Addr
	exists  addrSet
	// What the roots reached before this full collection, by the verifier's own trace.
	predicted addrSet
}

// Add records a new object.
func (v *Verifier) Add(o raw.Addr) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.objects = append(v.objects, o)
	v.exists.add(o)
}

// Forward keeps the objects that a trace reached, at their new addresses.
func (v *Verifier) Forward(locate func(object.Ref) (object.Ref, bool)) {
	v.exists = addrSet{}
	kept := v.objects[:0]
	for _, o := range v.objects {
		if now, reached := locate(object.Ref(o)); reached {
			kept = append(kept, raw.Addr(now))
			v.exists.add(raw.Addr(now))
		}
	}
	v.objects = kept
}

// A Check is one audit. Err holds its first finding.
type Check struct {
	Err     error
	v       *Verifier
	layouts layout.Table

	kind, name string // of the roots in hand
	entry      int
	roots      []raw.Addr
}

// Check starts an audit.
func (v *Verifier) Check(layouts layout.Table) *Check { return &Check{v: v, layouts: layouts} }

func (c *Check) fail(finding string) {
	if c.Err == nil {
		c.Err = fmt.Errorf("%w: %s", ErrCorrupt, finding)
	}
}

const staleAdvice = "which is no object; was it held unrooted across a call that may collect, or is it an immediate in a place with no Encoding?"

// Enter names the roots that follow.
func (c *Check) Enter(kind, name string) { c.kind, c.name, c.entry = kind, name, 0 }

// RootSlots checks roots.
func (c *Check) RootSlots(words []object.Word, e object.Encoding) {
	for _, w := range words {
		c.Root(e.Unbox(w))
	}
}

// Root checks a root, and returns it.
func (c *Check) Root(r object.Ref) object.Ref {
	switch {
	case r == object.Nil:
	case c.v.exists.has(raw.Addr(r)):
		c.roots = append(c.roots, raw.Addr(r))
	default:
		c.fail(fmt.Sprintf("stale Ref: entry %d of %s %q holds %#x, %s", c.entry, c.kind, c.name, r, staleAdvice))
	}
	c.entry++
	return r
}

// Intact checks that no object has been overwritten.
func (c *Check) Intact() {
	for _, o := range c.v.objects {
		if h := o.Header(); h.Stale() || int(h.Layout()) >= len(c.layouts) {
			c.fail(fmt.Sprintf("the header at %#x was overwritten with %#x", o, h))
			return
		}
	}
}

// Extents checks that no sweep could reclaim a part of an object that is marked.
func (c *Check) Extents() {
	for _, o := range c.v.objects {
		if c.Err != nil || !block.Marked(o) {
			continue
		}
		if start, size := o.Extent(); size <= block.MaxRun && (!block.Marked(start) || !block.Marked(start+raw.Addr(size-raw.WordSize))) {
			c.fail(fmt.Sprintf("a %q at %#x was reached, but PostScanObject did not mark all of it", c.layouts.Of(o).Name, o))
		}
	}
}

// Objects checks that each object is intact, and refers only to objects.
func (c *Check) Objects() {
	c.Intact()
	c.eachEdge(c.v.objects, func(o raw.Addr, i int, child raw.Addr) {
		if !c.v.exists.has(child) {
			c.fail(fmt.Sprintf("stale Ref: %s holds %#x, %s", c.field(o, i), child, staleAdvice))
		}
	})
}

// Remembered checks that every edge from an old object to a young one is in the
// remembered set.
func (c *Check) Remembered(set func(func(raw.Addr))) {
	var listed addrSet
	set(listed.add)
	c.eachEdge(c.v.objects, func(o raw.Addr, i int, child raw.Addr) {
		switch h := o.Header(); {
		case h&raw.Old == 0, child.Header()&raw.Old != 0:
		case listed.has(o) && (h&raw.Watched == 0 || h&(raw.Wide|raw.Callback) == raw.Wide && o.Cards().Has(i)):
		default:
			c.fail(fmt.Sprintf("missed write barrier: %s holds a young %q; write it with Store, or call Touch",
				c.field(o, i), c.layouts.Of(child).Name))
		}
	})
}

// Predict traces from the roots that the check has been shown.
func (c *Check) Predict() {
	c.v.predicted = addrSet{}
	var found []raw.Addr
	reach := func(_ raw.Addr, _ int, o raw.Addr) {
		if !c.v.predicted.has(o) {
			c.v.predicted.add(o)
			found = append(found, o)
		}
	}
	for _, o := range c.roots {
		reach(0, 0, o)
	}
	for len(found) > 0 {
		level := found
		found = nil
		c.eachEdge(level, reach)
	}
}

// Closure checks that a full collection has reached all that Predict did, and no more.
func (c *Check) Closure(locate func(object.Ref) (object.Ref, bool)) {
	for _, o := range c.v.objects {
		now, reached := locate(object.Ref(o))
		if want := c.v.predicted.has(o); want != reached {
			c.fail(fmt.Sprintf("a %q at %#x is reachable: %v, and was reached: %v", c.layouts.Of(raw.Addr(now)).Name, o, want, reached))
		}
	}
}

// eachEdge does nothing after a finding, since reading on may not be safe.
func (c *Check) eachEdge(objects []raw.Addr, f func(o raw.Addr, i int, child raw.Addr)) {
	var o raw.Addr
	var i int
	visit := func(child object.Ref) object.Ref {
		if child != object.Nil && c.Err == nil {
			f(o, i, raw.Addr(child))
		}
		i++
		return child
	}
	for _, o = range objects {
		if c.Err != nil {
			return
		}
		i = 0
		info := c.layouts.Of(o)
		if info.Scan != nil {
			info.Scan(object.Ref(o), visit)
			continue
		}
		for _, w := range raw.Slice[object.Word](o.Slot(0), o.Slots()) {
			visit(info.Encoding.Unbox(w))
		}
	}
}

func (c *Check) field(o raw.Addr, i int) string {
	info, part := c.layouts.Of(o), "slot"
	if info.Scan != nil {
		part = "child"
	}
	return fmt.Sprintf("%s %d of a %q at %#x", part, i, info.Name, o)
}
