package gccore_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"runtime"

	"example.com/weft.git/gccore"
)

// Odd words are integers, and the other words are references.
var values = gccore.Encoding{Mask: 1}

func fixnum(n int) gccore.Word { return gccore.Word(n<<1 | 1) }

// A closure is a Go value with a reference into the heap.
type closure struct{ env gccore.Ref }

type vm struct {
	m          *gccore.Mutator
	pair, text *gccore.Layout
	closures   *gccore.Host[*closure]
	stack      []gccore.Word
}

func newVM(heap *gccore.Heap) (*vm, error) {
	v := &vm{}
	var errs [5]error
	v.pair, errs[0] = heap.Define(gccore.LayoutSpec{Name: "pair", Slots: 2, Encoding: values})
	v.text, errs[1] = heap.Define(gccore.LayoutSpec{Name: "text"})
	v.closures, errs[2] = gccore.DefineHost(heap, gccore.HostSpec[*closure]{
		Name:  "closure",
		Scan:  func(c *closure, visit func(gccore.Ref) gccore.Ref) { c.env = visit(c.env) },
		Clone: func(c *closure, _ func(gccore.Ref) gccore.Ref) (*closure, error) { return new(*c), nil },
	})
	_, errs[3] = heap.AddRoots(gccore.Roots{
		Name:     "stack",
		Stack:    func() []gccore.Word { return v.stack },
		Encoding: values,
	})
	v.m, errs[4] = heap.NewMutator("vm")
	return v, errors.Join(errs[:]...)
}

// cons replaces the two values on top of the stack with a pair of them.
func (v *vm) cons() error {
	p, err := v.m.Alloc(v.pair) // may update the stack, so read it afterwards
	if err != nil {
		return err
	}
	n := len(v.stack) - 2
	p.InitWord(0, v.stack[n+1])
	p.InitWord(1, v.stack[n])
	v.stack = append(v.stack[:n], values.Box(p))
	return nil
}

// rename stores a new string in the first slot of a pair.
func (v *vm) rename(p gccore.Ref, name string) error {
	defer v.m.Scope().Close()
	pair := v.m.Root(p)
	s, err := v.m.AllocString(v.text, name) // p is stale from here on
	if err != nil {
		return err
	}
	v.m.Store(pair.Get(), 0, s)
	return nil
}

// enclose replaces the object on top of the stack with a closure over it.
func (v *vm) enclose() error {
	top := &v.stack[len(v.stack)-1]
	c, err := v.closures.Wrap(v.m, &closure{env: top.Ref()}, 8)
	if err == nil {
		*top = values.Box(c)
	}
	return err
}

func Example_embedding() {
	heap, err := gccore.New(gccore.Options{Limit: 1 << 20})
	if err != nil {
		log.Panic(err)
	}
	defer heap.Close()
	v, err := newVM(heap)
	if err != nil {
		log.Panic(err)
	}
	defer v.m.Close()

	// A guest conses until it hits the limit.
	v.stack = []gccore.Word{fixnum(0)}
	for err == nil {
		v.stack = append(v.stack, fixnum(1))
		err = v.cons()
	}
	fmt.Println(errors.Is(err, gccore.ErrOutOfMemory))

	// Once its list is dropped, the heap works as before.
	v.stack = []gccore.Word{fixnum(1), fixnum(2)}
	if err := errors.Join(v.cons(), v.rename(v.stack[0].Ref(), "weft"), v.enclose(), v.m.Collect()); err != nil {
		log.Panic(err)
	}
	env := v.closures.Value(v.stack[0].Ref()).env
	fmt.Println(string(env.Get(0).Bytes()))
	// Output:
	// true
	// weft
}

// A Script is a VM with no Close method. Neither the vm nor its heap may refer to it.
type Script struct{ vm *vm }

func newScript(v *vm) *Script {
	s := &Script{v}
	runtime.AddCleanup(s, func(v *vm) {
		v.m.Heap().Close()
		v.m.Close()
	}, v)
	return s
}

func (s *Script) Cons(a, b int) error {
	defer runtime.KeepAlive(s) // or the cleanup could run during the call
	s.vm.stack = append(s.vm.stack, fixnum(a), fixnum(b))
	return s.vm.cons()
}

func Example_noClose() {
	heap, err := gccore.New(gccore.Options{})
	if err != nil {
		log.Panic(err)
	}
	v, err := newVM(heap)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(newScript(v).Cons(1, 2))
	runtime.GC()
	<-heap.Done()
	fmt.Println("closed")
	// Output:
	// <nil>
	// closed
}

// Adding an offset keeps every float's top 16 bits from being zero, as a reference's are.
var boxed = gccore.Encoding{Mask: 0xffff << 48}

const floatOffset = 2 << 48

func flonum(x float64) gccore.Word {
	if math.IsNaN(x) {
		x = math.NaN() // some others would wrap round
	}
	return gccore.Word(math.Float64bits(x) + floatOffset)
}

func toFloat(w gccore.Word) float64 { return math.Float64frombits(uint64(w - floatOffset)) }

func ExampleEncoding() {
	for _, x := range []float64{0, 4e-320, math.Inf(-1), math.Float64frombits(0xfffe_0000_0000_1000)} {
		fmt.Println(toFloat(flonum(x)), flonum(x) != 0 && boxed.Unbox(flonum(x)) == gccore.Nil)
	}
	// Output:
	// 0 true
	// 4e-320 true
	// -Inf true
	// NaN true
}
