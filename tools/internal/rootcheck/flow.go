package rootcheck

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A flow is one run over a function.
type flow struct {
	*program
	fn               *ssa.Function
	callbacksCollect bool // an assumption, for the summary's IfCallback
	live             *liveness

	values   set // the inputs that are references passed by value
	unrooted set // those that can go stale, and own: the ones to report here
	memory   set // the inputs that are the caller's memory

	*state
	instr ssa.Instruction
	final bool // states have settled, so effects and findings are recorded

	causes, ends map[ssa.CallInstruction]*cause // one of each for a call, so that states can be compared

	summary   *summary
	findings  []finding
	callsBack bool
}

func (p *program) interpret(fn *ssa.Function, callbacksCollect bool) *flow {
	f := &flow{
		program: p, fn: fn, callbacksCollect: callbacksCollect, unrooted: own, live: newLiveness(p, fn),
		causes:  map[ssa.CallInstruction]*cause{},
		ends:    map[ssa.CallInstruction]*cause{},
		summary: &summary{Results: make([]set, len(p.shapes.of(fn.Signature.Results())))},
	}
	blocks := fn.DomPreorder()
	entry, dirty := make([]*state, len(fn.Blocks)), make([]bool, len(fn.Blocks))
	entry[0], dirty[0] = f.begin(), true
	for slices.Contains(dirty, true) {
		for _, b := range blocks {
			if !dirty[b.Index] {
				continue
			}
			dirty[b.Index] = false
			exit := f.block(b, entry[b.Index])
			for i, next := range b.Succs {
				s := f.edge(exit, b, i)
				if entry[next.Index] == nil {
					entry[next.Index], dirty[next.Index] = s, true
				} else if entry[next.Index].join(s) {
					dirty[next.Index] = true
				}
			}
		}
	}
	f.final = true
	for _, b := range blocks {
		if entry[b.Index] != nil {
			f.block(b, entry[b.Index])
		}
	}
	if f.summary.Panicking && recovers(fn) {
		f.summary.Collects = true
	}
	return f
}

// begin gives each leaf of the inputs its member of a set.
func (f *flow) begin() *state {
	s := &state{rows: map[ssa.Value][]status{}, pins: map[identity]int{}}
	bit := 0
	for _, v := range inputs(f.fn) {
		param, isParam := v.(*ssa.Parameter)
		leaves := f.shapes.of(v.Type())
		f.summary.Widths = append(f.summary.Widths, len(leaves))
		for i, l := range leaves {
			in := status{held: inputBit(bit), object: identity{value: v, leaf: i}}
			bit++
			switch {
			case l.kind == callback && (!isParam || !f.is(v, callback)):
				in = status{shared: true}
			case l.behind || l.kind == aggregate:
				in.shared, f.memory = true, f.memory.or(in.held)
				if f.unrootedCaptures[v] {
					f.unrooted = f.unrooted.or(in.held)
				}
			case l.kind == ref:
				f.values = f.values.or(in.held)
				if !isParam || f.isMovable(param.Object(), f.fn) {
					f.unrooted = f.unrooted.or(in.held)
				}
			}
			s.rows[v] = append(s.rows[v], in)
		}
	}
	return s
}

func inputs(fn *ssa.Function) []ssa.Value {
	var all []ssa.Value
	for _, v := range fn.Params {
		all = append(all, v)
	}
	for _, v := range fn.FreeVars {
		all = append(all, v)
	}
	return all
}

func (f *flow) block(b *ssa.BasicBlock, entry *state) *state {
	f.state = entry.clone()
	for i, instr := range b.Instrs {
		if _, ok := instr.(*ssa.Call); ok {
			f.prune(b, i) // a collection visits every row
		}
		f.instr = instr
		f.step()
	}
	return f.state
}

// edge returns the state in which b's i'th successor is entered.
func (f *flow) edge(exit *state, b *ssa.BasicBlock, i int) *state {
	f.state = exit.clone()
	if branch, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If); ok {
		f.refine(branch, i == 0)
	}
	next, from := b.Succs[i], slices.Index(b.Succs[i].Preds, b)
	phis := map[ssa.Value][]status{}
	for _, instr := range next.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		// The phi gets a copy of the row, which is wrong if both names live on.
		if isPointer(phi.Type()) && f.live.at(f.locate(phi.Edges[from]).base, next, 0) || f.is(phi, callback) {
			f.escape(phi.Edges[from])
		}
		phis[phi] = f.convert(f.read(phi.Edges[from]), f.shapes.of(phi.Type()))
	}
	maps.Copy(f.rows, phis)
	f.prune(next, 0)
	return f.state
}

func (f *flow) prune(b *ssa.BasicBlock, index int) {
	maps.DeleteFunc(f.rows, func(v ssa.Value, _ []status) bool { return !f.live.at(v, b, index) })
}

