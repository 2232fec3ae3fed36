package main

func (vm *machine) listToVector(list value) value {
	defer vm.m.Scope().Close()
	held := vm.root(list)
	o := vm.alloc(vectorKind, asList(list), 0)
	for i, rest := 0, held.Get(); rest != null; i, rest = i+1, cdr(rest) {
		o.InitWord(i, car(rest))
	}
	return value(o)
}

func vectorLength(v value) int { return as(v, vectorKind).Len() }

func init() {
	defKind("vector?", vectorKind)
	def("vector", 0, many, func(vm *machine, a []value) value { return vm.gather(vectorKind, a) })
	def("list->vector", 1, 1, func(vm *machine, a []value) value { return vm.listToVector(a[0]) })
	def("make-vector", 1, 2, func(vm *machine, a []value) value {
		o := vm.alloc(vectorKind, asIndex(a[0], 0, maxFixnum), 0)
		vm.m.FillSlots(o, 0, o.Len(), optional(a, 1, fixnum(0)))
		return value(o)
	})
	def("vector-length", 1, 1, func(_ *machine, a []value) value { return fixnum(vectorLength(a[0])) })
	def("vector-ref", 2, 2, func(_ *machine, a []value) value {
		return field(a[0], asIndex(a[1], 0, vectorLength(a[0])-1))
	}).inline.op = opVectorRef
	def("vector-set!", 3, 3, func(vm *machine, a []value) value {
		vm.m.StoreWord(a[0].Ref(), asIndex(a[1], 0, vectorLength(a[0])-1), a[2])
		return unspecified
	})
	def("vector-fill!", 2, 4, func(vm *machine, a []value) value {
		start, end := bounds(a, 2, vectorLength(a[0]))
		vm.m.FillSlots(a[0].Ref(), start, end-start, a[1])
		return unspecified
	})
	def("vector-copy!", 3, 5, func(vm *machine, a []value) value {
		start, end := bounds(a, 3, vectorLength(a[2]))
		vm.m.CopySlots(a[0].Ref(), asIndex(a[1], 0, vectorLength(a[0])-(end-start)), a[2].Ref(), start, end-start)
		return unspecified
	})
	def("vector-copy", 1, 3, func(vm *machine, a []value) value {
		start, end := bounds(a, 1, vectorLength(a[0]))
		o := vm.alloc(vectorKind, end-start, 0)
		vm.m.CopySlots(o, 0, a[0].Ref(), start, end-start)
		return value(o)
	})
}
