package rootcheck

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// An operand is what a call passes for one input of a summary.
type operand struct {
	value ssa.Value
	row   []status // before the call
	bits  []set    // for each of its leaves, the callee's inputs that stand for it
}

func (o operand) meets(s set) bool { return slices.ContainsFunc(o.bits, s.meets) }

func (f *flow) call(site ssa.CallInstruction) {
	common, result := site.Common(), site.Value()
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		f.builtin(builtin.Name(), common.Args, result)
		return
	}
	var c callee
	if common.IsInvoke() {
		c.summary = f.invoked(common.Value.Type(), common.Method)
	} else {
		f.use(common.Value)
		c = f.resolve(common.Value)
	}
	s, operands := f.apply(site, c, common.Args)
	if result == nil {
		return
	}
	f.define(result, s, operands)

	// A handle gives the same object until it is set, and an immortal is as if pinned.
	if fn := common.StaticCallee(); fn != nil && len(common.Args) > 0 {
		switch object := loadedFrom(common.Args[0]); apiName(fn.Object()) {
		case "Local.Get", "WordLocal.Get", "Global.Get", "WordGlobal.Get":
			f.rows[result] = []status{f.fresh(object)}
		case "Mutator.AllocImmortal":
			f.rows[result] = []status{{held: own, object: identity{value: result, path: immortal}, pinned: true}}
		case "Local.Set", "WordLocal.Set", "Global.Set", "WordGlobal.Set":
			delete(f.pins, object)
		}
	}
}

// apply changes the state as a call of c would.
func (f *flow) apply(site ssa.CallInstruction, c callee, args []ssa.Value) (*summary, []operand) {
	s := f.variant(site, c, args)
	operands := f.bind(s, args, c.captured)
	why := f.causeOf(site, s)
	if inner := f.firstCause[c.fn]; inner != nil && c.isCallback && c.fn.Parent() != nil {
		why = inner // within the loop body or literal that the reader is looking at
	}
	if !s.Collects && s.Ends != "" {
		why = f.endOf(site, s)
	}

	if f.final && !c.isCallback {
		f.instantiate(site, c, s)
	}
	for i, o := range operands {
		if c.fn != nil && f.final && i < min(len(args), len(c.fn.Params)) && f.canMove(joinAll(o.row)) {
			f.setMovable(c.fn.Params[i].Object())
		}
		f.passOperand(s, o, why)
	}
	// A callback runs, and if the callee has it run after a collection, runs again.
	collects := s.Collects
	if s.CollectsFirst {
		f.collect(why)
		collects = false
	}
	for _, o := range operands {
		if f.is(o.value, callback) && o.meets(s.Uses) && f.callBack(site, o, c.summary, o.meets(s.Late) && !s.CollectsFirst) {
			collects = c.summary.Collects // what the callback has just stored is still valid
		}
	}
	if collects {
		f.collect(why)
	}
	if endsHeap(site, c, s) {
		f.end(f.endOf(site, s))
	}
	if f.final && (s.Collects || s.Panicking) {
		f.summary.Panicking = true
	}
	for _, o := range operands {
		f.written(s, o)
	}
	return s, operands
}

// endsHeap leaves out a deferred literal that only sometimes closes the heap, which is
// taken to clean up after a failure.
func endsHeap(site ssa.CallInstruction, c callee, s *summary) bool {
	_, isDeferred := site.(*ssa.Defer)
	isCleanUp := isDeferred && s.MayNotEnd && c.fn != nil && c.fn.Parent() != nil
	return s.Ends != "" && !c.postponed && !isCleanUp
}

