package emit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
	"example.com/weft.git/tools/cmd/ispcgen/internal/length"
)

func (w *writer) qualified(f *bind.Func) string { return w.Name + "." + f.Name }

// signature writes a function up to its opening brace.
func (w *writer) signature(f *bind.Func) {
	w.doc(f.Doc, fmt.Sprintf("%s calls the ISPC function %s.", f.Name, f.Symbol))
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		if params[i] = p.Name; i+1 == len(f.Params) || goParam(p) != goParam(f.Params[i+1]) {
			params[i] += " " + goParam(p)
		}
	}
	result := ""
	if f.Result != nil {
		result = f.Result.Go
	}
	w.linef("func %s(%s) %s {", f.Name, strings.Join(params, ", "), result)
}

func goParam(p bind.Param) string {
	switch p.Form {
	case bind.Value:
		return p.Type.Go
	case bind.Slice:
		return "[]" + p.Type.Go
	}
	return p.Type.PointerTo()
}

// wrapper writes the function that checks its arguments and calls a kernel.
func (w *writer) wrapper(f *bind.Func) {
	w.signature(f)
	pointerParams := pointerParamsOf(f)
	if len(pointerParams) > 0 || !w.runsEverywhere() {
		w.linef("const fn = %q", w.qualified(f))
	}
	if !w.runsEverywhere() {
		w.linef("if !ispcTarget.Available() {\npanic(binding.Unavailable(fn))\n}")
	}
	if !f.Direct || slices.ContainsFunc(pointerParams, countsThreads) {
		begin := "Begin"
		if f.IgnoresIndex {
			begin = "BeginIgnoringIndex"
		}
		w.linef("call := binding.%s()", begin)
	}
	for _, p := range pointerParams {
		w.check(p, p.Name, goLength(p.Len, pointerParams))
	}
	for i, p := range pointerParams {
		w.disjoint(p, p.Name, pointerParams[i+1:])
	}
	if slices.ContainsFunc(pointerParams, func(p bind.Param) bool { return p.Type.HasPointer || p.Type.HasBuffer }) {
		w.linef("var pins runtime.Pinner\ndefer pins.Unpin()")
	}
	for _, p := range pointerParams {
		w.pin(p, p.Name)
		if p.Type.HasBuffer {
			w.copy(p, pointerParams)
		}
	}
	w.copyBack(f)
	w.correctBools(slices.DeleteFunc(pointerParams, func(p bind.Param) bool { return p.Type.HasBuffer })...)
	w.call(f)
	w.linef("}")
}

// pointerParamsOf returns the parameters that are passed by address.
func pointerParamsOf(f *bind.Func) []bind.Param {
	return slices.DeleteFunc(slices.Clone(f.Params), func(p bind.Param) bool { return p.Form == bind.Value })
}

func countsThreads(p bind.Param) bool {
	return slices.ContainsFunc(slices.Concat(p.Len.Leaves(), p.OutLen.Leaves()), func(e *length.Expr) bool { return e.Name == bind.ThreadCount }) ||
		slices.ContainsFunc(p.Buffers, countsThreads)
}

// ifGiven writes code that is skipped when an optional argument is nil.
func (w *writer) ifGiven(p bind.Param, code func()) {
	if !p.Optional {
		code()
		return
	}
	w.linef("if %s != nil {", p.Name)
	code()
	w.linef("}")
}

// check writes the checks of one argument, which errors call label. A slice is
// cut to its length n.
func (w *writer) check(p bind.Param, label, n string) {
	if p.Form == bind.Slice {
		w.ifGiven(p, func() { w.linef("%s = binding.Slice(fn, %q, %[1]s, %[3]s)", p.Name, label, n) })
	} else if !p.Optional {
		w.linef("%s", view(p))
	}
	if align := w.alignment(p.Type); align > 0 && !p.Type.HasBuffer {
		w.linef("binding.Aligned(fn, %q, %s, %d)", label, view(p), align)
	}
	if w.Options.Addressing == 32 && (p.Form == bind.Slice || p.Type.Size > math.MaxInt32) {
		w.linef("binding.Addressable32(fn, %q, %s)", label, view(p))
	} else if p.Narrow {
		w.linef("binding.Indexable32(fn, %q, %s)", label, p.Name)
	}
}

// disjoint writes the checks that p shares no written memory with the others.
// ISPC assumes that only a pointer parameter itself reaches its memory.
func (w *writer) disjoint(p bind.Param, label string, others []bind.Param) {
	for _, other := range others {
		if p.Writable || other.Writable {
			w.linef("binding.Disjoint(fn, %q, %s, %q, %s)", label, view(p), other.Name, view(other))
		}
	}
}

// alignment returns what a buffer of t must be checked for, or 0.
func (p *Package) alignment(t *bind.Type) int64 {
	if align := max(t.Align, int64(p.Options.BufferAlign())); align > t.GoAlign && t.Kind != bind.Opaque {
		return align
	}
	return 0
}

// view returns a slice of all the memory that a parameter is known to cover.
func view(p bind.Param) string {
	if p.Form == bind.Slice {
		return p.Name
	}
	if p.Optional {
		return fmt.Sprintf("binding.Optional(%s)", typed(p.Name, p.Type))
	}
	return one(p.Name, p.Name, p.Type)
}

func one(name, pointer string, elem *bind.Type) string {
	return fmt.Sprintf("binding.One(fn, %q, %s)", name, typed(pointer, elem))
}

