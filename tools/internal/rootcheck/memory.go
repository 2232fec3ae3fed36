package rootcheck

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// row returns the statuses of a base value's leaves.
func (f *flow) row(base ssa.Value) []status {
	if row, ok := f.rows[base]; ok {
		return row
	}
	_, isGlobal := base.(*ssa.Global)
	return slices.Repeat([]status{{shared: isGlobal}}, len(f.shapes.of(base.Type())))
}

func (f *flow) at(p place) []status {
	if p.n == 0 {
		return nil
	}
	return f.row(p.base)[p.first : p.first+p.n]
}

func (f *flow) read(v ssa.Value) []status { return f.at(f.locate(v)) }

// change applies to to each leaf of a place, with its index there.
func (f *flow) change(p place, to func(int, status) status) {
	if _, isConstant := p.base.(*ssa.Const); isConstant || p.n == 0 {
		return
	}
	row := slices.Clone(f.row(p.base))
	for i := range p.n {
		row[p.first+i] = to(i, row[p.first+i])
	}
	f.rows[p.base] = row
}

// convert fits a row to other leaves. If they do not pair up, each gets all that
// it could hold.
func (f *flow) convert(row []status, leaves []leaf) []status {
	if len(row) == len(leaves) {
		return slices.Clone(row)
	}
	return f.spread(joinAll(row), leaves)
}

func (f *flow) spread(all status, leaves []leaf) []status {
	row := make([]status, len(leaves))
	for i, l := range leaves {
		if l.kind != callback && (l.kind != view || all.viewed || all.shared) {
			row[i] = all
			row[i].payload = all.payload && l.kind != ref
		}
	}
	return row
}

// fresh returns the status of a reference that has just been obtained.
func (f *flow) fresh(object identity) status {
	return status{held: own, object: object, pinned: f.pins[object] > 0}
}

// receive defines v as coming from somewhere unknown.
func (f *flow) receive(v ssa.Value) {
	f.rows[v] = f.copyOut(v, v, f.spread(status{shared: true}, f.shapes.of(v.Type())), identity{value: v})
}

// copyOut returns the row of v, which was read from the row given. References
// that were in shared memory leave the care of whoever rooted it.
func (f *flow) copyOut(v, from ssa.Value, row []status, object identity) []status {
	for i, l := range f.shapes.of(v.Type()) {
		switch {
		case l.behind:
			row[i] = status{shared: true}
		case !row[i].shared || l.kind == aggregate:
		case l.kind == ref || l.kind == generic:
			f.check(row[i], from)
			object.leaf = i
			row[i] = f.fresh(object)
		default:
			row[i].shared = false
		}
	}
	return row
}

// load defines v as read from x, or from what x points to.
func (f *flow) load(v, x ssa.Value) {
	from, leaves := f.locate(x), f.shapes.of(v.Type())
	if f.locate(v).base != v {
		return
	}
	if f.isPayload(from) && (from.vague || !isPointer(x.Type()) || len(leaves) == 0) {
		f.use(x)
		return
	}
	if f.inWords(x) {
		f.use(x)
		f.rows[v] = []status{f.fresh(identity{value: v, path: payloadWord})}
		return
	}
	object, row := pathTo(v), f.at(from)
	if _, isLoad := v.(*ssa.UnOp); isLoad && !from.vague {
		row = f.convert(row, leaves)
	} else {
		all := joinAll(row)
		all.object = identity{from.base, from.first, anyElement}
		row = f.spread(all, leaves)
	}
	f.rows[v] = f.copyOut(v, x, row, object)
	if field := fieldOf(x); field != nil && !f.isMovable(field, f.fn) {
		delete(f.rows, v)
	}
}

// isPayload reports whether a place is that of a slice or pointer which may
// point into the heap.
func (f *flow) isPayload(p place) bool {
	if p.n != 1 {
		return false
	}
	l := f.shapes.of(p.base.Type())[p.first]
	return l.kind == view && !l.behind
}

