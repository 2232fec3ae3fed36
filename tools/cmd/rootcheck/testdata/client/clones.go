package client

import (
	"other.test/fork/gccore"
	"other.test/fork/gccore/object"
)

func CaptureCollects(m M, a, b Ref) {
	m.Capture(a, b)
	a.Len() // want `a is used after m.Capture`
}

func CaptureRootsOnlyCopies(m M, a, b Ref) {
	roots := []Ref{a, b}
	m.Capture(roots...)
	roots[0].Len() // want `is used after m.Capture`
}

func CaptureOfAStaleRoot(m M, a Ref) {
	m.Alloc()
	m.Capture(a) // want `is used after m.Alloc`
}

func RestoredRootsNeedRooting(m M, image *gccore.Image) {
	roots, _ := m.Restore(image)
	held := m.Root(roots[0])
	m.Alloc()
	held.Get().Len()
	roots[1].Len() // want `is used after m.Alloc`
}

func RestoredRootsInALoop(m M, image *gccore.Image) {
	roots, _ := m.Restore(image)
	for _, r := range roots {
		m.Root(r) // want `r is used after m.Alloc`
		m.Alloc()
	}
}

type clone struct{ stack []Ref }

func RestoredRootsBecomeTheStack(m M, image *gccore.Image, c *clone) {
	c.stack, _ = m.Restore(image)
	m.Alloc()
	c.stack[0].Len()
}

func RestoredRootsAreScanned(h *gccore.Heap, m M, image *gccore.Image) {
	roots, _ := m.Restore(image)
	h.AddRoots(gccore.Roots{Scan: func(visit func(Ref) Ref) { roots[0] = visit(roots[0]) }})
	m.Alloc()
	roots[0].Len()
}

func LimitsAndChargesCollect(m M, host *gccore.Host[int], o Ref) {
	held := m.Root(o)
	host.Recharge(m, o, 8)
	o.Len() // want `o is used after host.Recharge`
	o = held.Get()
	m.SetLimit(1 << 20)
	o.Len() // want `o is used after m.SetLimit`
}

func WordGlobals(m M, o Ref, w gccore.Word) {
	g := m.NewWordGlobal(w)
	m.FillSlots(o, 0, 1, w)
	copied := g.Get()
	m.Alloc()
	g.Get().Ref().Len()
	g.Set(copied) // want `copied is used after m.Alloc`
}

func AllocBytesTakesAPayload(m M, s Ref) Ref { return m.AllocBytes(s.Bytes()) }

func VisitedWordsAreRoots(h *gccore.Heap, m M, e object.Encoding, a, b gccore.Word) {
	stack := []gccore.Word{b}
	h.AddRoots(gccore.Roots{Scan: func(visit func(Ref) Ref) {
		a = e.Visit(a, visit)
		e.VisitAll(gccore.Words(stack), visit)
	}})
	m.Alloc()
	a.Ref().Len()
	stack[0].Ref().Len()
}

func VisitingIsNotRooting(m M, e object.Encoding, a gccore.Word, visit func(Ref) Ref) {
	words := []gccore.Word{a}
	e.VisitAll(words, visit)
	a = e.Visit(a, visit)
	m.Alloc()
	a.Ref().Len()        // want `is used after m.Alloc`
	words[0].Ref().Len() // want `is used after m.Alloc`
}
