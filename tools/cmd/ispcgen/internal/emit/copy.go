package emit

import (
	"fmt"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
)

// A kernel is given a copy of any struct that has slices in Go. In the copy each
// is an address that Go's collector does not see, so the kernel may move it to
// the end of its buffer. Afterwards only the fields that changed are written back.

// copyIndex selects the struct that is being copied, in a slice of them.
const copyIndex = "[at_copy]"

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

// copyOf describes the slice of copies that is passed in place of p. No
// parameter has an underscore within its name.
func copyOf(p bind.Param) bind.Param {
	p.Name, p.Form = p.Name+"_copy", bind.Slice
	return p
}

// copy writes the code that copies p before the call, and back after it.
func (w *writer) copy(p bind.Param, buffers []bind.Param) {
	c := copyOf(p)
	if align := w.alignment(p.Type); p.Form == bind.Single && !p.Optional && align == 0 {
		w.linef("%s := []%s{{}}", c.Name, laidOut(p.Type)) // which can stay on the stack
	} else {
		w.linef("%s := binding.Copies[%s](%s, %d)", c.Name, laidOut(p.Type), view(p), max(align, 1))
	}
	ours, theirs := p.Name, c.Name+copyIndex
	if p.Form == bind.Slice {
		ours += copyIndex
	}
	direct := slices.DeleteFunc(slices.Clone(buffers), func(p bind.Param) bool { return p.Type.HasBuffer })

	w.linef("for at_copy := range %s {", c.Name)
	for i, b := range p.Buffers {
		label, field := p.Name+b.Name, b.Name
		b.Name = fmt.Sprint("buffer_", i)
		w.linef("%s := %s", b.Name, ours+field)
		w.check(b, label, goLength(b.Len, buffers))
		w.disjoint(b, label, direct)
		w.pin(b, label)
		w.correct(b)
		w.ifGiven(b, func() { w.linef("%s = binding.Lend(&pins, %s)", theirs+field, ours+field) })
	}
	w.walk(ours, p.Type, 0, func(part string, t *bind.Type) bool {
		if !t.HasBuffer {
			w.linef("%s = %s", theirs+part[len(ours):], part)
		}
		return !t.HasBuffer
	})
	w.linef("}")
	if !p.Writable {
		return
	}

	w.linef("defer func() {")
	w.bools(c)
	w.linef("for at_copy := range %s {", c.Name)
	w.walk(ours, p.Type, 0, func(part string, t *bind.Type) bool {
		if t.Kind == bind.Struct || t.Kind == bind.Array || t.Kind == bind.Buffer {
			return false
		}
		w.linef("binding.Update(&%s, &%s)", part, theirs+part[len(ours):])
		return true
	})
	for _, b := range p.Buffers { // last, as these may panic
		w.linef("binding.Follow(fn, %q, &%s, %s)", p.Name+b.Name, ours+b.Name, theirs+b.Name)
	}
	w.linef("}\n}()")
}
