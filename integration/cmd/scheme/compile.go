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

// maxCaptures bounds the code of nested procedures, each of which copies the variables of those around it.
const maxCaptures = 250_000

// locate returns a register that holds a local variable, or its box.
func (f *function) locate(r reference) register {
	switch {
	case r.owner == f:
		return register(r.register)
	case r.variable == f.self && !r.boxed():
		return register(f.link)
	}
	i := slices.Index(f.free, r.variable)
	if i < 0 {
		if f.vm.captures++; f.vm.captures > maxCaptures {
			r.fail("a program's procedures can capture at most %d variables in all", maxCaptures)
		}
		i, f.free = len(f.free), append(f.free, r.variable)
	}
	f.emit(r.position, instruction{op: opFree, a: register(f.top), b: register(f.link), k: int32(1 + i)})
	return register(f.claim(r.position))
}

// fetch sends a local variable, or its box, to dst.
func (f *function) fetch(r reference, dst target) {
	base := f.top
	f.deliver(int(f.locate(r)), dst)
	f.top = base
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

// unless jumps to a label if e is false, and otherwise goes on.
func (f *function) unless(e expr, to *label) {
	base := f.top
	if and, ok := e.(conditional); ok && and.otherwise == no {
		f.unless(and.test, to)
		f.unless(and.then, to)
	} else if c, ok := e.(*call); ok && f.opcode(c).isTest() {
		f.jump(c.position, f.inline(c), to).primitive = f.primitive(c)
	} else {
		f.jump(position{}, instruction{op: opTrue, b: f.operand(position{}, e)}, to)
	}
	f.top = base
}

func (c constant) compile(f *function, dst target) {
	if dst != discarded {
		f.vm.compiling = c.position
		f.produce(c.position, instruction{op: opGlobal, k: int32(f.vm.keep(f.vm.datum(c.syntax))), when: true}, f.top, dst)
	}
}

func (r reference) compile(f *function, dst target) {
	switch base := f.top; {
	case r.global != 0:
		f.produce(r.position, instruction{op: opGlobal, k: int32(r.global)}, base, dst).name = r.name
	case r.boxed():
		f.produce(r.position, instruction{op: opUnbox, b: f.locate(r)}, base, dst).name = r.name
	default:
		f.fetch(r, dst)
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
	f.unless(c.test, &otherwise)
	if c.then.compile(f, dst); dst != returned {
		f.jump(position{}, instruction{op: opJump}, &end)
	}
	f.place(otherwise)
	c.otherwise.compile(f, dst)
	f.place(end)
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
	last := literal(unspecified)
	for _, s := range b.steps {
		last.compile(f, discarded)
		last = s
	}
	last.compile(f, dst)
	f.top = base
}

// assemble adds the procedure's code to the machine's.
func (l *lambda) assemble(vm *machine) (entry int, free []*variable) {
	f := &function{vm: vm, self: l.self, link: len(l.params), top: len(l.params) + 1}
	f.claim(l.position)
	f.emit(l.position, instruction{op: opEntry, k: int32(len(l.params)), when: l.variadic}).name = l.name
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
		f.fetch(reference{l.position, v}, target(f.top))
		f.claim(l.position)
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

// opcode returns the instruction that does the common case of c, or else opHalt.
func (f *function) opcode(c *call) opcode {
	if p := f.primitive(c); p != nil && len(c.args) == p.operands() {
		return p.inline.op
	}
	return opHalt
}

// inline evaluates the operands of a call that has an opcode, and returns its instruction.
func (f *function) inline(c *call) instruction {
	in := f.primitive(c).inline
	if in.b = f.operand(c.position, c.args[0]); len(c.args) == 2 {
		in.c = f.operand(c.position, c.args[1])
	}
	return in
}

func (c *call) compile(f *function, dst target) {
	base, p := f.top, f.primitive(c)
	switch op := f.opcode(c); {
	case op.isTest():
		conditional{c, literal(trueValue), no}.compile(f, dst)
		return
	case op != opHalt:
		f.produce(c.position, f.inline(c), base, dst).primitive = p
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
