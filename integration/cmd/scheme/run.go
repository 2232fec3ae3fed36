package main

import "example.com/weft.git/gccore"

// A register is the index of a word in the current frame.
type register = uint16

// maxRegisters leaves room above the last for the slow path's operands.
const maxRegisters = 65_000

// A frame is long enough for any register, so that none needs a bounds check.
type frame = [1 << 16]value

type instruction struct {
	op      opcode
	when    bool // a flag, for the opcodes that name it
	a, b, c register
	k       int32
	jump    int32 // from the next instruction
}

// A site is what only the slow path needs to know about an instruction.
type site struct {
	position
	name      string     // of the variable or procedure
	primitive *primitive // that the instruction stands for
	link, top int        // as in [function]
}

type opcode uint8

const (
	opHalt      opcode = iota
	opEntry            // never run: a procedure has k parameters, and the last takes the rest if when
	opMove             // a = b
	opGlobal           // a = global k; it must be bound, unless when
	opSetGlobal        // global k = b; it must be bound, unless when
	opFree             // a = slot k of the closure in b
	opBox              // a = a new box of a
	opUnbox            // a = the content of b
	opSetBox           // the content of b = c
	opClosure          // a = a closure of the code at k, over c registers from b
	opJump
	opCall      // a = the result for the b arguments from a, of global k or else the next register
	opTailCall  // the same, in place of the frame whose link is c
	opPrimitive // the same, of primitive k
	opReturn    // b, from the frame whose link is c

	// The rest are the common cases of primitives, of b and c.
	opPath // cars and cdrs, by the bits of k from the lowest, up to a last 1
	opCons
	opVectorRef
	opAdd
	opSubtract

	// These are tests, which jump if they fail.
	opTrue
	opSame    // eq?
	opSameK   // eq? to the immediate k
	opCompare // a is the set of orders that count as true
	opPair
)

func (op opcode) isTest() bool { return op >= opTrue }

// run executes instructions until it meets opHalt. Each case handles what is
// common and cannot collect, and then continues. All else falls to the bottom, so
// nothing in here is ever rooted, and no call makes Go spill its registers.
func (vm *machine) run() {
	code, pc, r := vm.code, vm.pc, (*frame)(vm.stack[vm.fp:])
	for {
		in := &code[pc]
		pc++
		switch in.op {
		case opHalt:
			return
		case opMove:
			r[in.a] = r[in.b]
			continue
		case opGlobal:
			if v := vm.globals[in.k]; v != unbound || in.when {
				r[in.a] = v
				continue
			}
		case opSetGlobal:
			if g := &vm.globals[in.k]; *g != unbound || in.when {
				*g = r[in.b]
				continue
			}
		case opFree:
			r[in.a] = field(r[in.b], int(in.k))
			continue
		case opUnbox:
			if v := field(r[in.b], 0); v != unbound {
				r[in.a] = v
				continue
			}
		case opJump:
			pc += int(in.jump)
			continue

		case opCall, opTailCall:
			callee := r[in.a+in.b]
			if in.k != 0 {
				callee = vm.globals[in.k]
			}
			if !is(callee, closureKind) {
				break
			}
			entry := intOf(field(callee, 0))
			if e := &code[entry]; e.k != int32(in.b) || e.when {
				break
			}
			if in.op == opTailCall {
				back := r[in.c+1]
				for i := range in.b {
					r[i] = r[in.a+i]
				}
				r[in.b], r[in.b+1], pc = callee, back, entry+1
				continue
			}
			if vm.fp < spillAt {
				vm.fp += int(in.a)
				r = (*frame)(vm.stack[vm.fp:])
				r[in.b], r[in.b+1], pc = callee, returnAddress(pc, int(in.a)), entry+1
				continue
			}
		case opReturn:
			if back, drop := splitAddress(r[in.c+1]); drop <= vm.fp {
				r[0] = r[in.b]
				vm.fp -= drop
				pc, r = back, (*frame)(vm.stack[vm.fp:])
				continue
			}

		case opPath:
			v, path := r[in.b], in.k
			for ; path > 1 && is(v, pairKind); path >>= 1 {
				v = field(v, int(path&1))
			}
			if path == 1 {
				r[in.a] = v
				continue
			}
		case opCons:
			if o := vm.m.TryAlloc(vm.layouts[pairKind]); o != gccore.Nil {
				o.InitWord(0, r[in.b])
				o.InitWord(1, r[in.c])
				r[in.a] = value(o)
				continue
			}
		case opVectorRef:
			if v, i := r[in.b], r[in.c]; is(v, vectorKind) && isFixnum(i) && uint(intOf(i)) < uint(v.Ref().Len()) {
				r[in.a] = field(v, intOf(i))
				continue
			}
		case opAdd: // without untagging; the signs show an overflow
			x, y := r[in.b], r[in.c]
			if sum := x + y - 1; isFixnum(x&y) && int((sum^x)&(sum^y)) >= 0 {
				r[in.a] = sum
				continue
			}
		case opSubtract:
			x, y := r[in.b], r[in.c]
			if difference := x - y + 1; isFixnum(x&y) && int((x^y)&(x^difference)) >= 0 {
				r[in.a] = difference
				continue
			}

		case opTrue:
			pc = in.after(pc, r[in.b] != falseValue)
			continue
		case opSame:
			pc = in.after(pc, r[in.b] == r[in.c])
			continue
		case opSameK:
			pc = in.after(pc, r[in.b] == value(in.k))
			continue
		case opPair:
			pc = in.after(pc, is(r[in.b], pairKind))
			continue
		case opCompare:
			if x, y := r[in.b], r[in.c]; isFixnum(x & y) {
				pc = in.after(pc, orderOf(int(x), int(y))&in.a != 0)
				continue
			}
		}
		vm.pc = pc
		vm.slow(in, r)
		code, pc, r = vm.code, vm.pc, (*frame)(vm.stack[vm.fp:])
	}
}

