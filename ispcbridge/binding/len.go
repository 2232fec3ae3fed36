package binding

import (
	"math"
	"math/bits"
)

// A Len is the value of a length expression. It is exact or, once any step has
// overflowed or been undefined, invalid.
type Len struct{ n int64 }

// invalid is the least int64, so no valid Len overflows in negation or division.
// It is also its own negation and any minimum, so Neg and Min need no check.
const invalid = math.MinInt64

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Int returns v as a Len.
func Int[T integer](v T) Len {
	if v > 0 && int64(v) < 0 {
		return Len{invalid}
	}
	return Len{int64(v)}
}

// with returns n, the result of an operation on a and b. That is invalid if
// either of them is, or if ok is false.
func (a Len) with(b Len, n int64, ok bool) Len {
	if !ok || a.n == invalid || b.n == invalid {
		n = invalid
	}
	return Len{n}
}

// Neg returns -a.
func (a Len) Neg() Len { return Len{-a.n} }

// Add returns a + b.
func (a Len) Add(b Len) Len {
	sum := a.n + b.n
	return a.with(b, sum, (sum < a.n) == (b.n < 0))
}

// Sub returns a - b.
func (a Len) Sub(b Len) Len { return a.Add(b.Neg()) }

// Mul returns a * b.
func (a Len) Mul(b Len) Len {
	high, low := bits.Mul64(uint64(a.n), uint64(b.n))
	signedHigh := int64(high) - a.n>>63&b.n - b.n>>63&a.n
	return a.with(b, int64(low), signedHigh == int64(low)>>63)
}

// Div returns a / b, rounded toward zero.
func (a Len) Div(b Len) Len {
	if b.n == 0 {
		return Len{invalid}
	}
	return a.with(b, a.n/b.n, true)
}

// Rem returns a % b, which has the sign of a.
func (a Len) Rem(b Len) Len {
	if b.n == 0 {
		return Len{invalid}
	}
	return a.with(b, a.n%b.n, true)
}

// Shl returns a << b.
func (a Len) Shl(b Len) Len {
	n := a.n << uint64(b.n)
	return a.with(b, n, b.n >= 0 && n>>uint64(b.n) == a.n)
}

// Shr returns a >> b.
func (a Len) Shr(b Len) Len { return a.with(b, a.n>>uint64(b.n), b.n >= 0) }

// Min returns the lesser of a and b.
func (a Len) Min(b Len) Len { return Len{min(a.n, b.n)} }

// Max returns the greater of a and b.
func (a Len) Max(b Len) Len { return a.with(b, max(a.n, b.n), true) }
