package main

import (
	"math"
	"slices"

	"example.com/weft.git/gccore"
)

// This file is the binding to the collector. Two rules hold in the whole
// interpreter:
//
//   - After any call that allocates, a value in a Go variable is stale. So a
//     function reads its values again from the stack, or roots them. Those here
//     root their own arguments.
//   - InitWord is only for the object that was allocated last. Any other store
//     goes through the mutator's StoreWord or CopySlots, which are the write barrier.

// enqueuing is how the collector finds an object's children.
type enqueuing string

const (
	bySlots   enqueuing = "slots"   // it reads the slots itself, guided by the encoding
	byObjects enqueuing = "objects" // it asks the interpreter to name them
)

// describe tells the heap of the interpreter's layouts and roots.
func (vm *machine) describe(style enqueuing) {
	for k := pairKind; k < symbolKind; k++ {
		spec := kinds[k]
		if spec.Encoding = encoding; style == byObjects {
			spec.Scan = scanObject
		}
		vm.layouts[k] = must(vm.heap.Define(spec))
	}
	for name, words := range map[string]func() []value{
		"stack":   func() []value { return vm.stack[:vm.sp] },
		"globals": func() []value { return vm.globals },
	} {
		roots := gccore.Roots{Name: name, Encoding: encoding, Stack: words}
		if style == byObjects {
			roots = gccore.Roots{Name: name, Scan: func(visit func(gccore.Ref) gccore.Ref) { encoding.VisitAll(words(), visit) }}
		}
		must(vm.heap.AddRoots(roots))
	}
}

func scanObject(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
	for i := range o.Len() {
		o.InitWord(i, encoding.Visit(o.Word(i), visit))
	}
}

// root keeps v valid until the current scope closes.
func (vm *machine) root(v value) gccore.WordLocal { return vm.m.RootWord(encoding, v) }

// keep makes v a root for good, and returns its index in vm.globals.
func (vm *machine) keep(v value) int {
	vm.globals = append(vm.globals, v)
	return len(vm.globals) - 1
}

// alloc returns an object whose slots the caller must fill before it allocates
// again.
func (vm *machine) alloc(k kind, slots, bytes int) gccore.Ref {
	return must(vm.m.AllocSized(vm.layouts[k], slots, bytes))
}

// gather makes an object of values that lie on the stack. The collector updates
// them there, so they need no other root.
func (vm *machine) gather(k kind, onStack []value) value {
	o := vm.alloc(k, len(onStack), 0)
	for i, v := range onStack {
		o.InitWord(i, v)
	}
	return value(o)
}

// make makes an object of a fixed size, of values from anywhere.
func (vm *machine) make(k kind, fields ...value) value {
	o := vm.m.TryAlloc(vm.layouts[k])
	if o == gccore.Nil {
		base := vm.push(fields...)
		v := vm.gather(k, vm.stack[base:vm.sp])
		vm.sp = base
		return v
	}
	for i, v := range fields {
		o.InitWord(i, v)
	}
	return value(o)
}

func (vm *machine) cons(first, rest value) value { return vm.make(pairKind, first, rest) }

// list makes a list of values that lie on the stack.
func (vm *machine) list(onStack []value) value {
	list := null
	for _, v := range slices.Backward(onStack) {
		list = vm.cons(v, list)
	}
	return list
}

func (vm *machine) flonum(f float64) value {
	o := must(vm.m.Alloc(vm.layouts[flonumKind]))
	*o.PayloadWord(0) = value(math.Float64bits(f))
	return value(o)
}

func (vm *machine) blankString(length int) value {
	return value(vm.alloc(stringKind, 0, min(length, maxFixnum/4)*4)) // too large, but no overflow
}

func (vm *machine) string(text string) value {
	runes := []rune(text)
	s := vm.blankString(len(runes))
	copy(asString(s), runes)
	return s
}

// symbol interns a name. The table is weak, so a symbol lasts only while the program can tell.
func (vm *machine) symbol(name string) value {
	return value(must(vm.refs.Intern(vm.m, vm.globals[symbolTable].Ref(), name)))
}

func (vm *machine) asSymbol(v value) string { return string(vm.symbols.Bytes(as(v, symbolKind))) }

// datum makes the value of a quotation.
func (vm *machine) datum(s *syntax) value {
	switch s.shape {
	case atomSyntax:
		return s.atom
	case flonumSyntax:
		return vm.flonum(s.float)
	case stringSyntax:
		return vm.string(s.text)
	case symbolSyntax:
		return vm.symbol(s.text)
	}
	defer vm.m.Scope().Close()
	list := vm.root(null)
	if s.tail != nil {
		list.Set(vm.datum(s.tail))
	}
	for _, item := range slices.Backward(s.items) {
		first := vm.datum(item) // before the list is read, since it may move the list
		list.Set(vm.cons(first, list.Get()))
	}
	if s.shape == vectorSyntax {
		return vm.listToVector(list.Get())
	}
	return list.Get()
}
