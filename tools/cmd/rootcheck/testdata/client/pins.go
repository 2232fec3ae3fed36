package client

import (
	"bytes"
	"unsafe"

	"other.test/fork/gccore"
	"other.test/fork/gccore/object"
	"other.test/fork/lib"
)

func Payloads(m M, a Ref, v lib.Value) (int, string, []byte) {
	p, q := object.Payload[int64](a)[1:], v.Text()
	copied, cloned := string(q), bytes.Clone(q)
	m.Alloc()
	p[0]++   // want `p is used`
	_ = q[0] // want `q is used`
	return len(p), copied, cloned
}

func Views(m M, l gccore.Local) (byte, string, []byte) {
	first, trimmed := &l.Get().Bytes()[0], bytes.TrimSpace(l.Get().Bytes())
	b := l.Get().Bytes()
	s := unsafe.String(unsafe.SliceData(b), len(b))
	m.Alloc()
	c := *first          // want `first is used`
	s += "."             // want `s is used`
	return c, s, trimmed // want `trimmed is used`
}

func SliceArguments(vm *lib.VM) {
	vm.String([]byte("on Go's heap"))
	vm.String(vm.Acc.Text()) // want `vm.Acc.Text\(\) is still needed after vm.String`
}

func Pinned(m M, a Ref) error {
	p := a.Bytes()
	if err := m.Pin(a); err != nil {
		return err
	}
	defer m.Unpin(a)
	m.Blocking(func() { p[0] = 1 })
	m.Alloc()
	a.Len()
	return nil
}

func NotPinned(m M, a Ref) {
	p := a.Bytes()
	m.Blocking(func() { p[0] = 1 }) // want `p is .* after m.Blocking`
}

func PinsNest(m M, a Ref) {
	m.Pin(a)
	m.Pin(a)
	m.Unpin(a)
	m.Alloc()
	m.Unpin(a)
	a.Len()
	m.Collect()
	a.Len() // want `after m.Collect`
}

func PinnedTooLate(m M, a Ref) {
	m.Alloc()
	m.Pin(a) // want `a is used`
}

func PinnedOnOneBranch(m M, a Ref, ok bool) {
	if ok {
		m.Pin(a)
	}
	m.Alloc()
	a.Len() // want `a is used`
}

func PinnedThroughItsRoot(m M, l gccore.Local, other Ref) {
	m.Pin(l.Get())
	p := l.Get().Bytes()
	l.Set(other)
	q := l.Get().Bytes()
	m.Alloc()
	p[0] = 1
	q[0] = 1 // want `q is used`
}

func hold(m M, v lib.Value)    { m.Pin(v.Ref()) }
func release(m M, v lib.Value) { m.Unpin(v.Ref()) }

func newPinned(m M) Ref {
	o := m.Alloc()
	m.Pin(o)
	return o
}

func fill(m M, pinned Ref) {
	m.Alloc()
	pinned.Len()
}

func fillAny(m M, o Ref) {
	m.Alloc()
	o.Len() // want `o is used`
}

func PinnedByHelpers(m M, v lib.Value) {
	hold(m, v)
	o := newPinned(m)
	fill(m, o)
	fillAny(m, o)
	fillAny(m, m.Alloc())
	v.Car()
	release(m, v)
	m.Collect()
	o.Len()
	v.Car() // want `after m.Collect`
}

type symbols struct{ quote, last Ref }

func (s *symbols) Init(m M) { s.quote = m.AllocImmortal(); s.last = m.Alloc() }

func Immortal(m M, s *symbols) {
	a, quote, last := m.AllocImmortal(), s.quote, s.last
	m.Alloc()
	a.Len()
	quote.Len()
	last.Len() // want `last is used`
}

func words(r Ref) []gccore.Word { return object.Payload[gccore.Word](r) }

func PayloadOfWords(m M, a, b Ref) {
	p, q := words(a), words(b)
	m.Alloc()
	p[0] = 1      // want `p.* is used`
	println(q[0]) // want `q.* is used`
}

func PinnedInALoop(m M, a, b Ref) {
	refs := []Ref{a, b}
	for _, r := range refs {
		m.Pin(r)
	}
	m.Alloc()
	refs[1].Len()
}

func CounterInAPayload(m M, l gccore.Local) bool {
	before := words(l.Get())[0]
	m.Alloc()
	return words(l.Get())[0] != before
}

func PointerToAWord(m M, a, b Ref) gccore.Word {
	p, w := a.PayloadWord(0), *b.PayloadWord(0)
	m.Alloc()
	*p = 1   // want `p is used`
	return w // want `w is used`
}
