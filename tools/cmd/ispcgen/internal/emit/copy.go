package emit

import (
	"fmt"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
)

// A kernel is given a copy of any struct that has slices in Go. In the copy each
// is an address that Go's collector does not see, so the kernel may move it to
// the end of its buffer. Afterwards only the fields that changed are written back.

// copyIndex selects the struct that is being copied, in a slice of them.
const copyIndex = "[at_struct]"

// laidOut returns the Go type that has the layout of t in ISPC.
func laidOut(t *bind.Type) string {
	switch {
	case t.Kind == bind.Buffer:
		return "binding.Address"
	case t.HasBuffer:
		return "ispc_" + t.Go
	}
	return t.Go
}

func (w *writer) copyType(t *bind.Type) {
	w.linef("\n// %s is %s as kernels see it.\ntype %[1]s struct {", laidOut(t), t.Go)
	for _, field := range t.Fields {
		w.linef("%s %s", field.Name, laidOut(field.Type))
	}
	w.linef("}")
}

// copyOf describes the slice of copies that is passed in place of p. Its name
// cannot clash, since a parameter's Go name has underscores only at its end.
func copyOf(p bind.Param) bind.Param {
	p.Name, p.Form = p.Name+"_copy", bind.Slice
	return p
}

// copy writes the code that copies p before the call.
func (w *writer) copy(p bind.Param, pointerParams []bind.Param) {
	c := copyOf(p)
	if align := w.alignment(p.Type); p.Form == bind.Single && !p.Optional && align == 0 {
		w.linef("%s := []%s{{}}", c.Name, laidOut(p.Type)) // which can stay on the stack
	} else {
		w.linef("%s := binding.Copies[%s](%s, %d)", c.Name, laidOut(p.Type), view(p), max(align, 1))
	}
	uncopied := slices.DeleteFunc(slices.Clone(pointerParams), func(p bind.Param) bool { return p.Type.HasBuffer })

	w.eachCopy(p, func(original, copied string) {
		for i, b := range p.Buffers {
			label, field := p.Name+b.Name, b.Name
			b.Name = fmt.Sprint("buffer_", i)
			w.linef("%s := %s", b.Name, original+field)
			w.check(b, label, goLength(b.Len, pointerParams))
			w.disjoint(b, label, uncopied)
			w.pin(b, label)
			w.correctBools(b)
			w.ifGiven(b, func() { w.linef("%s = binding.Lend(&pins, %s)", copied+field, original+field) })
		}
		w.walk(original, p.Type, 0, func(part string, t *bind.Type) bool {
			if !t.HasBuffer {
				w.linef("%s = %s", copied+part[len(original):], part)
			}
			return !t.HasBuffer
		})
	})
}

// eachCopy writes a loop over the copies of p. Its body gets the names of one
// struct and of its copy.
func (w *writer) eachCopy(p bind.Param, body func(original, copied string)) {
	original, copies := p.Name, copyOf(p).Name
	if p.Form == bind.Slice {
		original += copyIndex
	}
	w.linef("for at_struct := range %s {", copies)
	body(original, copies+copyIndex)
	w.linef("}")
}

// copyBack writes the code that copies the kernel's changes back to the arguments.
// That code is deferred, because a kernel that ends in a panic has written too.
func (w *writer) copyBack(f *bind.Func) {
	changed := slices.DeleteFunc(slices.Clone(f.Params), func(p bind.Param) bool { return !p.Type.HasBuffer || !p.Writable })
	if len(changed) == 0 {
		return
	}
	w.linef("defer func() {")
	for _, p := range changed {
		if onlyBuffers(p.Type) {
			continue
		}
		w.bools(copyOf(p))
		w.eachCopy(p, func(original, copied string) {
			w.walk(original, p.Type, 0, func(part string, t *bind.Type) bool {
				if t.Kind == bind.Struct || t.Kind == bind.Array || t.Kind == bind.Buffer {
					return false
				}
				w.linef("binding.Update(&%s, &%s)", part, copied+part[len(original):])
				return true
			})
		})
	}
	var elems []string
	for _, p := range changed {
		for _, b := range p.Buffers {
			if !slices.Contains(elems, elemOf(b)) {
				elems = append(elems, elemOf(b))
			}
		}
	}
	for i, elem := range elems { // last, as these may panic
		w.follow(fmt.Sprint("loans_", i), elem, changed, f)
	}
	w.linef("}()")
}

// onlyBuffers says whether t holds nothing but buffers and padding.
func onlyBuffers(t *bind.Type) bool {
	return t.HasBuffer && !slices.ContainsFunc(t.Fields, func(f bind.Field) bool { return f.Name != "_" && !onlyBuffers(f.Type) })
}

// elemOf spells the element of a slice, in one way for each Go type.
func elemOf(p bind.Param) string {
	if p.Type.Go == "byte" {
		return "uint8"
	}
	return p.Type.Go
}

// follow writes the code that moves the slices of elem in the changed structs to
// where the kernel left their pointers, which may be in any such slice of f.
func (w *writer) follow(loans, elem string, changed []bind.Param, f *bind.Func) {
	fields := func(p bind.Param) []bind.Param {
		return slices.DeleteFunc(slices.Clone(p.Buffers), func(b bind.Param) bool { return elemOf(b) != elem })
	}
	eachField := func(p bind.Param, code func(b bind.Param, original, copied string)) {
		visit := func(original, copied string) {
			for _, b := range fields(p) {
				code(b, original+b.Name, copied+b.Name)
			}
		}
		switch {
		case len(fields(p)) == 0:
		case p.Form == bind.Slice:
			w.eachCopy(p, visit)
		default:
			w.ifGiven(p, func() { visit(p.Name, copyOf(p).Name+"[0]") })
		}
	}
	isSlice := func(p bind.Param) bool { return p.Form == bind.Slice && elemOf(p) == elem }
	var capacity []string // a constant where it can be, which keeps the list on the stack
	for _, p := range f.Params {
		switch n := len(fields(p)); {
		case isSlice(p):
			capacity = append(capacity, "1")
		case n > 0 && p.Form == bind.Slice:
			capacity = append(capacity, fmt.Sprintf("%d*len(%s)", n, p.Name))
		case n > 0:
			capacity = append(capacity, fmt.Sprint(n))
		}
	}
	w.linef("%s := make([]binding.Loan[%s], 0, %s)", loans, elem, strings.Join(capacity, "+"))
	describe := "Returned"
	if f.OnlyAssigns {
		describe = "Assigned"
	}
	for _, p := range changed {
		eachField(p, func(_ bind.Param, original, copied string) {
			w.linef("%s = append(%[1]s, binding.%s(%s, %s))", loans, describe, original, copied)
		})
	}
	keep := func(_ bind.Param, original, _ string) {
		w.linef("%s = append(%[1]s, binding.Kept(%s))", loans, original)
	}
	for _, p := range f.Params {
		if isSlice(p) {
			keep(p, p.Name, "")
		} else if !p.Writable {
			eachField(p, keep)
		}
	}
	w.linef("binding.Settle(%s)", loans)
	for _, p := range changed {
		eachField(p, func(b bind.Param, original, _ string) {
			if b.OutLen != nil {
				w.linef("%s = binding.Adopt(fn, %q, &%s, %[1]s, %[4]s)", loans, p.Name+b.Name, original, goLength(b.OutLen, pointerParamsOf(f)))
			} else {
				w.linef("%s = binding.Follow(fn, %q, &%s, %[1]s)", loans, p.Name+b.Name, original)
			}
		})
	}
}
