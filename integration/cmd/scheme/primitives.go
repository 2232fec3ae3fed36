package main

import "math"

// many is the most arguments of a procedure that takes any number.
const many = math.MaxInt32

// A primitive is a procedure written in Go.
type primitive struct {
	name        string
	index       int
	least, most int
	// run gets its arguments where they lie on the stack. They are roots, so a[i]
	// is valid even after an allocation; a copy of it is not.
	run func(vm *machine, a []value) value
	// inline, if set, is an instruction that does the common case.
	inline instruction
}

// The tables are filled at start-up. Names that start with % are for the prelude
// and the expander only. The first primitive stands for none.
var (
	primitives       = []*primitive{{name: "%"}}
	primitivesByName = map[string]*primitive{}
)

func def(name string, least, most int, run func(vm *machine, a []value) value) *primitive {
	p := &primitive{name: name, index: len(primitives), least: least, most: most, run: run}
	primitives, primitivesByName[name] = append(primitives, p), p
	return p
}

// defEffect defines a primitive whose value is unspecified.
func defEffect(name string, least, most int, run func(vm *machine, a []value)) {
	def(name, least, most, func(vm *machine, a []value) value { run(vm, a); return unspecified })
}

func defPredicate(name string, test func(value) bool) *primitive {
	return def(name, 1, 1, func(_ *machine, a []value) value { return boolean(test(a[0])) })
}

func defKind(name string, k kind) *primitive {
	return defPredicate(name, func(v value) bool { return is(v, k) })
}

// operands is how many arguments the inline instruction has.
func (p *primitive) operands() int { return min(p.most, 2) }

func (p *primitive) takes(n int) bool  { return p.least <= n && n <= p.most }
func (p *primitive) value() value      { return value(p.index)<<tagBits | primitiveTag }
func primitiveOf(v value) *primitive   { return primitives[v>>tagBits] }
func primitiveValue(name string) value { return primitivesByName[name].value() }

// optional returns argument i, if it was given.
func optional(a []value, i int, otherwise value) value {
	if i < len(a) {
		return a[i]
	}
	return otherwise
}

// bounds returns the optional start and end that arguments i and i+1 give.
func bounds(a []value, i, length int) (start, end int) {
	start = asIndex(optional(a, i, fixnum(0)), 0, length)
	return start, asIndex(optional(a, i+1, fixnum(length)), start, length)
}

func init() {
	def("apply", 2, many, nil) // see machine.call
	defPredicate("procedure?", isProcedure)
	defPredicate("not", func(v value) bool { return v == falseValue }).inline = instruction{op: opSameK, k: int32(falseValue)}
}
