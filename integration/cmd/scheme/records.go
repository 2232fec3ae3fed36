package main

// A record's procedures are primitives bound to data, so they need no frame, and
// their errors belong to the caller's line. These are the slots of one.
const (
	boundName   = 1
	boundType   = 2
	boundFields = 3 // the slots that it reads, writes or fills
)

func isRecord(v, procedure value) bool {
	return is(v, recordKind) && field(v, 0) == field(procedure, boundType)
}

// recordSlot checks that an accessor or a modifier suits v, and returns its slot.
func (vm *machine) recordSlot(v, procedure value) int {
	if !isRecord(v, procedure) {
		name, typeName := field(procedure, boundName), field(field(procedure, boundType), 0)
		panic(fault{vm.asSymbol(name) + ": ", "record of type " + vm.asSymbol(typeName), v})
	}
	return intOf(field(procedure, boundFields))
}

func init() {
	def("%record-type", 2, 2, func(vm *machine, a []value) value { return vm.gather(typeKind, a) })
	def("%bind", 3, many, func(vm *machine, a []value) value { return vm.gather(boundKind, a) })
	def("%record?", 1, 1, func(_ *machine, a []value) value { return boolean(isRecord(a[0], a[1])) })
	def("%record-ref", 1, 1, func(vm *machine, a []value) value { return field(a[0], vm.recordSlot(a[0], a[1])) })
	def("%record-set!", 2, 2, func(vm *machine, a []value) value {
		vm.m.StoreWord(a[0].Ref(), vm.recordSlot(a[0], a[2]), a[1])
		return unspecified
	})
	def("%record", 0, many, func(vm *machine, a []value) value {
		n := len(a) - 1
		if want := a[n].Ref().Len() - boundFields; n != want {
			panic(wrongCount(vm.asSymbol(field(a[n], boundName)), want, want, n))
		}
		fields := intOf(field(field(a[n], boundType), 1))
		o := vm.alloc(recordKind, 1+fields, 0)
		o.InitWord(0, field(a[n], boundType))
		for i := range fields {
			o.InitWord(1+i, unspecified)
		}
		for i, v := range a[:n] {
			o.InitWord(intOf(field(a[n], boundFields+i)), v)
		}
		return value(o)
	})
}
