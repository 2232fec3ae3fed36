package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const noBignums = "fixnum overflow; bignums are not supported"

var overflow = failure(noBignums)

// A number is a fixnum or a flonum, out of the heap.
type number struct {
	int     int     // of a flonum, its whole part if that fits
	float   float64 // of a fixnum, the nearest
	inexact bool
}

func exact(n int) number {
	if n < minFixnum || n > maxFixnum {
		panic(overflow)
	}
	return number{int: n, float: float64(n)}
}

func inexact(f float64) number { return number{int(f), f, true} }

func isNumber(v value) bool { return isFixnum(v) || is(v, flonumKind) }

func asNumber(v value) number {
	switch {
	case isFixnum(v):
		return number{int: intOf(v), float: float64(intOf(v))}
	case !is(v, flonumKind):
		panic(expected("number", v))
	}
	return inexact(floatOf(v))
}

func (vm *machine) number(n number) value {
	if n.inexact {
		return vm.flonum(n.float)
	}
	return fixnum(n.int)
}

func (n number) isInteger() bool { return n.float == math.Trunc(n.float) && !math.IsInf(n.float, 0) }

// whole returns the value of an integer, exact or not.
func (n number) whole() int {
	switch {
	case !n.inexact:
		return n.int
	case !n.isInteger():
		panic(failure("expected an integer, got %s", n.format(10)))
	case n.float < minFixnum || n.float >= -minFixnum:
		panic(overflow)
	}
	return n.int
}

var (
	decimalPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	ratioPattern   = regexp.MustCompile(`^[-+]?\d+/\d+$`)
	nonFinite      = map[string]float64{"+inf.0": math.Inf(1), "-inf.0": math.Inf(-1), "+nan.0": math.NaN(), "-nan.0": math.NaN()}
)

// parseNumber fails for a number that it cannot hold, and is not ok for other text.
func parseNumber(text string, radix int) (n number, ok bool, err error) {
	if f, ok := nonFinite[text]; ok {
		return inexact(f), true, nil
	}
	i, err := strconv.ParseInt(text, radix, 63)
	switch {
	case err == nil:
		return exact(int(i)), true, nil
	case errors.Is(err, strconv.ErrRange) && strings.Trim(text[1:], "0123456789aAbBcCdDeEfF"[:max(radix, 2*radix-10)]) == "":
		return n, false, fmt.Errorf("%.40s: %s", text, noBignums)
	case ratioPattern.MatchString(text):
		return n, false, fmt.Errorf("%.40s: exact fractions are not supported", text)
	case radix == 10 && decimalPattern.MatchString(text):
		f, _ := strconv.ParseFloat(text, 64) // too large a number is an infinity
		return inexact(f), true, nil
	}
	return n, false, nil
}

