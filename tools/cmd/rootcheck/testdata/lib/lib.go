// Package lib is a correct runtime, which other packages misuse.
package lib

import (
	"iter"

	"other.test/fork/gccore"
)

type Value gccore.Word

const False Value = 2

func Fixnum(n int) Value        { return Value(n<<1 | 1) }
func (v Value) IsFixnum() bool  { return v&1 == 1 }
func (v Value) Int() int        { return int(v) >> 1 }
func (v Value) Ref() gccore.Ref { return gccore.Word(v).Ref() }
func (v Value) Car() Value      { return Value(v.Ref().Word(0)) }
func (v Value) Text() []byte    { return v.Ref().Bytes() }

type VM struct {
	M     *gccore.Mutator
	Acc   Value
	Stack []Value
}

func (vm *VM) New() Value { return Value(vm.M.Alloc()) }

func (vm *VM) Cons(a Value) Value {
	o := vm.M.TryAlloc()
	if o == gccore.Nil {
		vm.Stack = append(vm.Stack, a)
		o = vm.M.Alloc()
		a, vm.Stack = vm.Stack[len(vm.Stack)-1], vm.Stack[:len(vm.Stack)-1]
	}
	o.InitWord(0, gccore.Word(a))
	return Value(o)
}

// List needs its items rooted.
func (vm *VM) List(items ...Value) (last Value) {
	for i := range items {
		last = vm.Cons(items[i])
	}
	return last
}

// String needs text to stay where it is.
func (vm *VM) String(text []byte) Value {
	s := vm.New()
	copy(s.Text(), text)
	return s
}

// Each needs a callback that does not collect.
func Each(list Value, f func(Value)) {
	for ; list != False; list = list.Car() {
		f(list)
	}
}

func All(list Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for p := list; p != False && yield(p); p = p.Car() {
		}
	}
}

func Twice(f func()) { f(); f() }

type Port struct{ VM *VM }

func (p Port) Flush() { p.VM.New() }
func (p Port) Open()  {}

func Hook(vm *VM) func(int8) { return func(int8) { vm.New() } }

// Count is excused, so its callers are too.
func Count(n Value, f func()) Value {
	f()
	return n //rootcheck:ignore it is a fixnum
}

// Map needs results that are not references, or a callback that does not collect.
func Map[T, U any](in []T, f func(T) U) (out []U) {
	for _, x := range in {
		out = append(out, f(x))
	}
	return out
}

type query struct{ match func(Value) bool }

var lastQuery *query

// Find stores its predicate, so the caller cannot tell when that runs.
func Find(v Value, match func(Value) bool) bool {
	lastQuery = &query{match}
	return lastQuery.match(v)
}

func (vm *VM) Close() {
	if vm.M != nil {
		vm.M.Close()
		vm.M.Heap().Close()
	}
}
