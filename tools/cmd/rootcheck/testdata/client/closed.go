package client

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"testing"

	"other.test/fork/gccore"
	"other.test/fork/lib"
)

func AfterClose(h *gccore.Heap, s Ref) string {
	b := s.Bytes()
	kept := bytes.Clone(b)
	h.Close()
	_ = string(kept)
	return string(b) // want `^b is used after h.Close \(line \d+\), which ends the heap; copy what you need first$`
}

func AfterReset(h *gccore.Heap, m M, old Ref) {
	h.Reset()
	h.Contains(old)
	m.TryAlloc().Len()
	old.Len() // want `old is used after h.Reset`
}

func AfterADeferredClose(h *gccore.Heap, s Ref) []byte {
	defer h.Close()
	return s.Bytes() // want `is used after h.Close`
}

func AfterADeferredLiteral(vm *lib.VM) lib.Value {
	defer func() { vm.Close() }()
	return vm.Acc // want `which ends the heap in Heap.Close`
}

func CopiedBeforeADeferredClose(h *gccore.Heap, s Ref) string {
	defer h.Close()
	return string(s.Bytes())
}

func NoPinOutlastsTheHeap(m M, pinned Ref) {
	m.Pin(pinned)
	forever := m.AllocImmortal().Bytes()
	m.Alloc()
	forever[pinned.Len()] = 0
	m.Heap().Close()
	pinned.Len()   // want `pinned is used after m.Heap\(\).Close`
	forever[0] = 0 // want `forever is used after`
}

func ClosedInAnotherPackage(vm *lib.VM) {
	v := vm.Acc
	vm.Close()
	v.Car() // want `v is used after vm.Close .* which ends the heap in Heap.Close`
}

func closeAndCopy(h *gccore.Heap, b []byte) string {
	h.Close()
	return string(b)
}

func ClosedByTheCallee(h *gccore.Heap, s Ref) {
	closeAndCopy(h, s.Bytes()) // want `is still needed after closeAndCopy, which ends the heap`
}

func ClosedByACallback(h *gccore.Heap, s Ref) {
	once(h.Close)
	s.Len() // want `s is used after`
}

func ClosedOnce(h *gccore.Heap, s Ref, closing *sync.Once) {
	closing.Do(func() { h.Close() })
	s.Len() // want `s is used after closing.Do`
}

var atExit []func()

func later(f func()) { atExit = append(atExit, f) }

func ClosedLater(t testing.TB, h *gccore.Heap, s Ref, other func(), file io.Closer) {
	t.Cleanup(h.Close)
	sync.OnceFunc(h.Close)
	later(h.Close)
	other()
	file.Close()
	s.Len()
}

func boot(h *gccore.Heap, broken bool) error {
	if broken {
		h.Close()
		return errors.New("broken")
	}
	return nil
}

func ClosedOnlyOnFailure(h *gccore.Heap, m M, s Ref) (o Ref, err error) {
	defer func() {
		if err != nil {
			h.Close()
		}
	}()
	if err := boot(h, s.Len() == 0); err != nil {
		return 0, err
	}
	return s, nil
}