// variant picks the summary that fits the callbacks which c is passed.
func (f *flow) variant(site ssa.CallInstruction, c callee, args []ssa.Value) *summary {
	s := c.summary
	if s.IfCallback == nil {
		return s
	}
	collects := slices.ContainsFunc(args, func(arg ssa.Value) bool {
		return f.is(arg, callback) && f.variant(site, f.resolve(arg), nil).Collects
	})
	if c.fn != nil && c.fn.Parent() != nil && c.captured != nil { // it may have captured ours
		f.callsBack = true
		collects = collects || f.callbacksCollect && slices.ContainsFunc(c.captured, func(v ssa.Value) bool {
			_, isFunc := deref(v.Type()).Underlying().(*types.Signature)
			return isFunc
		})
	}
	switch {
	case !collects:
		return s
	case !f.final:
	case c.fn != nil && (!f.callbacksCollect || f.givenCollecting[f.fn]):
		f.giveCollecting(c.fn)
	case s.IfCallback.HoldsAcross:
		f.findings = append(f.findings, finding{use: site, cause: f.causeOf(site, s)})
	}
	return s.IfCallback
}

// instantiate judges the values that a generic callee lets go stale, now that
// their types are known.
func (f *flow) instantiate(site ssa.CallInstruction, c callee, s *summary) {
	if c.fn != nil && c.fn.Parent() == f.fn { // a literal has its parent's type parameters
		f.summary.StaleTypes = f.summary.StaleTypes.or(s.StaleTypes)
		return
	}
	fn := site.Common().StaticCallee()
	if fn == nil {
		return
	}
	for i, t := range fn.TypeArgs() {
		switch {
		case !s.StaleTypes.meets(inputBit(i)) || isPointer(t):
		case f.shapes.holds(t, ref):
			f.findings = append(f.findings, finding{use: site, cause: f.causeOf(site, s), typeArg: t})
		default:
			f.summary.StaleTypes = f.summary.StaleTypes.or(typeParams(t))
		}
	}
}

// bind pairs the leaves of what is passed with the inputs of a summary.
func (f *flow) bind(s *summary, args, captured []ssa.Value) []operand {
	var operands []operand
	bit := 0
	for i, width := range s.Widths {
		var v ssa.Value
		if j := i - (len(s.Widths) - len(captured)); j >= 0 {
			v = captured[j]
		} else if i < len(args) {
			v = args[i]
		}
		if v != nil {
			o := operand{value: v, row: f.read(v)}
			for j := range o.row {
				if len(o.row) == width && !f.locate(v).vague {
					o.bits = append(o.bits, inputBit(bit+j))
				} else {
					o.bits = append(o.bits, s.input(i))
				}
			}
			operands = append(operands, o)
		}
		bit += width
	}
	return operands
}

// passOperand applies what a call does to one operand before any collection.
func (f *flow) passOperand(s *summary, o operand, why *cause) {
	for i, l := range o.row {
		bits := o.bits[i]
		if bits.meets(s.Uses) {
			f.check(l, o.value)
		}
		if bits.meets(s.Late) && !bits.meets(s.Retains) && l.stale.empty() && !l.pinned {
			l.stale, l.cause = l.held, &cause{why.call, why.via, true, why.ends}
			f.check(l, o.value)
		}
		switch {
		case l.held.empty():
		case bits.meets(s.Pins) && l.object.path == anyElement:
			// The loop that pins one element is taken to pin them all.
			f.share(f.locate(l.object.value), true, func(int) bool { return true })
			fallthrough
		case bits.meets(s.Pins):
			f.pin(l.object, 1)
		case bits.meets(s.Unpins):
			if f.final && f.pins[l.object] == 0 {
				f.summary.Unpins = f.summary.Unpins.or(l.held.and(f.values))
			}
			f.pin(l.object, -1)
		}
	}
	switch {
	case !o.meets(s.Retains):
	case f.is(o.value, callback):
		f.escape(o.value)
	default:
		f.share(f.locate(o.value), isPointer(o.value.Type()), func(i int) bool { return o.bits[i].meets(s.Retains) })
	}
}