func (f *flow) step() {
	if _, isPhi := f.instr.(*ssa.Phi); isPhi {
		return // see edge
	}
	if v, ok := f.instr.(ssa.Value); ok && f.locate(v).base == v {
		delete(f.rows, v) // from the last time round a loop
	}
	switch instr := f.instr.(type) {
	case *ssa.Call:
		f.call(instr)
	case *ssa.Defer:
		if !slices.Contains(f.deferred, instr) {
			f.deferred = append(f.deferred, instr)
		}
	case *ssa.RunDefers:
		for _, d := range slices.Backward(f.deferred) {
			f.call(d)
		}
	case *ssa.Go:
		for _, operand := range instr.Operands(nil) {
			f.giveAway(*operand)
		}
	case *ssa.Return:
		f.exit(instr)
	case *ssa.BinOp:
		f.binary(instr)
	case *ssa.UnOp:
		switch instr.Op {
		case token.MUL:
			f.load(instr, instr.X)
		case token.ARROW:
			f.receive(instr)
		}
	case *ssa.Index:
		f.load(instr, instr.X)
	case *ssa.Lookup:
		f.use(instr.Index)
		f.load(instr, instr.X)
	case *ssa.Next:
		f.load(instr, instr.Iter)
	case *ssa.Store:
		f.store(instr.Addr, f.locate(instr.Addr), instr.Val)
	case *ssa.MapUpdate:
		f.store(instr.Map, f.inside(instr.Map), instr.Key)
		f.store(instr.Map, f.inside(instr.Map), instr.Value)
	case *ssa.Convert:
		if f.locate(instr).base == instr && f.is(instr.X, view) {
			f.use(instr.X)
		}
	case *ssa.MakeInterface:
		f.use(instr.X)
		if !f.is(instr.X, aggregate) {
			f.escape(instr.X)
		}
	case *ssa.Send:
		f.giveAway(instr.X)
	case *ssa.Select:
		for _, c := range instr.States {
			f.giveAway(c.Send)
		}
		f.receive(instr)
	case *ssa.Field:
		if f.locate(instr).base == instr {
			f.receive(instr)
		}
	case *ssa.TypeAssert:
		f.receive(instr)
	}
}

func (f *flow) binary(op *ssa.BinOp) {
	x, y := joinAll(f.read(op.X)), joinAll(f.read(op.Y))
	switch {
	case f.shapes.isRef(op.Type()):
		if keepsAddress(op) {
			f.rows[op] = []status{x.join(y, identity{value: op})}
		}
	case x.object.path == payloadWord && y.object.path == payloadWord:
		// The collector does not trace these, so they are most likely numbers.
	case types.Identical(op.X.Type().Underlying(), types.Typ[types.String]),
		// A stale reference still differs from every immediate and immortal.
		(op.Op == token.EQL || op.Op == token.NEQ) && x.mayMove() && y.mayMove():
		f.use(op.X)
		f.use(op.Y)
	}
}

func (f *flow) exit(ret *ssa.Return) {
	var row []status
	for _, v := range ret.Results {
		for _, s := range f.convert(f.read(v), f.shapes.of(v.Type())) {
			if !s.shared && !s.stale.empty() {
				f.check(s, v)
			}
			row = append(row, s)
		}
		if f.is(v, callback) {
			f.escape(v)
		}
	}
	if !f.final {
		return
	}
	for i, s := range row[:min(len(row), len(f.summary.Results))] {
		if s.shared && (s.escaped || s.held.empty()) {
			f.summary.Shared = f.summary.Shared.or(inputBit(i))
		}
		if s.payload {
			f.summary.Payloads = f.summary.Payloads.or(inputBit(i))
		}
		if !s.pinned {
			f.summary.Results[i] = f.summary.Results[i].or(s.held)
		}
	}
	if f.collected != nil && !f.summary.Collects {
		f.summary.Collects, f.summary.Via = true, f.collected.via
		if !f.callbacksCollect {
			f.firstCause[f.fn] = f.collected
		}
	}
	f.summary.MayNotEnd = f.summary.MayNotEnd || !f.endedAlways
	if f.ended != nil && !fails(ret) { // a constructor that fails closes a heap of its own
		f.summary.Ends = cmp.Or(f.summary.Ends, f.ended.via)
	}
	bit := 0
	for i, v := range inputs(f.fn) {
		for leaf := range f.summary.Widths[i] {
			if f.pins[identity{value: v, leaf: leaf}] > 0 {
				f.summary.Pins = f.summary.Pins.or(inputBit(bit))
			}
			bit++
		}
		if !fails(ret) {
			f.summary.Spoils = f.summary.Spoils.or(joinAll(f.read(v)).stale.and(f.memory))
		}
	}
}

// use notes that the current instruction needs all of v to be valid.
func (f *flow) use(v ssa.Value) {
	for _, s := range f.read(v) {
		f.check(s, v)
	}
}

// check is use for one leaf of v. A stale input that only the caller can judge
// goes into the summary.
func (f *flow) check(s status, v ssa.Value) {
	if !f.final {
		return
	}
	f.summary.Uses = f.summary.Uses.or(s.held.minus(own))
	f.summary.Late = f.summary.Late.or(s.stale.minus(own).minus(f.values))
	switch {
	case !s.stale.meets(f.unrooted):
	case f.shapes.isGeneric(v.Type()):
		f.summary.StaleTypes = f.summary.StaleTypes.or(typeParams(deref(v.Type())))
	default:
		f.findings = append(f.findings, finding{value: v, use: f.instr, cause: s.cause})
	}
}
