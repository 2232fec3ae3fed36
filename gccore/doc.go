// Package gccore is a garbage collector for runtimes written in Go. Each [Heap]
// is independent, lives outside Go's own heap, and can have a hard limit.
//
// A runtime describes its objects with [Heap.Define], and allocates through a
// [Mutator], one for each goroutine. Three rules keep it correct:
//
//   - A [Ref] that is used after a call that may collect must be rooted, and
//     read again from its root, or pinned. The calls that may collect say so.
//   - Slots are written with [Mutator.Store], except on a new object.
//   - A mutator that shares its heap waits only inside [Mutator.Blocking].
//
// [Debug] makes a breach of the first two fail at once.
//
// The package knows only strong references. Module refproc adds the weak kinds
// through a [trace.Hook].
package gccore

import "example.com/weft.git/gccore/object"

// The types that every runtime needs from package object.
type (
	// A Ref names an object. See [object.Ref].
	Ref = object.Ref
	// A Word is a tagged reference or an immediate value. See [object.Word].
	Word = object.Word
	// An Encoding says which words are references. See [object.Encoding].
	Encoding = object.Encoding
)

// Nil names no object.
const Nil = object.Nil

// The compiler inlines a method of package object in a program that imports only this
// package if it has been inlined here too. This function is never called.
var _ = func(r Ref, w Word, e Encoding) {
	r.Init(r.Len()+r.Size()+int(r.Layout())+len(r.Bytes()), r.Get(0))
	r.InitWord(0, r.Word(0)|*r.PayloadWord(0)|w.WithRef(w.Ref())|e.Box(e.Unbox(w)))
	_ = r.Young()
}
