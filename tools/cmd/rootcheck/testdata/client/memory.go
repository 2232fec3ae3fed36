package client

import (
	"slices"

	"other.test/fork/gccore"
	"other.test/fork/lib"
)

func Primitive(vm *lib.VM, args []lib.Value) {
	x := args[0]
	vm.New()
	args[0].Car()
	vm.Acc.Car()
	x.Car() // want `x is used`
	vm.List(args[1:]...)
	vm.List(vm.Stack...)
}

func Registers(vm *lib.VM) {
	stack := vm.Stack
	vm.Acc = vm.New()
	stack[0] = vm.New()
	vm.New()
	vm.Acc.Car()
	stack[0].Car()
}

func Gathered(vm *lib.VM) {
	var items []lib.Value
	for range 3 {
		items = append(items, vm.New()) // want `items is used after vm.New`
	}
}

func Filled(vm *lib.VM, n int) []lib.Value {
	items := make([]lib.Value, n)
	for i := range items {
		items[i] = vm.New()
	}
	return items // want `items is used`
}

func Reused(vm *lib.VM) {
	var buffer []lib.Value
	for range 3 {
		buffer = append(buffer[:0], vm.New())
		buffer[0].Car()
	}
}

func Copies(vm *lib.VM, args []lib.Value) {
	vm.List(slices.Clone(args)...)             // want `still needed after vm.List`
	vm.List(append([]lib.Value{}, args...)...) // want `still needed after vm.List`
	vm.List(args[0], args[1])                  // want `an argument is still needed after vm.List`
	vm.List(lib.False, lib.Fixnum(1))
}

func elements(list lib.Value) (all []lib.Value) {
	for ; list != lib.False; list = list.Car() {
		all = append(all, list)
	}
	return all
}

func Ranged(vm *lib.VM) {
	for _, v := range elements(vm.Acc) {
		vm.Cons(v) // want `v is used after vm.Cons`
	}
}

func Maps(m M, a Ref) {
	byName := map[string]Ref{"a": a}
	m.Alloc()
	byName["a"].Len() // want `is used`
}

type frame struct {
	name string
	fn   Ref
	args []lib.Value
	root gccore.Local
}

func (f *frame) label() string { return f.name + "!" }
func (f *frame) size() int     { return f.fn.Len() }
func (f *frame) renew(m M)     { f.fn = m.Alloc() }

func Structs(m M, f frame) {
	m.Alloc()
	f.args[0].Car()
	f.root.Get().Len()
	f.label()
	f.fn.Len() // want `f.fn is used`
	f.fn = f.root.Get()
	f.size()
}

func Pointers(m M) {
	f := &frame{fn: m.Alloc()}
	f.renew(m)
	f.size()
	m.Collect()
	f.size() // want `f is used after m.Collect`
}

func RootedByScan(m M, h *gccore.Heap) {
	var a Ref
	var stack []gccore.Word
	h.AddRoots(gccore.Roots{
		Stack: func() []gccore.Word { return stack },
		Scan:  func(visit func(Ref) Ref) { a = visit(a); a.Len() },
	})
	a = m.Alloc()
	stack = append(stack, gccore.Word(m.Alloc()))
	m.Alloc()
	a.Len()
	stack[0].Ref().Len()
}

type shadow struct{ slots []*Ref }

func (s *shadow) protect(slots ...*Ref) func() {
	s.slots = append(s.slots, slots...)
	return func() { s.slots = s.slots[:len(s.slots)-len(slots)] }
}

func RootedByAddress(m M, s *shadow, a, b Ref) {
	defer s.protect(&a)()
	m.Alloc()
	a.Len()
	b.Len() // want `b is used`
}

func Wrapped(m M, h *gccore.Host[*frame], table *gccore.Host[map[int]Ref]) {
	f := &frame{fn: m.Alloc()}
	h.Wrap(m, f)
	f.size()
	entries := map[int]Ref{1: m.Alloc()}
	table.Wrap(m, entries)
	entries[1].Len()
}

func keeping(m M, refs []Ref, f func()) {
	roots := make([]gccore.Local, len(refs))
	for i, r := range refs {
		roots[i] = m.Root(r)
	}
	f()
	for i := range refs {
		refs[i] = roots[i].Get()
	}
}

func create(m M, refs []Ref) (o Ref, err error) {
	keeping(m, refs, func() { o, err = m.Alloc(), m.Pin(0) })
	return o, err
}

func renewFirst(m M, refs []Ref) { refs[0] = m.Alloc() }

func RenewedByTheCallee(m M, a, b Ref) {
	refs := [...]Ref{a, b}
	o, _ := create(m, refs[:])
	o.Init(0, refs[1])
	renewFirst(m, refs[:])
	refs[1].Len() // want `refs\[1\] is used after renewFirst`
}

func backward(vm *lib.VM, items []lib.Value) {
	for _, v := range slices.Backward(items) {
		vm.Cons(v)
	}
}

func Iterated(vm *lib.VM) {
	backward(vm, vm.Stack)
	for v := range slices.Values(elements(vm.Acc)) {
		v.Car()
	}
	backward(vm, elements(vm.Acc)) // want `elements\(vm.Acc\) is still needed after backward`
}

func newFrame() *frame { return new(frame) }

var current = new(frame)

func currentFrame() *frame { return current }

func Constructed(m M) {
	made, rooted := newFrame(), currentFrame()
	made.fn = m.Alloc()
	rooted.fn = m.Alloc()
	m.Collect()
	rooted.size()
	made.size() // want `made is used after m.Alloc`
}

type (
	tree struct {
		name     string
		branches []branch
	}
	branch struct {
		tree tree
		Leaf Ref
	}
)

func RecursiveTypes(m M, _ tree, b branch) {
	m.Alloc()
	println(b.tree.name)
	b.Leaf.Len() // want `b.Leaf is used`
}

type window struct{ registers *[4]Ref }

func BehindAPointerInAValue(m M, top func() window) {
	r := top().registers
	x := r[3]
	m.Alloc()
	r[3].Len()
	x.Len() // want `x is used`
}

func (f frame) title() string { return f.name + "." }
func (f frame) length() int   { return f.fn.Len() }

func ByValue(m M, f frame) {
	m.Alloc()
	f.title()
	f.length() // want `f is used`
}