// typed converts a pointer to void or to an opaque type into a *byte, for the checks.
func typed(pointer string, elem *bind.Type) string {
	switch elem.Kind {
	case bind.Void:
		return "(*byte)(" + pointer + ")"
	case bind.Opaque:
		return "(*byte)(unsafe.Pointer(" + pointer + "))"
	}
	return pointer
}

// goLength spells a length. Where it names a slice of structs, it means the
// element that is being copied.
func goLength(e *length.Expr, pointerParams []bind.Param) string {
	switch {
	case e == nil:
		return ""
	case e.Y != nil:
		return fmt.Sprintf("%s.%s(%s)", goLength(e.X, pointerParams), e.Op, goLength(e.Y, pointerParams))
	case e.X != nil:
		return fmt.Sprintf("%s.%s()", goLength(e.X, pointerParams), e.Op)
	case e.Name == bind.ThreadCount:
		return "binding.Int(call.ThreadCount())"
	case e.Name != "":
		value := e.Name
		if i := slices.IndexFunc(pointerParams, func(p bind.Param) bool { return p.Name == e.Name }); i >= 0 && pointerParams[i].Form == bind.Slice {
			value += copyIndex
		} else if i >= 0 {
			value = one(value, value, pointerParams[i].Type) + "[0]"
		}
		return "binding.Int(" + strings.Join(append([]string{value}, e.Fields...), ".") + ")"
	}
	return fmt.Sprintf("binding.Int(%d)", e.Value)
}

// pin pins what an argument points to, as cgo's rules ask.
func (w *writer) pin(p bind.Param, label string) {
	w.each(p, func(t *bind.Type) bool { return t.HasPointer }, func(pointer string, t *bind.Type) bool {
		if t.Kind != bind.Pointer {
			return false
		}
		w.linef("pins.Pin(%s)", pointer)
		if align := w.alignment(t.Elem); align > 0 {
			w.linef("if %s != nil {\nbinding.Aligned(fn, %q, %s, %d)\n}", pointer, label, one(label, pointer, t.Elem), align)
		}
		return true
	})
}

// correctBools writes the code that makes the bools of writable arguments valid. It is
// deferred, because a kernel that ends in a panic has written too.
func (w *writer) correctBools(params ...bind.Param) {
	if params = slices.DeleteFunc(params, func(p bind.Param) bool { return !p.Writable || !p.Type.HasBool }); len(params) == 0 {
		return
	}
	w.linef("defer func() {")
	for _, p := range params {
		w.bools(p)
	}
	w.linef("}()")
}

// bools makes the bools that a kernel has written valid for Go.
func (w *writer) bools(p bind.Param) {
	if p.Form == bind.Slice && p.Type.Kind == bind.Bool {
		w.linef("binding.Bools(%s)", p.Name)
		return
	}
	w.each(p, func(t *bind.Type) bool { return t.HasBool }, func(value string, t *bind.Type) bool {
		switch {
		case t.Kind == bind.Bool:
			w.linef("binding.Bool(%s)", strings.TrimPrefix("&"+value, "&*"))
		case t.Kind == bind.Array && t.Elem.Kind == bind.Bool:
			w.linef("binding.Bools(%s[:])", value)
		default:
			return false
		}
		return true
	})
}

func (w *writer) call(f *bind.Func) {
	var args []string
	if !f.Direct {
		args = append(args, "C.uintptr_t(call.System())", "C.uintptr_t(binding.Name(func(t binding.Tasks) bool { return t.Run() }))")
	}
	for _, p := range f.Params {
		if p.Type.HasBuffer {
			p = copyOf(p)
		}
		switch {
		case p.Form == bind.Value:
			args = append(args, fmt.Sprintf("C.%s(%s)", p.Type.C, p.Name))
		case p.Form == bind.Slice && p.Optional:
			args = append(args, "(*C.char)(binding.OptionalData("+p.Name+"))")
		case p.Form == bind.Slice:
			args = append(args, "(*C.char)(binding.Data("+p.Name+"))")
		case p.Type.Kind == bind.Void:
			args = append(args, "(*C.char)("+p.Name+")")
		default:
			args = append(args, "(*C.char)(unsafe.Pointer("+p.Name+"))")
		}
	}
	list := strings.Join(args, ", ")
	if len(list) > 80 {
		list = "\n" + strings.Join(args, ",\n") + ",\n"
	}

	switch {
	case f.Direct && f.Result == nil:
		w.linef("C.%s(%s)", w.symbol(f), list)
	case f.Direct:
		w.linef("ret := C.%s(%s)\nreturn %s", w.symbol(f), list, goResult("ret", f.Result))
	case f.Result == nil:
		w.linef("ret := C.call_%s(%s)\ncall.End(uintptr(ret))", f.Symbol, list)
	default:
		w.linef("ret := C.call_%s(%s)\ncall.End(uintptr(ret.status))\nreturn %s", f.Symbol, list, goResult("ret.result", f.Result))
	}
}

func goResult(value string, t *bind.Type) string {
	switch {
	case t.Kind == bind.Bool:
		return value + "&1 != 0"
	case t.Kind == bind.Pointer && t.Elem.Kind != bind.Void:
		return fmt.Sprintf("(%s)(unsafe.Pointer(%s))", t.Go, value)
	}
	return fmt.Sprintf("%s(%s)", t.Go, value)
}
