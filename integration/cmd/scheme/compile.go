package main

import "slices"

// A target says where an expression's value goes: a register, or one of these.
type target int

const (
	discarded target = -1
	returned  target = -2
)

// A function is a procedure being compiled. Registers are handed out like a
// stack, and all below top hold values. So the roots of a frame are exact: the
// collector sees neither leftovers nor dead temporaries.
type function struct {
	vm    *machine
	self  *variable
	link  int // the register of the closure; the next holds the return address
	top   int
	free  []*variable
	code  []instruction
	sites []site
}

// emit adds an instruction, and returns its site for the caller to add to.
func (f *function) emit(at position, in instruction) *site {
	f.code = append(f.code, in)
	f.sites = append(f.sites, site{position: at, link: f.link, top: f.top})
	return &f.sites[len(f.sites)-1]
}

// produce emits an instruction that writes register a, and sees that the value
// reaches dst. The registers from base up hold its operands, and are then free.
func (f *function) produce(at position, in instruction, base int, dst target) *site {
	if in.a = register(base); dst >= 0 {
		in.a = register(dst)
	}
	index := len(f.sites)
	f.emit(at, in)
	f.top = base
	f.deliver(int(in.a), dst)
	return &f.sites[index]
}

// deliver sends the value in a register to dst.
func (f *function) deliver(from int, dst target) {
	switch {
	case dst == returned:
		f.emit(position{}, instruction{op: opReturn, b: register(from), c: register(f.link)})
	case dst != discarded && from != int(dst):
		f.emit(position{}, instruction{op: opMove, a: register(dst), b: register(from)})
	}
}

// claim takes the register at the top, which has just been given a value.
func (f *function) claim(at position) int {
	if f.top++; f.top > maxRegisters {
		at.fail("a procedure can hold at most %d variables and arguments at once", maxRegisters)
	}
	return f.top - 1
}

// push evaluates e into a new register.
func (f *function) push(at position, e expr) int {
	e.compile(f, target(f.top))
	return f.claim(at)
}

// operand is push, except that a variable stays in its own register.
func (f *function) operand(at position, e expr) register {
	if r, ok := e.(reference); ok && r.global == 0 && !r.boxed() {
		return f.locate(r)
	}
	return register(f.push(at, e))
}

// locate returns a register that holds a local variable, or its box.
func (f *function) locate(r reference) register {
	switch {
	case r.owner == f:
		return register(r.register)
	case r.variable == f.self && !r.boxed():
		return register(f.link)
	}
	return register(f.push(r.position, captured(r)))
}

// A captured is a local variable as a closure holds it: in its box, if it has one.
type captured reference

func (c captured) compile(f *function, dst target) {
	if c.owner == f || c.variable == f.self && !c.boxed() {
		f.deliver(int(f.locate(reference(c))), dst)
		return
	}
	i := slices.Index(f.free, c.variable)
	if i < 0 {
		i, f.free = len(f.free), append(f.free, c.variable)
	}
	f.produce(c.position, instruction{op: opFree, b: register(f.link), k: int32(1 + i)}, f.top, dst)
}

// A label collects the jumps to one place that is still ahead.
type label []int

func (f *function) jump(at position, in instruction, to *label) *site {
	*to = append(*to, len(f.code))
	return f.emit(at, in)
}

func (f *function) place(l label) {
	for _, from := range l {
		f.code[from].jump = int32(len(f.code) - from - 1)
	}
}

// branch jumps to a label if the truth of e is when, and otherwise goes on.
func (f *function) branch(e expr, when bool, to *label) {
	var past label
	defer func(base int) { f.top = base; f.place(past) }(f.top)
	// both handles an and or an or, which is settled if first's truth is settles.
	both := func(first, second expr, settles bool) {
		if settles == when {
			f.branch(first, settles, to)
		} else {
			f.branch(first, settles, &past)
		}
		f.branch(second, when, to)
	}
	switch e := e.(type) {
	case either:
		both(e.first, e.second, true)
		return
	case conditional:
		if k, ok := immediate(e.otherwise); ok && value(k) == falseValue {
			both(e.test, e.then, false)
			return
		}
	case *call:
		p := f.primitive(e)
		if p != nil && p.name == "not" {
			f.branch(e.args[0], !when, to)
			return
		}
		if in, ok := f.inline(e, p, true); ok {
			in.when = when
			f.jump(e.position, in, to).primitive = p
			return
		}
	}
	f.jump(position{}, instruction{op: opSameK, b: f.operand(position{}, e), k: int32(falseValue), when: !when}, to)
}

