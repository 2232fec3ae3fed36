package client

import (
	"slices"

	"other.test/fork/lib"
)

type machine struct {
	primitive func(*lib.VM) lib.Value
	native    func(args []lib.Value)
	compare   func(a, b lib.Value) bool
	done      func()
	hook      func(int8)
}

func (mc *machine) Install(vm *lib.VM) {
	mc.native = func(args []lib.Value) { vm.New(); args[0].Car() }
	mc.compare = func(a, b lib.Value) bool { return a == b }
	lib.Twice(func() { vm.New() })
	lib.Count(1, func() { vm.New() })
}

func (mc *machine) GivenAMutator(vm *lib.VM, v lib.Value) {
	mc.primitive(vm)
	v.Car() // want `after mc.primitive`
}

func (mc *machine) CapturedAMutator(vm *lib.VM, v lib.Value) {
	mc.native(vm.Stack)
	v.Car()                        // want `after mc.native`
	mc.native([]lib.Value{vm.Acc}) // want `still needed after mc.native`
}

func (mc *machine) MadeInAnotherPackage(v lib.Value) {
	mc.hook(1)
	v.Car() // want `after mc.hook`
}

func (mc *machine) Harmless(v lib.Value, err error, other interface {
	Flush()
	Size() int
}) {
	mc.compare(v, v)
	mc.done()
	_ = err.Error()
	other.Flush()
	v.Car()
}

func Interfaces(vm *lib.VM, node interface{ Eval(*lib.VM) }, port interface{ Flush() }) {
	v := vm.Acc
	node.Eval(vm)
	v.Car() // want `after node.Eval`
	v = vm.Acc
	port.Flush()
	v.Car() // want `after port.Flush`
}

func MethodValues(m M, a Ref) {
	alloc := m.Alloc
	alloc()
	a.Len() // want `after alloc`
}

func Closures(m M, a Ref) {
	size := func() int { return a.Len() }
	size()
	m.Alloc()
	size() // want `a is used after m.Alloc`
}

func RecursiveClosure(m M) {
	var tree func(uint16) Ref
	tree = func(depth uint16) Ref {
		left := tree(depth - 1)
		o := m.Alloc()
		o.Init(0, left) // want `left is used`
		return o
	}
	tree(3)
}

func Callbacks(vm *lib.VM, v lib.Value) {
	lib.Each(v, func(x lib.Value) { x.Car() })
	lib.Twice(func() { v.Car() })
	slices.IndexFunc(vm.Stack, lib.Value.IsFixnum)
	v.Car()
	lib.Each(vm.Acc, func(x lib.Value) { vm.Cons(x) }) // want `lib.Each holds an unrooted reference across a callback`
}

func CalledAgain(vm *lib.VM, v lib.Value) {
	lib.Twice(func() { vm.Cons(v) }) // want `v is .* after vm.Cons`
}

func once(f func()) { f() }

func CalledOnce(vm *lib.VM, v lib.Value) {
	once(func() { vm.Cons(v) })
}

func CalledByALibrary(vm *lib.VM, v lib.Value) {
	slices.IndexFunc([]int{1}, func(int) bool { return vm.New() == lib.False })
	v.Car() // want `after vm.New`
}

func around(v lib.Value, f func()) {
	f()
	v.Car() // want `v is used after f`
}

func LocalCallback(vm *lib.VM) { around(vm.Acc, func() { vm.New() }) }

func Iterators(vm *lib.VM, v lib.Value) {
	for x := range lib.All(v) {
		x.Car()
	}
	v.Car()
	for x := range lib.All(v) { // want `holds an unrooted reference across a callback`
		vm.Cons(x)
	}
}

func LoopBody(vm *lib.VM, v lib.Value) {
	for range slices.Values([]int{1, 2}) {
		vm.Cons(v) // want `v is used after vm.Cons`
	}
}

func Stored(vm *lib.VM, v lib.Value) func(uint32) {
	return func(uint32) {
		vm.New()
		v.Car() // want `v is used after vm.New`
	}
}

func StillCheckedOnceCaptured(vm *lib.VM, v lib.Value, keep *func() lib.Value) {
	*keep = func() lib.Value { return v }
	vm.New()
	v.Car() // want `v is used after vm.New`
}

func cells(list lib.Value) func(func(lib.Value) bool) {
	return func(yield func(lib.Value) bool) {
		for yield(list) {
			list = list.Car() // want `list is used after yield`
		}
	}
}

func LocalIterator(vm *lib.VM) {
	for range cells(vm.Acc) {
		vm.New()
	}
}

func WhileTheWorldIsStopped(m M, before Ref) {
	var all []Ref
	m.Walk(func(r Ref) { all = append(all, r) })
	first := all[0]
	before.Len()                        // want `before is used after m.Walk`
	m.Exclusive(func() { first.Len() }) // want `first is used after m.Exclusive`
}

func ReadWhileTheWorldIsStopped(m M) (r Ref) {
	m.Exclusive(func() { r = m.Root(0).Get() })
	return r
}

func eachCar(list lib.Value, f func(lib.Value)) {
	lib.Each(list, func(p lib.Value) { f(p.Car()) }) // want `lib.Each holds an unrooted reference`
}

func WrappedCallback(vm *lib.VM) {
	eachCar(vm.Acc, func(lib.Value) { vm.New() })
}
