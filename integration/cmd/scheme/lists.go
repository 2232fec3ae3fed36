package main

import (
	"math"
	"math/bits"
	"slices"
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

func eq(x, y value) bool { return x == y }

func eqv(x, y value) bool {
	return x == y || is(x, flonumKind) && is(y, flonumKind) && math.Float64bits(floatOf(x)) == math.Float64bits(floatOf(y))
}

// equal compares without recursion, and ends on cycles: every so many steps it
// notes the two objects in hand, and skips two that it has noted before.
func equal(x, y value) bool {
	const stride = 256
	noted := map[[2]value]bool{}
	todo := append(make([][2]value, 0, 16), [2]value{x, y})
	for credit := stride; len(todo) > 0; credit-- {
		both := todo[len(todo)-1]
		x, y, todo = both[0], both[1], todo[:len(todo)-1]
		switch {
		case eqv(x, y):
		case is(x, stringKind) && is(y, stringKind):
			if !slices.Equal(asString(x), asString(y)) {
				return false
			}
		case !isCompound(x) || !is(y, x.Ref().Layout()) || x.Ref().Len() != y.Ref().Len():
			return false
		case credit <= 0 && noted[both]:
		default:
			if credit <= 0 {
				noted[both], credit = true, stride
			}
			for i := x.Ref().Len() - 1; i >= 0; i-- {
				if field(x, i) != field(y, i) {
					todo = append(todo, [2]value{field(x, i), field(y, i)})
				}
			}
		}
	}
	return true
}

func isCompound(v value) bool { return is(v, pairKind) || is(v, vectorKind) }

// defEquivalence defines a predicate, and the two searches that use it.
func defEquivalence(name, member, assoc string, same func(x, y value) bool) *primitive {
	def(member, 2, 2, func(_ *machine, a []value) value {
		for list := a[1]; list != null; list = cdr(list) {
			if same(a[0], as(list, pairKind).Word(0)) {
				return list
			}
		}
		return falseValue
	})
	def(assoc, 2, 2, func(_ *machine, a []value) value {
		for list := a[1]; list != null; list = cdr(list) {
			if entry := as(list, pairKind).Word(0); same(a[0], as(entry, pairKind).Word(0)) {
				return entry
			}
		}
		return falseValue
	})
	return def(name, 2, 2, func(_ *machine, a []value) value { return boolean(same(a[0], a[1])) })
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
	defEquivalence("eq?", "memq", "assq", eq).inline.op = opSame
	defEquivalence("eqv?", "memv", "assv", eqv)
	defEquivalence("equal?", "%member", "%assoc", equal)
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