// inWords reports whether addr is that of a word in a payload.
func (f *flow) inWords(addr ssa.Value) bool {
	return isPointer(addr.Type()) && f.shapes.isRef(deref(addr.Type())) && joinAll(f.read(addr)).payload
}

// store writes v to a place that addr names.
func (f *flow) store(addr ssa.Value, to place, v ssa.Value) {
	if f.isPayload(to) || f.inWords(addr) {
		f.use(addr)
		f.use(v)
		return
	}
	from := f.locate(v)
	row := slices.Clone(f.at(from))
	// SSA copies a struct parameter to memory before any of its fields is read.
	_, isParam := v.(*ssa.Parameter)
	variable, isVariable := addr.(*ssa.Alloc)
	isSpill := isParam && isVariable && !variable.Heap
	for i, s := range row {
		// Storing a slice that someone else roots reads nothing in it.
		if !s.shared && !isSpill {
			f.check(s, v)
			row[i].stale, row[i].cause = set{}, nil
		}
	}
	if field := fieldOf(addr); field != nil && f.final && f.canMove(joinAll(row)) {
		f.setMovable(field)
	}
	delete(f.pins, loadedFrom(addr))
	if isPointer(v.Type()) && !f.isPayload(from) || f.is(v, callback) {
		f.escape(v)
		return
	}
	if joinAll(f.at(to)).shared && from.base != to.base {
		f.escape(v)
	}
	f.write(to, row)
}

func loadedFrom(addr ssa.Value) identity {
	id := pathTo(addr)
	id.path += "*"
	return id
}

func (f *flow) canMove(s status) bool { return s.held.meets(f.unrooted) && !s.pinned }

func (f *flow) write(to place, row []status) {
	weak := to.vague || len(row) != to.n
	all := joinAll(row)
	f.change(to, func(i int, old status) status {
		s := all
		if !weak {
			s = row[i]
		}
		// A slice of shared memory that is held in a variable makes the variable
		// shared only until it is assigned again.
		_, isVariable := to.base.(*ssa.Alloc)
		switch {
		case old.shared && (!isVariable || weak || old.escaped):
			if f.final && f.canMove(s) {
				f.summary.Writes = f.summary.Writes.or(old.held.and(f.memory))
			}
			if !weak && !s.shared {
				old.stale, old.cause = set{}, nil
			}
			return old
		case weak:
			s.shared = false
			return old.join(s, identity{to.base, to.first + i, anyElement})
		}
		s.escaped = false
		return s
	})
}

// escape notes that the memory which v refers to is now in others' reach.
func (f *flow) escape(v ssa.Value) {
	switch fn := unconverted(v).(type) {
	case *ssa.Function:
		f.publish(fn)
		return
	case *ssa.MakeClosure:
		f.escapeClosure(fn)
		return
	}
	f.share(f.locate(v), isPointer(v.Type()), func(int) bool { return true })
}

// share is escape for chosen leaves of a place. Unless it is the place's address
// that escapes, its references are only copied.
func (f *flow) share(p place, byAddress bool, chosen func(int) bool) {
	if p.n == 0 || f.isPayload(p) {
		return
	}
	leaves := f.shapes.of(p.base.Type())[p.first:]
	f.change(p, func(i int, s status) status {
		if l := leaves[i]; !chosen(i) || !byAddress && !p.vague && l.kind != aggregate && l.kind != callback && !l.behind {
			return s
		}
		if f.final {
			f.summary.Retains = f.summary.Retains.or(s.held.minus(own).minus(f.values))
		}
		if !s.shared && leaves[i].kind != callback {
			s = status{}
		}
		s.shared, s.escaped = true, true
		return s
	})
}

// giveAway passes v to another goroutine.
func (f *flow) giveAway(v ssa.Value) {
	if v != nil {
		f.use(v)
		f.escape(v)
	}
}
