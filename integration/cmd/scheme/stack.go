package main

// The stack is a small window on a chain of segments in the heap. When the window
// fills, its oldest words move to a new segment, and they come back when a return
// needs them. So only the heap's limit bounds recursion, a deep stack ages like
// any other data, and what it took is freed by collection.
const (
	segmentWords = 500
	spillAt      = 3 * segmentWords
	// Above that: the rest of the caller, the callee, and a frame for an error.
	stackWords = spillAt + 3*len(frame{})
)

// returnAddress is a fixnum that says where a caller goes on, and how far below
// the callee's frame its own starts.
func returnAddress(pc, drop int) value { return fixnum(pc<<16 | drop) }

func splitAddress(v value) (pc, drop int) { return intOf(v) >> 16, int(register(intOf(v))) }

// push adds roots to the stack, and returns the index of the first.
func (vm *machine) push(values ...value) (base int) {
	base = vm.sp
	for _, v := range values {
		vm.stack[vm.sp] = v
		vm.sp++
	}
	return base
}

// spill makes room for a call.
func (vm *machine) spill() {
	for vm.fp >= spillAt {
		o := vm.gather(segmentKind, vm.stack[:segmentWords+1]).Ref()
		o.InitWord(segmentWords, vm.globals[segments])
		vm.globals[segments] = value(o)
		copy(vm.stack, vm.stack[segmentWords:vm.sp])
		vm.shift(-segmentWords)
	}
}

// refill brings segments back until the window has all of the current frame.
func (vm *machine) refill() {
	for vm.fp < 0 {
		o := vm.globals[segments].Ref()
		vm.globals[segments] = o.Word(segmentWords)
		copy(vm.stack[segmentWords:], vm.stack[:max(vm.sp, 0)])
		for i := range segmentWords {
			vm.stack[i] = o.Word(i)
		}
		vm.shift(segmentWords)
	}
}

func (vm *machine) shift(words int) {
	vm.fp, vm.sp, vm.spilled = vm.fp+words, vm.sp+words, vm.spilled-words
}

// where returns the newest instruction in progress that is not the prelude's.
func (vm *machine) where() value {
	pc, fp := vm.pc, vm.fp
	segment, base := vm.globals[segments], -segmentWords // base is the index of its first word
	word := func(i int) value {
		if i >= 0 {
			return vm.stack[i]
		}
		for ; i < base; base -= segmentWords {
			segment = field(segment, segmentWords)
		}
		return field(segment, i-base)
	}
	for pc > 0 && vm.sites[pc-1].file == preludeFile {
		back, drop := splitAddress(word(fp + vm.sites[pc-1].link + 1))
		pc, fp = back, fp-drop
	}
	return fixnum(max(pc-1, 0))
}

// finish gives the result to the call that is in progress.
func (vm *machine) finish(result value) { vm.stack[vm.fp+int(vm.code[vm.pc-1].a)] = result }

// invoke runs a primitive on arguments that lie on the stack.
func (vm *machine) invoke(p *primitive, args []value) value {
	vm.running = p.index
	return p.run(vm, args)
}

// call calls any procedure. The stack ends with n arguments and then the callee.
func (vm *machine) call(in *instruction, n int) {
	switch callee := vm.stack[vm.sp-1]; {
	case is(callee, closureKind):
		vm.enter(in, n)
	case is(callee, boundKind): // it is its own last argument
		p := primitiveOf(field(callee, 0))
		if !p.takes(n) {
			panic(wrongCount(vm.asSymbol(field(callee, boundName)), p.least, p.most, n))
		}
		vm.finish(vm.invoke(p, vm.stack[vm.sp-1-n:vm.sp]))
	case !isPrimitive(callee):
		panic(expected("procedure", callee))
	default:
		p := primitiveOf(callee)
		if !p.takes(n) {
			panic(wrongCount(p.name, p.least, p.most, n))
		}
		if vm.sp--; p.run == nil {
			vm.apply(in, n)
		} else {
			vm.finish(vm.invoke(p, vm.stack[vm.sp-n:vm.sp]))
		}
	}
}

// enter is call for a closure. All that can fail comes before the frame changes.
func (vm *machine) enter(in *instruction, n int) {
	entry := intOf(field(vm.stack[vm.sp-1], 0))
	params, variadic := int(vm.code[entry].k), vm.code[entry].when
	switch {
	case variadic && n >= params-1:
		first := vm.sp - 1 - (n - (params - 1))
		rest := vm.list(vm.stack[first : vm.sp-1])
		callee := vm.stack[vm.sp-1]
		vm.sp = first
		vm.push(rest, callee)
	case variadic:
		panic(wrongCount(vm.sites[entry].name, params-1, many, n))
	case n != params:
		panic(wrongCount(vm.sites[entry].name, params, params, n))
	}
	if in.op == opTailCall {
		back := vm.stack[vm.fp+int(in.c)+1]
		vm.sp = vm.fp + copy(vm.stack[vm.fp:], vm.stack[vm.fp+int(in.a):vm.sp])
		vm.push(back)
	} else {
		vm.spill()
		vm.push(returnAddress(vm.pc, int(in.a)))
		vm.fp += int(in.a)
	}
	vm.pc = entry + 1
}

// apply is call for apply itself, whose n arguments end the stack.
func (vm *machine) apply(in *instruction, n int) {
	vm.running = primitivesByName["apply"].index
	length := asList(vm.stack[vm.sp-1])
	if need := vm.sp + length + len(frame{}); need > len(vm.stack) {
		// The arguments get a larger window, for as long as the call takes to start.
		bytes, usual := need*8, vm.stack
		check(vm.m.Charge(bytes))
		vm.stack = make([]value, need)
		copy(vm.stack, usual[:vm.sp])
		defer func() {
			copy(usual, vm.stack)
			vm.stack, vm.sp = usual, min(vm.sp, len(usual))
			vm.heap.Uncharge(bytes)
		}()
	}
	args := vm.stack[vm.sp-n : vm.sp]
	callee, list := args[0], args[n-1]
	copy(args, args[1:n-1])
	for vm.sp -= 2; list != null; list = cdr(list) {
		vm.push(car(list))
	}
	vm.push(callee)
	vm.running = 0
	vm.call(in, n-2+length)
}
