package client

import (
	"bytes"
	"unsafe"

	"other.test/fork/gccore"
	"other.test/fork/lib"
)

func intern(vm *lib.VM, b []byte) lib.Value {
	if lib.Find(vm.Acc, func(v lib.Value) bool { return bytes.Equal(v.Text(), b) }) {
		return vm.Acc
	}
	s := vm.New()
	copy(s.Text(), b)
	return s
}

func Interned(vm *lib.VM, name []byte) {
	intern(vm, name)
	intern(vm, bytes.Clone(vm.Acc.Text()))
	intern(vm, vm.Acc.Text()[1:]) // want `is still needed after intern`
}

func CapturedPayload(vm *lib.VM) byte {
	b := vm.Acc.Text()
	lib.Find(vm.Acc, func(lib.Value) bool { return b[0] == 0 })
	vm.New()
	return b[0] // want `b is used after vm.New`
}

func CapturedWhenStale(vm *lib.VM) {
	b := vm.Acc.Text()
	vm.New()
	lib.Find(vm.Acc, func(lib.Value) bool { return b[0] == 0 }) // want `b is used after vm.New`
}

func CapturedString(vm *lib.VM) bool {
	b := vm.Acc.Text()
	s := unsafe.String(&b[0], len(b))
	lib.Find(vm.Acc, func(lib.Value) bool { return s == "a" })
	vm.New()
	return s == "b" // want `s is used after vm.New`
}

func CapturedInAStruct(vm *lib.VM) byte {
	var key struct {
		text []byte
		hash int
	}
	key.text = vm.Acc.Text()
	lib.Find(vm.Acc, func(lib.Value) bool { return int(key.text[0]) == key.hash })
	vm.New()
	return key.text[0] // want `key.text is used after vm.New`
}

func CapturedReferences(vm *lib.VM) {
	keys := []lib.Value{vm.Acc}
	lib.Find(vm.Acc, func(v lib.Value) bool { return v == keys[0] })
	vm.New()
	keys[0].Car() // want `is used after vm.New`
}

func PayloadInAStoredClosure(vm *lib.VM) func(uint16, uint16) byte {
	b := vm.Acc.Text()
	return func(_, _ uint16) byte {
		vm.New()
		return b[0] // want `b is used after vm.New`
	}
}

func CapturedAndPinned(vm *lib.VM, o Ref) byte {
	b := o.Bytes()
	lib.Find(vm.Acc, func(lib.Value) bool { return b[0] == 0 })
	vm.M.Pin(o)
	vm.New()
	return b[0]
}

func CapturedAndReadAgain(vm *lib.VM) byte {
	b := vm.Acc.Text()
	lib.Find(vm.Acc, func(lib.Value) bool { return b[0] == 0 })
	vm.New()
	b = vm.Acc.Text()
	return b[0]
}

func CapturedAsARoot(h *gccore.Heap, m M, w gccore.Word) {
	stack := []gccore.Word{w}
	h.AddRoots(gccore.Roots{Stack: func() []gccore.Word { return stack[:1] }})
	m.Alloc()
	stack[0].Ref().Len()
}

func CapturedAsARootOfItsOwnType(h *gccore.Heap, vm *lib.VM) {
	stack := []lib.Value{vm.Acc}
	h.AddRoots(gccore.Roots{Stack: func() []gccore.Word { return gccore.Words(stack) }})
	vm.New()
	stack[0].Car()
}

func CapturedAndRootedLater(vm *lib.VM) {
	values := []lib.Value{vm.Acc}
	lib.Find(vm.Acc, func(v lib.Value) bool { return v == values[0] })
	vm.Stack = values
	vm.New()
	values[0].Car()
}
