// Package bind decides the Go form of each exported function and type, or
// refuses it with the reason and a remedy.
//
// It combines three inputs. The C header that ispc writes gives the types, the
// source gives comments and array sizes, and the compiler, when probed, gives
// layouts and constants.
package bind

import (
	"fmt"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/length"
)

// An API is what a generated package declares.
type API struct {
	Funcs []*Func
	Types []*Type             // structs, opaque types and enums, by name
	Loose []header.Enumerator // values of enums that have no tag
	Notes []string            // advice for the user
}

// A Func is an exported function.
type Func struct {
	Name   string // in Go
	Symbol string // in ISPC
	Doc    []string
	Params []Param
	Result *Type // nil for void
	// Direct says that it can neither launch tasks nor call Go, so that a call
	// needs nothing from the bridge.
	Direct bool
	// IgnoresIndex says that none of its tasks reads threadIndex.
	IgnoresIndex bool
	// OnlyAssigns says that it may copy pointers between buffers, but advances none.
	OnlyAssigns bool
}

// A Form is a way of passing a parameter.
type Form int

// The forms of a parameter of type T.
const (
	Value   Form = iota // T
	Single              // *T, to exactly one value
	Unsized             // *T, to the first of an unknown number
	Slice               // []T
)

// ThreadCount is the name by which a length refers to the number of threads.
const ThreadCount = "threadCount"

// A Param is a parameter.
type Param struct {
	Name     string
	Form     Form
	Type     *Type
	Writable bool // whether the kernel may write to it
	Optional bool // whether nil passes as NULL
	// Len is the length of a Slice. Its names are those of other parameters and
	// their fields in Go, or ThreadCount.
	Len *length.Expr
	// OutLen is the length of a Slice in a struct once the kernel has returned, if
	// the kernel may have pointed it at any memory.
	OutLen *length.Expr
	// Narrow says that Len is computed from arguments of at most 32 bits. The
	// kernel then computes its indices in 32 bits, which a larger slice would wrap.
	Narrow bool
	// Buffers are the slices that a struct holds, named by their paths in Go,
	// such as ".Source.Pixels".
	Buffers []Param
}

// A Kind is a class of types.
type Kind int

// The kinds of type.
const (
	Number Kind = iota
	Bool
	Enum
	Struct
	Opaque
	Void
	Pointer
	Array
	Buffer // a pointer field with a length, which is a slice in Go
)

// A Type is a Go type with the same layout as an ISPC type, unless it holds a
// Buffer. The kernel is then given a copy, which has that layout.
type Type struct {
	Kind Kind
	Go   string // how Go spells it
	C    string // how C spells a Number, Bool or Enum
	ISPC string // how ISPC spells a named type
	Doc  []string

	Size           int64
	Align, GoAlign int64 // what ISPC assumes, and what Go guarantees

	Elem   *Type               // of a Pointer, Array or Buffer
	Fields []Field             // of a Struct
	Values []header.Enumerator // of an Enum, with their Go names

	// What a value holds, not counting what it points to. A pointer to an
	// Opaque type counts as none: it never points to Go memory.
	HasBool, HasPointer, HasBuffer bool

	constElem    bool  // a Pointer or Buffer through which the kernel cannot write
	opaqueReason error // why a struct that ISPC defines is Opaque
}

func (t *Type) whyOpaque() error {
	if t.opaqueReason == nil {
		return fmt.Errorf("%s is not defined", t.ISPC)
	}
	return fmt.Errorf("%s is opaque, because %w", t.ISPC, t.opaqueReason)
}

// find searches t, its fields and its elements, through pointers too. It returns
// the first type for which wanted is true, or nil.
func (t *Type) find(wanted func(*Type) bool) *Type {
	seen := map[*Type]bool{}
	for queue := []*Type{t}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if t == nil || seen[t] {
			continue
		}
		if seen[t] = true; wanted(t) {
			return t
		}
		queue = append(queue, t.Elem)
		for _, field := range t.Fields {
			queue = append(queue, field.Type)
		}
	}
	return nil
}

// OverAligned says whether Go may place a value where ISPC would fault on it.
func (t *Type) OverAligned() bool { return t.Align > t.GoAlign }

// PointerTo returns how Go spells a pointer to t.
func (t *Type) PointerTo() string {
	if t.Kind == Void {
		return "unsafe.Pointer"
	}
	return "*" + t.Go
}

// A Field is a member of a struct. Padding has the name "_".
type Field struct {
	Name, ISPC string
	Type       *Type
}
