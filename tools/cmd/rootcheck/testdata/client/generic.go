package client

import (
	"other.test/fork/gccore"
	"other.test/fork/lib"
)

func times[T any](n int, f func() T) []T {
	return lib.Map(make([]int, n), func(int) T { return f() })
}

func GenericResults(m M, args []Ref) {
	lib.Map(args, func(Ref) Ref { return m.Alloc() }) // want `lib.Map holds an unrooted .*Ref across a call`
	times(2, m.Alloc)                                 // want `times holds an unrooted`
	lib.Map(args, func(r Ref) Ref { return r })
	lib.Map(args, func(Ref) int { return m.Alloc().Len() })
	lib.Map(args, func(Ref) gccore.Local { return m.Root(m.Alloc()) })
}

type stack[T any] struct{ items []T }

func (s *stack[T]) duplicate(m M) {
	top := s.items[0]
	m.Charge(8)
	s.items = append(s.items, top)
}

func GenericMethods(m M, refs *stack[Ref], numbers *stack[int], frames *stack[*frame]) {
	refs.duplicate(m) // want `refs.duplicate holds an unrooted`
	numbers.duplicate(m)
	frames.duplicate(m)
}
