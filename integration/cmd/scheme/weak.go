package main

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

// The weak kinds are refproc's own objects, which take values as they are and
// root their arguments. So there is little to do but check types.

// A weakKind is a Scheme type that refproc provides.
type weakKind struct {
	name     string
	of       refproc.Type
	strength refproc.Strength // of a reference
}

var (
	// As in Chez Scheme, a weak box keeps an object that a guardian saves.
	weakBox   = weakKind{"weak-box", refproc.ReferenceType, refproc.LongWeak}
	softBox   = weakKind{"soft-box", refproc.ReferenceType, refproc.Soft}
	ephemeron = weakKind{name: "ephemeron", of: refproc.EphemeronType}
	hashTable = weakKind{name: "hash-table", of: refproc.TableType}
	weakKinds = []weakKind{weakBox, softBox, ephemeron, hashTable}
)

func (k weakKind) has(vm *machine, v value) bool {
	return isObject(v) && vm.refs.TypeOf(v.Ref()) == k.of &&
		(k.of != refproc.ReferenceType || vm.refs.StrengthOf(v.Ref()) == k.strength)
}

func (k weakKind) as(vm *machine, v value) gccore.Ref {
	if !k.has(vm, v) {
		panic(expected(k.name, v))
	}
	return v.Ref()
}

// referent returns what a box or an ephemeron's key holds, or otherwise if it is gone.
func (k weakKind) referent(vm *machine, v, otherwise value) value {
	if held, ok := vm.refs.Get(k.as(vm, v)); ok {
		return held
	}
	return otherwise
}

func init() {
	defEffect("collect-garbage", 0, 0, func(vm *machine, _ []value) { check(vm.m.Collect()) })
	def("interned-symbol-count", 0, 0, func(vm *machine, _ []value) value { return fixnum(vm.refs.Len(vm.globals[symbolTable].Ref())) })
	for _, k := range weakKinds {
		def(k.name+"?", 1, 1, func(vm *machine, a []value) value { return boolean(k.has(vm, a[0])) })
	}
	for _, k := range []weakKind{weakBox, softBox} {
		def("make-"+k.name, 1, 1, func(vm *machine, a []value) value { return value(must(vm.refs.NewReference(vm.m, k.strength, a[0]))) })
		def(k.name+"-value", 1, 2, func(vm *machine, a []value) value { return k.referent(vm, a[0], optional(a, 1, falseValue)) })
	}

	def("make-ephemeron", 2, 2, func(vm *machine, a []value) value { return value(must(vm.refs.NewEphemeron(vm.m, a[0], a[1]))) })
	def("ephemeron-broken?", 1, 1, func(vm *machine, a []value) value { return boolean(ephemeron.referent(vm, a[0], unbound) == unbound) })
	def("ephemeron-key", 1, 1, func(vm *machine, a []value) value { return ephemeron.referent(vm, a[0], falseValue) })
	def("%ephemeron-datum", 1, 1, func(vm *machine, a []value) value { return vm.refs.Value(a[0].Ref()) })

	// The parts of a guardian, which the prelude puts together. (%watch queue object
	// kept) has the queue hold kept until the object is unreachable, and then the object.
	def("%queue", 0, 0, func(vm *machine, _ []value) value { return value(must(vm.refs.NewQueue(vm.m, refproc.InOrder))) })
	defEffect("%watch", 3, 3, func(vm *machine, a []value) { must(vm.refs.AddFinalizer(vm.m, a[1], a[0].Ref(), a[2])) })
	def("%poll", 1, 1, func(vm *machine, a []value) value {
		if notice, ok := vm.refs.Poll(a[0].Ref()); ok {
			return notice.Object
		}
		return falseValue
	})

	def("make-weak-hash-table", 0, 0, func(vm *machine, _ []value) value { return value(must(vm.refs.NewWeakKeyTable(vm.m))) })
	def("hash-table-count", 1, 1, func(vm *machine, a []value) value { return fixnum(vm.refs.Len(hashTable.as(vm, a[0]))) })
	defEffect("hash-table-set!", 3, 3, func(vm *machine, a []value) { check(vm.refs.Put(vm.m, hashTable.as(vm, a[0]), a[1], a[2])) })
	def("hash-table-ref/default", 3, 3, func(vm *machine, a []value) value {
		if v, ok := vm.refs.Lookup(hashTable.as(vm, a[0]), a[1]); ok {
			return v
		}
		return a[2]
	})
	defEffect("hash-table-delete!", 2, 2, func(vm *machine, a []value) { vm.refs.Delete(hashTable.as(vm, a[0]), a[1]) })
	def("hash-table->alist", 1, 1, func(vm *machine, a []value) value {
		defer vm.m.Scope().Close()
		list := vm.root(null)
		for key, v := range vm.refs.Entries(vm.m.Root(hashTable.as(vm, a[0]))) {
			entry := vm.cons(key, v)
			list.Set(vm.cons(entry, list.Get()))
		}
		return list.Get()
	})
}
