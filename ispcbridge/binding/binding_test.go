package binding

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
)

func TestLenAgreesWithBigIntegers(t *testing.T) {
	divide := func(op func(z, a, b *big.Int) *big.Int) func(z, a, b *big.Int) *big.Int {
		return func(z, a, b *big.Int) *big.Int {
			if b.Sign() == 0 {
				return nil
			}
			return op(z, a, b)
		}
	}
	shift := func(op func(z, a *big.Int, n uint) *big.Int) func(z, a, b *big.Int) *big.Int {
		return func(z, a, b *big.Int) *big.Int {
			if b.Sign() < 0 {
				return nil
			}
			return op(z, a, uint(min(b.Int64(), 100)))
		}
	}
	ops := map[string]struct {
		fast  func(a, b Len) Len
		exact func(z, a, b *big.Int) *big.Int
	}{
		"+": {Len.Add, (*big.Int).Add}, "-": {Len.Sub, (*big.Int).Sub}, "*": {Len.Mul, (*big.Int).Mul},
		"/": {Len.Div, divide((*big.Int).Quo)}, "%": {Len.Rem, divide((*big.Int).Rem)},
		"<<": {Len.Shl, shift((*big.Int).Lsh)}, ">>": {Len.Shr, shift((*big.Int).Rsh)},
		"min": {Len.Min, func(z, a, b *big.Int) *big.Int { return z.SetInt64(min(a.Int64(), b.Int64())) }},
		"max": {Len.Max, func(z, a, b *big.Int) *big.Int { return z.SetInt64(max(a.Int64(), b.Int64())) }},
	}

	r := rand.New(rand.NewPCG(1, 2))
	var values []int64
	for _, v := range []int64{0, 1, 2, 31, 62, 63, 64, 1 << 31, 1 << 32, 1 << 62, math.MaxInt64} {
		random := r.Int64() >> r.IntN(63)
		values = append(values, v, -v, v-1, random, -random)
	}
	for name, op := range ops {
		for _, a := range values {
			require.Equal(t, Len{invalid}, op.fast(Int(a), Len{invalid}), "%d %s invalid", a, name)
			require.Equal(t, Len{invalid}, op.fast(Len{invalid}.Neg(), Int(a)), "invalid %s %d", name, a)
			for _, b := range values {
				want := Len{invalid}
				if z := op.exact(new(big.Int), big.NewInt(a), big.NewInt(b)); z != nil && z.IsInt64() {
					want = Len{z.Int64()}
				}
				require.Equal(t, want, op.fast(Int(a), Int(b)), "%d %s %d", a, name, b)
			}
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	s := ispcbridge.MakeAligned[float32](8, 32)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 32)
	for want, check := range map[string]func(){
		"is too short: it has 8 elements and needs 9": func() { Slice("p.F", "a", s, Int(9)) },
		"is too short: it has 2 elements and needs 3": func() { Slice("p.F", "a", s[:2], Int(3)) },
		"has a negative declared length, -1":          func() { Slice("p.F", "a", s, Int(int32(-1))) },
		"has a declared length that overflows":        func() { Slice("p.F", "a", s, Int(uint64(math.MaxUint64)).Neg()) },
		"is nil":                                      func() { One[int]("p.F", "a", nil) },
		"is not aligned to 16 bytes":                  func() { Aligned("p.F", "a", s[2:], 16) },
		"overlaps b":                                  func() { Disjoint("p.F", "a", s[:2], "b", bytes[7:]) },
		"overlaps c":                                  func() { Disjoint("p.F", "a", s[3:4], "c", s) },
	} {
		func() {
			defer func() {
				err, _ := recover().(error)
				assert.ErrorIs(t, err, ispcbridge.ErrArgument)
				assert.ErrorContains(t, err, "p.F: invalid argument: a "+want)
			}()
			check()
		}()
	}
}

func TestGoodArgumentsPass(t *testing.T) {
	s := ispcbridge.MakeAligned[float32](8, 32)
	assert.Len(t, Slice("p.F", "a", s, Int(8)), 8)
	assert.Len(t, Slice("p.F", "a", s, Int(3)), 3)
	assert.Same(t, &s[1], &One("p.F", "a", &s[1])[0])
	assert.NotPanics(t, func() {
		Aligned("p.F", "a", s[4:], 16)
		Aligned("p.F", "a", s[1:1], 16)
		Disjoint("p.F", "a", s[:4], "b", s[4:])
		Disjoint("p.F", "a", s[4:], "b", s[:4])
		Disjoint("p.F", "a", s, "b", s[2:2])
	})
}

func TestEmptySliceHasReadableData(t *testing.T) {
	small, large := Data([]float64(nil)), Data([][10000]byte{})
	assert.Zero(t, *(*float64)(small))
	assert.Zero(t, *(*[10000]byte)(large))
	assert.Zero(t, uintptr(small)%zerosAlign+uintptr(large)%zerosAlign)
}

func TestUnavailableSaysWhatToDo(t *testing.T) {
	assert.ErrorIs(t, Unavailable("p.F"), ispcbridge.ErrUnavailable)
	assert.Regexp(t, `^p\.F: .*run ispcgen`, Unavailable("p.F").Error())
}
