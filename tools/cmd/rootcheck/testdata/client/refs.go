package client

import (
	"other.test/fork/gccore"
	"other.test/fork/gccore/object"
	"other.test/fork/lib"
	"other.test/fork/mid"
)

type (
	M   = *gccore.Mutator
	Ref = gccore.Ref
)

func Stale(m M) {
	a := m.Alloc()
	b := m.Alloc()
	b.Init(0, a) // want `^a is used after m.Alloc \(line 17\), which may collect; root or pin it$`
	a.Len()
}

func Rooted(m M) {
	a := m.Root(m.Alloc())
	m.Alloc().Init(0, a.Get())
}

func RootedButNotReadAgain(m M, a Ref) {
	m.Root(a)
	m.Safepoint()
	a.Len() // want `a is used after m.Safepoint`
}

func EveryWayToCollect(m M, h *gccore.Host[int], a, b, c, d Ref) {
	switch a.Len() {
	case 0:
		m.Charge(1)
		a.Len() // want `m.Charge`
	case 1:
		m.Blocking(func() {})
		b.Len() // want `m.Blocking`
	case 2:
		h.Wrap(m, 1)
		c.Len() // want `h.Wrap`
	default:
		m.AddedLater()
		d.Len() // want `m.AddedLater`
	}
}

func NeverCollects(m M, a Ref) {
	m.Store(m.TryAlloc(), 0, m.NewGlobal(a).Get())
	m.FillSlots(a, 0, 1, m.NewWordGlobal(0).Get())
	a.Len()
}

func build(m M) Ref { return m.Alloc() }

func Order(m M, l gccore.Local, vm *lib.VM) {
	m.Store(l.Get(), 0, build(m)) // want `^l.Get\(\) is used after build \(line \d+\), which may collect in Mutator.Alloc`
	m.Store(build(m), 0, l.Get())
	l.Get().Init(0, build(m))           // want `l.Get\(\) is used`
	l.Get().Bytes()[0] = byte(build(m)) // want `l.Get\(\).Bytes\(\) is used`
	vm.List(vm.New(), vm.New())         // want `vm.New\(\) is used` `an argument`
	vm.Stack[0] = vm.New()
	vm.Stack = append(vm.Stack, vm.New())
	l.Set(build(m))
}

func Loop(m M, list Ref) {
	for range 3 {
		list.Len() // want `list is used after m.Alloc`
		m.Alloc()
	}
}

func FreshInEachRound(m M) {
	for range 3 {
		m.Alloc().Len()
	}
}

func OnlyOnOneBranch(m M, a Ref, rare bool) Ref {
	if rare {
		return m.Alloc()
	}
	if a.Len() > 0 {
		m.Alloc()
	}
	return a // want `a is used`
}

func AcrossPackages(vm *lib.VM) {
	v := mid.Peek(vm)
	mid.Peek(vm)
	v.Car()
	mid.Build(vm)
	v.Car() // want `v is used after mid.Build \(line \d+\), which may collect in Mutator.Alloc`
}

func even(m M, n int) {
	if n > 0 {
		odd(m, n-1)
	}
}

func odd(m M, n int) {
	even(m, n-1)
	m.Alloc()
}

func Recursion(m M, a Ref) {
	even(m, 3)
	a.Len() // want `after even`
}

func Immediates(vm *lib.VM, v lib.Value) (lib.Value, lib.Value, bool) {
	n, f := lib.Fixnum(v.Int()+1), lib.False
	vm.New()
	return n, f, v.IsFixnum() || v == lib.False || v&7 == 2 || v.Int() > 0 || v == n
}

func KnownToBeNil(m M, a Ref) Ref {
	if a == gccore.Nil {
		m.Alloc()
	}
	return a
}

func Identity(m M, a Ref) bool {
	return m.Alloc() == a // want `a is used`
}

type boxed uint64

func box(r Ref) boxed    { return boxed(r) | 0xfffc<<48 }
func (b boxed) ref() Ref { return Ref(b & (1<<48 - 1)) }

func Tagged(m M, e object.Encoding, r Ref) {
	b, w, v := box(m.TryAlloc()), e.Box(m.TryAlloc()), lib.Value(uint64(r)|4)
	m.Alloc()
	b.ref().Len()    // want `used after`
	e.Unbox(w).Len() // want `used after`
	v.Car()          // want `v is used after`
}

func Generics(vm *lib.VM, m M) {
	a := mid.Must(m.Alloc(), nil)
	n := mid.Must(lib.Fixnum(1), nil)
	top := mid.Last(vm.Stack)
	m.Alloc()
	a.Len() // want `a is used`
	n.Car()
	top.Car() // want `top is used`
	mid.Hold(vm, "text")
	mid.Hold(vm, vm.Acc) // want `vm.Acc is still needed after mid.Hold`
}

func fail(vm *lib.VM) { panic(vm.New()) }

func check(vm *lib.VM, ok bool) {
	if !ok {
		fail(vm)
	}
}

func try(vm *lib.VM) {
	defer func() { recover() }()
	check(vm, false)
}

func CollectsOnlyToPanic(vm *lib.VM, v lib.Value) {
	check(vm, v.IsFixnum())
	v.Car()
	try(vm)
	v.Car() // want `after try`
}

func Deferred(m M, a Ref) Ref {
	defer a.Len() // want `used after m.Alloc`
	return m.Alloc()
}

func DeferredCollection(m M, early bool) Ref {
	if early {
		return m.Alloc()
	}
	defer m.Collect()
	return m.Alloc() // want `used after m.Collect`
}
