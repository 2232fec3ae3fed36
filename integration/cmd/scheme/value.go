package main

import (
	"math"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

// A value is one word. Its three low bits say what it is:
//
//	000  an object in the heap, whose layout gives its kind
//	xx1  a fixnum of 63 bits
//	010  one of the constants below
//	100  a character
//	110  a primitive, by its index
type value = gccore.Word

const tagBits, tagMask = 3, 7

// encoding tells the collector which values to follow.
var encoding = gccore.Encoding{Mask: tagMask}

const (
	falseValue value = iota<<tagBits | 0b010
	trueValue
	null
	unspecified
	unbound // in a variable that has no value yet; no program sees it

	charTag, primitiveTag = 0b100, 0b110
	minFixnum, maxFixnum  = -1 << 62, 1<<62 - 1
)

// A kind is the ID of a layout. A heap numbers its layouts in the order of
// definition, so these can be constants.
type kind = object.LayoutID

const (
	pairKind    kind = iota + 1
	vectorKind       // elements
	flonumKind       // a float64
	stringKind       // runes, so that indexing takes constant time
	closureKind      // the address of its code, then the variables it captured
	boundKind        // a primitive, a name, then data for the primitive
	boxKind          // a variable that closures share
	recordKind       // its type, then the fields
	typeKind         // of records: a name and the number of fields
	segmentKind      // of the stack: words, then the segment below
	symbolKind       // a string of package container, which defines it
)

// kinds gives each layout's name, and its size where that is fixed.
var kinds = [...]gccore.LayoutSpec{
	pairKind:    {Name: "pair", Slots: 2},
	vectorKind:  {Name: "vector"},
	flonumKind:  {Name: "flonum", Bytes: 8},
	stringKind:  {Name: "string"},
	closureKind: {Name: "procedure", Slots: 1},
	boundKind:   {Name: "procedure"},
	boxKind:     {Name: "variable", Slots: 1},
	recordKind:  {Name: "record"},
	typeKind:    {Name: "record-type", Slots: 2},
	segmentKind: {Name: "stack segment"},
	symbolKind:  {Name: "symbol"},
}

func fixnum(n int) value { return value(n<<1 | 1) }
func char(c rune) value  { return value(c)<<tagBits | charTag }

func boolean(b bool) value {
	if b {
		return trueValue
	}
	return falseValue
}

func isObject(v value) bool    { return v&tagMask == 0 }
func isFixnum(v value) bool    { return v&1 != 0 }
func isChar(v value) bool      { return v&tagMask == charTag }
func isPrimitive(v value) bool { return v&tagMask == primitiveTag }
func is(v value, k kind) bool  { return isObject(v) && v.Ref().Layout() == k }
func isProcedure(v value) bool { return isPrimitive(v) || is(v, closureKind) || is(v, boundKind) }

// These trust their argument's type.

func intOf(v value) int             { return int(v) >> 1 }
func floatOf(v value) float64       { return math.Float64frombits(uint64(*v.Ref().PayloadWord(0))) }
func field(v value, slot int) value { return v.Ref().Word(slot) }
func car(v value) value             { return v.Ref().Word(0) }
func cdr(v value) value             { return v.Ref().Word(1) }

// These check it. The slice from asString goes stale as its string does.

func as(v value, k kind) gccore.Ref {
	if !is(v, k) {
		panic(expected(kinds[k].Name, v))
	}
	return v.Ref()
}

// asIndex checks that v lies between two bounds, or on one.
func asIndex(v value, low, high int) int {
	if !isFixnum(v) {
		panic(expected("exact integer", v))
	} else if intOf(v) < low || intOf(v) > high {
		panic(fault{message: "out of range:", irritant: v})
	}
	return intOf(v)
}

func asChar(v value) rune {
	if !isChar(v) {
		panic(expected("character", v))
	}
	return rune(v >> tagBits)
}

func asString(v value) []rune { return object.Payload[rune](as(v, stringKind)) }