// immediate returns the value of a constant that fits in an instruction.
func immediate(e expr) (k int32, ok bool) {
	c, ok := e.(constant)
	if !ok || c.shape != atomSyntax {
		return 0, false
	}
	return int32(c.atom), value(int32(c.atom)) == c.atom
}

func (c constant) compile(f *function, dst target) {
	if k, ok := immediate(c); dst == discarded {
		return
	} else if ok {
		f.produce(c.position, instruction{op: opImmediate, k: k}, f.top, dst)
		return
	}
	f.vm.compiling = c.position
	f.produce(c.position, instruction{op: opGlobal, k: int32(f.vm.keep(f.vm.datum(c.syntax)))}, f.top, dst)
}

func (r reference) compile(f *function, dst target) {
	switch base := f.top; {
	case r.global != 0:
		f.produce(r.position, instruction{op: opGlobal, k: int32(r.global)}, base, dst).name = r.name
	case r.boxed():
		f.produce(r.position, instruction{op: opUnbox, b: f.locate(r)}, base, dst).name = r.name
	default:
		captured(r).compile(f, dst)
	}
}

func (a assignment) compile(f *function, dst target) {
	switch base := f.top; {
	case a.global != 0:
		in := instruction{op: opSetGlobal, b: f.operand(a.position, a.value), k: int32(a.global), when: a.defines}
		f.emit(a.position, in).name = a.name
		f.top = base
	case a.boxed():
		f.emit(a.position, instruction{op: opSetBox, c: f.operand(a.position, a.value), b: f.locate(a.reference)})
		f.top = base
	default:
		a.register = f.push(a.position, a.value)
		a.owner = f
	}
	literal(unspecified).compile(f, dst)
}

func (c conditional) compile(f *function, dst target) {
	var otherwise, end label
	f.branch(c.test, false, &otherwise)
	if c.then.compile(f, dst); dst != returned {
		f.jump(position{}, instruction{op: opJump}, &end)
	}
	f.place(otherwise)
	c.otherwise.compile(f, dst)
	f.place(end)
}

func (e either) compile(f *function, dst target) {
	with(&syntax{}, e.first, func(first expr) expr { return conditional{first, first, e.second} }).compile(f, dst)
}

// adopt makes a register the home of v, and boxes what is in it if need be.
func (f *function) adopt(at position, v *variable, home int) {
	if v.owner, v.register = f, home; v.boxed() {
		f.emit(at, instruction{op: opBox, a: register(home)})
	}
}

func (b *block) compile(f *function, dst target) {
	base := f.top
	for _, v := range b.variables {
		if v.boxed() {
			f.adopt(b.position, v, f.push(b.position, literal(unbound)))
		}
	}
	if len(b.steps) == 0 {
		literal(unspecified).compile(f, dst)
	}
	for i, s := range b.steps {
		if i < len(b.steps)-1 {
			s.compile(f, discarded)
		} else {
			s.compile(f, dst)
		}
	}
	f.top = base
}

func (l *loop) compile(f *function, dst target) {
	base := f.top
	for _, e := range l.inits {
		f.push(l.position, e)
	}
	l.start = len(f.code)
	for i, v := range l.params {
		f.adopt(l.position, v, base+i)
	}
	l.body.compile(f, dst)
	f.top = base
}

// again starts a loop's next round. The variables must change all at once, so
// each new value but the last waits in a register of its own.
func (l *loop) again(f *function, args []expr) {
	base := f.top
	var changed []int
	for i, e := range args {
		if r, ok := e.(reference); !ok || r.variable != l.params[i] || r.boxed() {
			changed = append(changed, i)
		}
	}
	for n, i := range changed {
		if n < len(changed)-1 {
			f.push(l.position, args[i])
			continue
		}
		args[i].compile(f, target(l.params[i].register))
		for held, j := range changed[:n] {
			f.deliver(base+held, target(l.params[j].register))
		}
	}
	f.emit(l.position, instruction{op: opJump, jump: int32(l.start - len(f.code) - 1)})
	f.top = base
}