func (n number) format(radix int) string {
	switch size := math.Abs(n.float); {
	case !n.inexact:
		return strconv.FormatInt(int64(n.int), radix)
	case radix != 10:
		panic(failure("a flonum can be written only in radix 10"))
	case math.IsNaN(size):
		return "+nan.0"
	case math.IsInf(size, 0):
		return strings.ToLower(fmt.Sprint(n.float, ".0"))
	case size >= 1e21 || 0 < size && size < 1e-7:
		return strings.NewReplacer("e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(n.float, 'e', -1, 64))
	case n.isInteger():
		return strconv.FormatFloat(n.float, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(n.float, 'f', -1, 64)
}

// An order is a set of the outcomes of a comparison. NaN gives the empty set.
type order = register

const (
	less order = 1 << iota
	same
	greater
)

func orderOf(x, y int) order { return 1 << (1 + cmp.Compare(x, y)) }

func compareNumbers(x, y number) order {
	if math.IsNaN(x.float) || math.IsNaN(y.float) {
		return 0
	}
	// The ints break a tie, since a large fixnum is not quite its float.
	return orderOf(cmp.Or(cmp.Compare(x.float, y.float), cmp.Compare(x.int, y.int)), 0)
}

var relations = map[string]order{"=": same, "<": less, ">": greater, "<=": less | same, ">=": greater | same}

// defOrder defines the five comparisons of a type.
func defOrder(prefix, suffix string, compare func(x, y value) order) {
	for name, holds := range relations {
		def(prefix+name+suffix, 2, many, func(_ *machine, a []value) value {
			all := true
			for i := range len(a) - 1 {
				all = compare(a[i], a[i+1])&holds != 0 && all
			}
			return boolean(all)
		})
	}
}

// defFold defines an operation on any number of arguments. It takes a single one
// as the second operand, after the unit.
func defFold(name string, least int, unit number, op func(x, y number) number) *primitive {
	return def(name, least, many, func(vm *machine, a []value) value {
		n := unit
		if len(a) > 1 {
			n, a = asNumber(a[0]), a[1:]
		}
		for _, v := range a {
			n = op(n, asNumber(v))
		}
		return vm.number(n)
	})
}

func add(x, y number) number {
	if x.inexact || y.inexact {
		return inexact(x.float + y.float)
	}
	return exact(x.int + y.int)
}

func subtract(x, y number) number { return add(x, number{-y.int, -y.float, y.inexact}) }

func multiply(x, y number) number {
	switch product := x.float * y.float; {
	case x.inexact || y.inexact:
		return inexact(product)
	case math.Abs(product) > 1.5*maxFixnum: // below this, an int holds the exact product
		panic(overflow)
	}
	return exact(x.int * y.int)
}

func divide(x, y number) number {
	switch {
	case !y.inexact && y.int == 0:
		panic(failure("division by zero"))
	case x.inexact || y.inexact || x.int%y.int != 0:
		return inexact(x.float / y.float)
	}
	return exact(x.int / y.int)
}

func defDivision(name string, op func(x, y int) int) {
	def(name, 2, 2, func(vm *machine, a []value) value {
		x, y := asNumber(a[0]), asNumber(a[1])
		if y.float == 0 {
			panic(failure("division by zero"))
		}
		n := exact(op(x.whole(), y.whole()))
		n.inexact = x.inexact || y.inexact
		return vm.number(n)
	})
}

func defUnary(name string, op func(number) number) {
	def(name, 1, 1, func(vm *machine, a []value) value { return vm.number(op(asNumber(a[0]))) })
}

func asRadix(a []value) int { return asIndex(optional(a, 1, fixnum(10)), 2, 16) }

func init() {
	zero := number{float: math.Copysign(0, -1)} // adding this keeps the sign of a flonum's zero
	defFold("+", 0, zero, add).inline.op = opAdd
	defFold("-", 1, zero, subtract).inline.op = opSubtract
	defFold("*", 0, exact(1), multiply)
	defFold("/", 1, exact(1), divide)
	defDivision("quotient", func(x, y int) int { return x / y })
	defDivision("remainder", func(x, y int) int { return x % y })
	defDivision("modulo", func(x, y int) int { return (x%y + y) % y })

	defOrder("", "", func(x, y value) order { return compareNumbers(asNumber(x), asNumber(y)) })
	for name, holds := range relations {
		primitivesByName[name].inline = instruction{op: opCompare, a: holds}
	}
	defPredicate("number?", isNumber)
	defPredicate("exact-integer?", isFixnum)
	defPredicate("integer?", func(v value) bool { return isNumber(v) && asNumber(v).isInteger() })
	defPredicate("exact?", func(v value) bool { return !asNumber(v).inexact })

	defUnary("exact", func(n number) number { return exact(n.whole()) })
	defUnary("inexact", func(n number) number { return inexact(n.float) })
	for name, f := range map[string]func(float64) float64{"floor": math.Floor, "ceiling": math.Ceil, "truncate": math.Trunc, "round": math.RoundToEven} {
		defUnary(name, func(n number) number { n.float = f(n.float); return n })
	}
	for name, f := range map[string]func(float64) float64{
		"exp": math.Exp, "%log": math.Log, "%sqrt": math.Sqrt, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos,
	} {
		defUnary(name, func(n number) number { return inexact(f(n.float)) })
	}
	for name, f := range map[string]func(x, y float64) float64{"%expt": math.Pow, "%atan": math.Atan2} {
		def(name, 2, 2, func(vm *machine, a []value) value { return vm.flonum(f(asNumber(a[0]).float, asNumber(a[1]).float)) })
	}

	def("number->string", 1, 2, func(vm *machine, a []value) value { return vm.string(asNumber(a[0]).format(asRadix(a))) })
	def("string->number", 1, 2, func(vm *machine, a []value) value {
		n, ok, err := parseNumber(string(asString(a[0])), asRadix(a))
		switch {
		case err != nil:
			panic(failure("%v", err))
		case !ok:
			return falseValue
		}
		return vm.number(n)
	})
}