// after returns where a test goes on.
func (in *instruction) after(pc int, passed bool) int {
	if passed {
		return pc
	}
	return pc + int(in.jump)
}

// slow executes an instruction that run could not. It may collect, and so first
// tells the collector which registers are live.
func (vm *machine) slow(in *instruction, r *frame) {
	if in.op == opPrimitive {
		vm.sp = vm.fp + int(in.a+in.b)
		vm.finish(vm.invoke(primitives[in.k], r[in.a:in.a+in.b]))
		return
	}
	s := &vm.sites[vm.pc-1]
	vm.sp, vm.running = vm.fp+s.top, 0
	switch in.op {
	case opGlobal, opSetGlobal:
		panic(failure("unbound variable: %s", s.name))
	case opUnbox:
		panic(failure("%s is used before its definition", s.name))
	case opBox:
		r[in.a] = vm.make(boxKind, r[in.a])
	case opSetBox:
		vm.m.StoreWord(r[in.b].Ref(), 0, r[in.c])
	case opClosure:
		o := vm.alloc(closureKind, 1+int(in.c), 0)
		o.InitWord(0, fixnum(int(in.k)))
		for i, v := range r[in.b : in.b+in.c] {
			o.InitWord(1+i, v)
		}
		r[in.a] = value(o)
	case opReturn:
		back, drop := splitAddress(r[in.c+1])
		r[0] = r[in.b]
		vm.pc, vm.fp, vm.sp = back, vm.fp-drop, vm.fp+1
		vm.refill()
	case opCall, opTailCall:
		if in.k != 0 {
			if r[in.a+in.b] = vm.globals[in.k]; r[in.a+in.b] == unbound {
				panic(failure("unbound variable: %s", s.name))
			}
		}
		vm.sp += int(in.b) + 1
		vm.call(in, int(in.b))
	default:
		p, base := s.primitive, vm.push(r[in.b])
		if p.operands() == 2 {
			vm.push(r[in.c])
		}
		if result := vm.invoke(p, vm.stack[base:vm.sp]); in.op.isTest() {
			vm.pc = in.after(vm.pc, result != falseValue)
		} else {
			r[in.a] = result
		}
	}
}