func (l *lambda) arity() (least, most int) {
	if l.variadic {
		return len(l.params) - 1, many
	}
	return len(l.params), len(l.params)
}

// assemble adds the procedure's code to the machine's.
func (l *lambda) assemble(vm *machine) (entry int, free []*variable) {
	f := &function{vm: vm, self: l.self, link: len(l.params), top: len(l.params) + 1}
	f.claim(l.position)
	least, most := l.arity()
	f.emit(l.position, instruction{op: opEntry, k: int32(least), when: most == many}).name = l.name
	for i, v := range l.params {
		f.adopt(l.position, v, i)
	}
	l.body.compile(f, returned)
	entry = len(vm.code)
	vm.code, vm.sites = append(vm.code, f.code...), append(vm.sites, f.sites...)
	return entry, f.free
}

func (l *lambda) compile(f *function, dst target) {
	entry, free := l.assemble(f.vm)
	base := f.top
	if len(free) == 0 {
		f.vm.compiling = l.position
		f.produce(l.position, instruction{op: opGlobal, k: int32(f.vm.keep(f.vm.make(closureKind, fixnum(entry))))}, base, dst)
		return
	}
	for _, v := range free {
		f.push(l.position, captured{l.position, v})
	}
	f.produce(l.position, instruction{op: opClosure, b: register(base), c: register(len(free)), k: int32(entry)}, base, dst)
}

// known returns the callee's value, if the program never changes it.
func (f *function) known(c *call) value {
	if r, ok := c.callee.(reference); ok && r.global != 0 && !r.assigned {
		return f.vm.globals[r.global]
	}
	return unbound
}

// primitive returns the primitive that c is sure to call, if the arguments suit it.
func (f *function) primitive(c *call) *primitive {
	if v := f.known(c); isPrimitive(v) {
		if p := primitiveOf(v); p.run != nil && p.takes(len(c.args)) {
			return p
		}
	}
	return nil
}

// inline evaluates the operands of a call that has an instruction of its own,
// either a test or one with a result, and returns that instruction.
func (f *function) inline(c *call, p *primitive, test bool) (in instruction, ok bool) {
	if p == nil {
		return in, false
	}
	in = p.inline
	if in.op == opHalt || len(c.args) != in.op.operands() || in.op.isTest() != test {
		return in, false
	}
	in.b = f.operand(c.position, c.args[0])
	if len(c.args) == 2 {
		if k, ok := immediate(c.args[1]); ok && in.op.hasImmediateForm() && (in.op == opSame || isFixnum(value(k))) {
			in.op, in.k = in.op+1, k
		} else {
			in.c = f.operand(c.position, c.args[1])
		}
	}
	return in, true
}

func (c *call) compile(f *function, dst target) {
	if c.repeat != nil {
		c.repeat.again(f, c.args)
		return
	}
	base, p := f.top, f.primitive(c)
	if in, ok := f.inline(c, p, false); ok {
		f.produce(c.position, in, base, dst).primitive = p
		return
	}
	for _, e := range c.args {
		f.push(c.position, e)
	}
	in := instruction{op: opCall, a: register(base), b: register(len(c.args)), c: register(f.link)}
	var name string
	switch r, ok := c.callee.(reference); {
	case p != nil:
		in.op, in.k = opPrimitive, int32(p.index)
	case ok && r.global != 0:
		in.k, name = int32(r.global), r.name
	default:
		f.push(c.position, c.callee)
	}
	// A procedure of the prelude reports errors at its caller's line, so the caller
	// has to stay, except where the language promises a tail call.
	stays := is(f.known(c), closureKind) && name != "call-with-values"
	if dst == returned && p == nil && !stays {
		in.op = opTailCall
	}
	f.top = base
	f.emit(c.position, in).name = name
	f.deliver(base, dst) // after a tail call, this is for primitives only
}
