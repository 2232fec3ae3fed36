// Package verify audits a heap against its own list of the objects that exist.
// The list comes from allocation, so it is exact and shares no fault with a trace.
package verify

import (
	"errors"
	"fmt"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
)

// ErrCorrupt is wrapped by every finding.
var ErrCorrupt = errors.New("gccore: heap check failed")

// A Verifier knows every object of a heap. The zero value knows none.
type Verifier struct {
	mu      sync.Mutex // for Add; the rest runs while the world is stopped
	objects []raw.Addr
	exists  addrSet
}

// Add records a new object.
func (v *Verifier) Add(o raw.Addr) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.objects = append(v.objects, o)
	v.exists.add(o)
}

// Forward keeps the objects that t reached, at their new addresses.
func (v *Verifier) Forward(t *space.Trace) {
	v.exists = addrSet{}
	kept := v.objects[:0]
	for _, o := range v.objects {
		if now, reached := t.Locate(o); reached {
			kept = append(kept, now)
			v.exists.add(now)
		}
	}
	v.objects = kept
}

// A Check is one audit. Err holds its first finding.
type Check struct {
	Err     error
	v       *Verifier
	layouts layout.Table
}

// Check starts an audit.
func (v *Verifier) Check(layouts layout.Table) *Check { return &Check{v: v, layouts: layouts} }

func (c *Check) fail(finding string) {
	if c.Err == nil {
		c.Err = fmt.Errorf("%w: %s", ErrCorrupt, finding)
	}
}

const staleAdvice = "which is no object; was it held unrooted across a call that may collect?"

// Root checks entry i of a set of roots.
func (c *Check) Root(kind, name string, i int, r object.Ref) {
	if r != object.Nil && !c.v.exists.has(raw.Addr(r)) {
		c.fail(fmt.Sprintf("stale Ref: entry %d of %s %q holds %#x, %s", i, kind, name, r, staleAdvice))
	}
}

// Objects checks that each object is intact, will not be swept if it is old, and
// refers only to objects.
func (c *Check) Objects() {
	for _, o := range c.v.objects {
		h := o.Header()
		if h.Stale() || int(h.Layout()) >= len(c.layouts) {
			c.fail(fmt.Sprintf("the header at %#x was overwritten with %#x", o, h))
			return
		}
		kind := block.InfoOf(o).Kind
		if h&raw.StateBits != raw.Young && kind != block.Large && kind != block.Immortal && !block.LinesMarked(o, o.Size()) {
			c.fail(fmt.Sprintf("a %q at %#x was reached, but PostScanObject did not mark its lines", c.layouts.Of(o).Name, o))
		}
	}
	c.eachEdge(func(o raw.Addr, i int, child raw.Addr) {
		if !c.v.exists.has(child) {
			c.fail(fmt.Sprintf("stale Ref: %s holds %#x, %s", c.field(o, i), child, staleAdvice))
		}
	})
}

// Remembered checks that every edge from an old object to a young one is in the
// remembered set, whose whole objects are given.
func (c *Check) Remembered(objects []raw.Addr) {
	var remembered addrSet
	for _, o := range objects {
		remembered.add(o)
	}
	c.eachEdge(func(o raw.Addr, i int, child raw.Addr) {
		switch {
		case o.Header()&raw.StateBits == raw.Young, child.Header()&raw.StateBits != raw.Young, remembered.has(o):
		case o.Header()&raw.Large != 0 && c.layouts.Of(o).Scan == nil && space.LargeSlot{Object: o, Index: i}.Remembered():
		default:
			c.fail(fmt.Sprintf("missed write barrier: %s holds a young %q; write it with Store, or call Touch",
				c.field(o, i), c.layouts.Of(child).Name))
		}
	})
}

// eachEdge does nothing after a finding, since reading on may not be safe.
func (c *Check) eachEdge(f func(o raw.Addr, i int, child raw.Addr)) {
	var o raw.Addr
	var i int
	visit := func(child object.Ref) object.Ref {
		if child != object.Nil && c.Err == nil {
			f(o, i, raw.Addr(child))
		}
		i++
		return child
	}
	for _, o = range c.v.objects {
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
