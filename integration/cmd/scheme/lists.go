package main

import (
	"math/bits"
	"slices"

	"example.com/weft.git/gccore"
)

// listLength returns the length of a list, or -1 if it is dotted or circular.
func listLength(v value) (n int) {
	for slow := v; is(v, pairKind); n++ {
		if v = cdr(v); n%2 == 1 {
			slow = cdr(slow)
		}
		if v == slow {
			return -1
		}
	}
	if v != null {
		return -1
	}
	return n
}

// asList checks that v is a list, and returns its length.
func asList(v value) int {
	n := listLength(v)
	if n < 0 {
		panic(expected("list", v))
	}
	return n
}

// reversed returns a new list of the same elements, last first.
func (vm *machine) reversed(list value) value {
	asList(list)
	defer vm.m.Scope().Close()
	result := null // passes through each cons, which keeps it valid
	for rest := vm.root(list); rest.Get() != null; rest.Set(cdr(rest.Get())) {
		result = vm.cons(car(rest.Get()), result)
	}
	return result
}

// turn reverses a list in place, onto tail.
func (vm *machine) turn(list, tail value) value {
	for list != null {
		next := cdr(list)
		vm.m.StoreWord(list.Ref(), 1, tail)
		list, tail = next, list
	}
	return tail
}

func (*machine) eqv(x, y value) bool {
	return x == y || is(x, flonumKind) && is(y, flonumKind) && *x.Ref().PayloadWord(0) == *y.Ref().PayloadWord(0)
}

// equal compares without recursion, and ends on cycles by union-find: it assumes that the two objects
// it is at are equal, and skips two that are already in one class. It does so once in stride
// children, or at every step while todo is long, so its memory is linear in the objects. It may collect.
func (vm *machine) equal(first, second value) bool {
	const stride = 256
	if !haveSameShape(first, second) {
		return vm.equalAtoms(first, second)
	}
	defer vm.m.Scope().Close()
	x, y := vm.root(first), vm.root(second)
	todo, classes := vm.m.Root(must(vm.vectors.New(vm.m))), vm.m.Root(gccore.Nil)
	for credit := stride; ; {
		n, next := x.Get().Ref().Len(), -1 // the first children to compare, which need no push
		if credit -= n; credit <= 0 || vm.vectors.Len(todo.Get()) >= stride {
			if classes.Get() == gccore.Nil {
				classes.Set(must(vm.refs.NewTable(vm.m)))
			}
			if credit = stride; !vm.unite(classes, x.Get(), y.Get()) {
				credit, n = 0, 0
			}
		}
		for i := n - 1; i >= 0; i-- {
			switch a, b := field(x.Get(), i), field(y.Get(), i); {
			case a != b && haveSameShape(a, b):
				if next >= 0 {
					check(vm.vectors.Push(vm.m, todo.Get(), field(x.Get(), next)))
					check(vm.vectors.Push(vm.m, todo.Get(), field(y.Get(), next)))
				}
				next = i
			case a != b && !vm.equalAtoms(a, b):
				return false
			}
		}
		switch {
		case next >= 0:
			x.Set(field(x.Get(), next))
			y.Set(field(y.Get(), next))
		case vm.vectors.Len(todo.Get()) == 0:
			return true
		default:
			y.Set(vm.vectors.Pop(todo.Get()))
			x.Set(vm.vectors.Pop(todo.Get()))
		}
	}
}

func haveSameShape(x, y value) bool {
	return (is(x, pairKind) || is(x, vectorKind)) && is(y, x.Ref().Layout()) && x.Ref().Len() == y.Ref().Len()
}

func (vm *machine) equalAtoms(x, y value) bool {
	return vm.eqv(x, y) || is(x, stringKind) && is(y, stringKind) && slices.Equal(asString(x), asString(y))
}

// unite joins the classes of two objects, and reports whether they were apart. The table leads from
// an object to another of its class with a higher hash, which keeps paths short. It may collect.
func (vm *machine) unite(classes gccore.Local, x, y value) bool {
	for x != y {
		if next, ok := vm.refs.Lookup(classes.Get(), x); ok {
			x = next
		} else if next, ok := vm.refs.Lookup(classes.Get(), y); ok {
			y = next
		} else {
			if gccore.Hash(x.Ref()) > gccore.Hash(y.Ref()) {
				x, y = y, x
			}
			check(vm.refs.Put(vm.m, classes.Get(), x, y))
			return true
		}
	}
	return false
}

// defEquivalence defines a predicate, and two searches that use it and keep their place in a root.
func defEquivalence(name, member, assoc string, same func(vm *machine, x, y value) bool) *primitive {
	def(member, 2, 2, func(vm *machine, a []value) value {
		for ; a[1] != null; a[1] = cdr(a[1]) {
			if same(vm, a[0], as(a[1], pairKind).Word(0)) {
				return a[1]
			}
		}
		return falseValue
	})
	def(assoc, 2, 2, func(vm *machine, a []value) value {
		for ; a[1] != null; a[1] = cdr(a[1]) {
			if same(vm, a[0], as(as(a[1], pairKind).Word(0), pairKind).Word(0)) {
				return car(a[1])
			}
		}
		return falseValue
	})
	return def(name, 2, 2, func(vm *machine, a []value) value { return boolean(same(vm, a[0], a[1])) })
}

// defPath defines one of car to cddddr, from the form that opPath takes.
func defPath(path int32) {
	name := "r"
	for i := range bits.Len(uint(path)) - 1 {
		name = string("ad"[path>>i&1]) + name
	}
	def("c"+name, 1, 1, func(_ *machine, a []value) value {
		v := a[0]
		for rest := path; rest > 1; rest >>= 1 {
			v = as(v, pairKind).Word(int(rest & 1))
		}
		return v
	}).inline = instruction{op: opPath, k: path}
}

func init() {
	defEquivalence("eq?", "memq", "assq", func(_ *machine, x, y value) bool { return x == y }).inline.op = opSame
	defEquivalence("eqv?", "memv", "assv", (*machine).eqv)
	defEquivalence("equal?", "%member", "%assoc", (*machine).equal)
	for path := int32(0b10); path <= 0b11111; path++ {
		defPath(path)
	}
	defKind("pair?", pairKind).inline.op = opPair
	defPredicate("null?", func(v value) bool { return v == null }).inline = instruction{op: opSameK, k: int32(null)}
	defPredicate("list?", func(v value) bool { return listLength(v) >= 0 })
	def("cons", 2, 2, func(vm *machine, a []value) value { return vm.cons(a[0], a[1]) }).inline.op = opCons
	for slot, name := range []string{"set-car!", "set-cdr!"} {
		def(name, 2, 2, func(vm *machine, a []value) value {
			vm.m.StoreWord(as(a[0], pairKind), slot, a[1])
			return unspecified
		})
	}
	def("list", 0, many, (*machine).list)
	def("length", 1, 1, func(_ *machine, a []value) value { return fixnum(asList(a[0])) })
	def("reverse", 1, 1, func(vm *machine, a []value) value { return vm.reversed(a[0]) })
	def("%turn!", 2, 2, func(vm *machine, a []value) value { return vm.turn(a[0], a[1]) })
	def("append", 0, many, func(vm *machine, a []value) value {
		for i := len(a) - 2; i >= 0; i-- {
			front := vm.reversed(a[i])
			a[i] = vm.turn(front, a[i+1])
		}
		return optional(a, 0, null)
	})
}
