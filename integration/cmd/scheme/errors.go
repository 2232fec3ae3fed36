package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/weft.git/gccore"
)

// Go code stops by a panic with one of three types, which spares every primitive
// an error result.
type (
	stop interface{ stop() }

	// A fault is an error for the program to handle. Nothing allocates between the
	// panic and the recovery, so the irritant needs no root.
	fault struct {
		message  string
		wanted   string // the type that the irritant should have had
		irritant value  // or unbound
	}
	// An exhausted is a full heap, which the program can handle too.
	exhausted struct{}
	// A halt ends the program.
	halt struct{ error }
)

func (fault) stop()     {}
func (exhausted) stop() {}
func (halt) stop()      {}

const heapAdvice = "; a larger -heap may help"

func failure(format string, args ...any) fault {
	return fault{message: fmt.Sprintf(format, args...), irritant: unbound}
}

// expected leaves its message for later, so that the type checks inline.
func expected(what string, got value) fault { return fault{wanted: what, irritant: got} }

func (f fault) text() string {
	switch {
	case f.wanted == "":
		return f.message
	case strings.ContainsAny(f.wanted[:1], "aeiou"):
		return f.message + "expected an " + f.wanted + ", got"
	}
	return f.message + "expected a " + f.wanted + ", got"
}

func wrongCount(name string, least, most, got int) fault {
	return failure("%s: expected %s, got %d", cmp.Or(name, "lambda"), count(least, most, "argument"), got)
}

func count(least, most int, noun string) string {
	if least != 1 || most != least && most != many {
		noun += "s"
	}
	switch most {
	case least:
		return fmt.Sprintf("%d %s", least, noun)
	case many:
		return fmt.Sprintf("at least %d %s", least, noun)
	}
	return fmt.Sprintf("%d to %d %s", least, most, noun)
}

// check stops on an error from the collector or the system.
func check(err error) {
	if errors.Is(err, gccore.ErrOutOfMemory) {
		panic(exhausted{})
	} else if err != nil {
		panic(halt{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// catch runs f, and returns what stopped it.
func catch(f func()) (cause stop) {
	defer func() {
		p := recover()
		if cause, _ = p.(stop); cause == nil && p != nil {
			panic(p)
		}
	}()
	f()
	return nil
}

// execute runs a program to its end, and hands its errors to the prelude.
func (vm *machine) execute(entry int) {
	vm.fp, vm.pc = vm.push(unspecified, returnAddress(0, 0)), entry+1
	for cause := catch(vm.run); cause != nil; {
		vm.sp = vm.fp + vm.sites[vm.pc-1].top // without the arguments of a failed call
		switch c := cause.(type) {
		case fault:
			cause = catch(func() { vm.signal("%fault", vm.explain(c)); vm.run() })
		case exhausted:
			if r := vm.report; r != nil {
				r.fail("%s...", r.text)
			}
			vm.reserve.release(vm.m)
			cause = catch(func() { vm.signal("%to-guard", vm.defined("%out-of-memory")); vm.run() })
		case halt:
			panic(c)
		}
	}
	vm.sp = 0
}

// explain returns a list of the message and the irritants.
func (vm *machine) explain(f fault) value {
	text := f.text()
	if name := primitives[vm.running].name; name[0] != '%' {
		text = name + ": " + text
	}
	// A fault in the prelude also names the procedure that the program called.
	if at := intOf(vm.where()); at != vm.pc-1 && vm.sites[at].name != "" && vm.sites[at].name[0] != '%' {
		text = vm.sites[at].name + ": " + text
	}
	defer vm.m.Scope().Close()
	irritants := vm.root(null)
	if f.irritant != unbound {
		irritants.Set(vm.cons(f.irritant, null))
	}
	message := vm.string(text)
	return vm.cons(message, irritants.Get())
}

// signal enters a procedure of the prelude that never returns. It takes no memory.
func (vm *machine) signal(name string, condition value) {
	handler := vm.defined(name)
	base := vm.push(condition, vm.where(), handler, returnAddress(vm.pc, vm.sp-vm.fp))
	vm.fp, vm.pc = base, intOf(field(handler, 0))+1
}

// A reserve is part of the limit that guard sets aside. Each time the heap fills, the
// handler gets one share to work in, even if all the program's data is still alive.
type reserve struct {
	shares, wanted int
	retryAt        int // a count of collections; asking in vain costs several
}

// A share is several blocks, since a copying plan needs two for each that it fills,
// and each of its workers may leave one half empty.
const shareBytes = 128 << 10

// newReserve sizes a reserve at a quarter of the limit, but from one share to four.
func newReserve(limit int) reserve { return reserve{wanted: min(max(limit/4/shareBytes, 1), 4)} }

// take tops the reserve up. It asks for double, so as to leave the program some room.
func (r *reserve) take(m *gccore.Mutator) {
	for r.shares < r.wanted && m.Heap().Stats().Collections >= r.retryAt {
		if m.Charge(2*shareBytes) != nil {
			r.retryAt = m.Heap().Stats().Collections + 1
			return
		}
		m.Heap().Uncharge(shareBytes)
		r.shares++
	}
}

func (r *reserve) release(m *gccore.Mutator) {
	if r.retryAt = 0; r.shares > 0 {
		m.Heap().Uncharge(shareBytes)
		r.shares--
	}
}

func init() {
	// (%mark) returns a mark of the caller's frame. While that frame lasts,
	// (%escape mark) makes the same call return again, with #f.
	def("%mark", 0, 0, func(vm *machine, _ []value) value {
		vm.reserve.take(vm.m)
		return vm.cons(fixnum(vm.spilled+vm.fp), fixnum(vm.pc))
	})
	def("%escape", 1, 1, func(vm *machine, a []value) value {
		vm.fp, vm.pc = intOf(car(a[0]))-vm.spilled, intOf(cdr(a[0]))
		vm.sp = vm.fp + vm.sites[vm.pc-1].top
		vm.refill()
		return falseValue
	})
	def("%where", 0, 0, func(vm *machine, _ []value) value { return vm.where() })
}