// callBack applies a callback that caller runs, and reports whether it may collect.
func (f *flow) callBack(site ssa.CallInstruction, o operand, caller *summary, late bool) bool {
	if _, isNil := o.value.(*ssa.Const); isNil {
		return false
	}
	c := f.resolve(o.value)
	c.isCallback, c.postponed = true, caller.Unseen || o.meets(caller.Retains)
	f.apply(site, c, nil)
	if isLoopBody := c.fn != nil && c.fn.Synthetic == "range-over-func yield"; late || isLoopBody {
		if caller.Collects {
			f.collect(f.causeOf(site, caller))
		}
		f.apply(site, c, nil)
	}
	return c.summary.Collects
}

// written notes the references that a callee has stored in an operand's memory.
func (f *flow) written(s *summary, o operand) {
	if !o.meets(s.Writes) {
		return
	}
	at := f.locate(o.value)
	leaves := f.shapes.of(at.base.Type())
	for i, bits := range o.bits {
		if l := leaves[at.first+i]; bits.meets(s.Writes) && l.kind != callback && !o.row[i].payload {
			fresh := f.fresh(identity{at.base, at.first + i, assigned})
			fresh.viewed = l.kind == view
			f.write(place{base: at.base, first: at.first + i, n: 1, vague: bits.meets(s.Spoils)}, []status{fresh})
		}
	}
}

// define gives the result of a call its row.
func (f *flow) define(result *ssa.Call, s *summary, operands []operand) {
	leaves := f.shapes.of(result.Type())
	if len(leaves) == 0 {
		return
	}
	row := make([]status, len(leaves))
	for i, l := range leaves {
		var from set
		for j, sources := range s.Results {
			if j == i || len(s.Results) != len(leaves) {
				from = from.or(sources)
			}
		}
		object := identity{value: result, leaf: i}
		if from.meets(own) && f.canOwn(result, s, l) {
			row[i] = f.fresh(object)
			row[i].viewed = l.kind == view
		}
		for _, o := range operands {
			for j, source := range o.row {
				if o.bits[j].meets(from) && l.kind != callback {
					source.viewed = source.viewed || l.kind == view && !source.shared
					row[i] = row[i].join(source, object)
				}
			}
		}
		row[i].payload = (l.behind || l.kind == aggregate) && (row[i].payload || s.Payloads.meets(inputBit(i)))
		shared := s.Shared.meets(inputBit(i)) || len(s.Results) != len(leaves)
		if shared && row[i].held.empty() && (l.behind || l.kind == aggregate) {
			row[i].shared = true
		}
	}
	f.rows[result] = row
}

// canOwn reports whether a leaf of a result can hold a reference that the callee obtained
// itself. A generic callee's summary claims that for any value of a type parameter, so
// the claim is checked here against the actual type.
func (f *flow) canOwn(result *ssa.Call, s *summary, l leaf) bool {
	fn := result.Call.StaticCallee()
	if fn == nil || fn.Origin() == nil || l.kind == ref || l.kind == generic {
		return l.kind != callback
	}
	for i := range fn.Signature.Results().Len() {
		declared, actual := fn.Origin().Signature.Results().At(i).Type(), fn.Signature.Results().At(i).Type()
		_, isAnyValue := declared.(*types.TypeParam)
		if isAnyValue && !s.Copies || f.shapes.isGeneric(declared) && !f.shapes.mayHoldRefs(actual) {
			return false
		}
	}
	return l.kind != callback
}

func (f *flow) causeOf(site ssa.CallInstruction, s *summary) *cause {
	if f.causes[site] == nil {
		c := &cause{call: site, via: s.Via}
		if fn := site.Common().StaticCallee(); fn != nil && apiName(fn.Object()) != "" {
			c.via = apiName(fn.Object())
		}
		f.causes[site] = c
	}
	return f.causes[site]
}

func (f *flow) endOf(site ssa.CallInstruction, s *summary) *cause {
	if f.ends[site] == nil {
		f.ends[site] = &cause{call: site, via: s.Ends, ends: true}
	}
	return f.ends[site]
}
