// Package refproc adds every kind of weakness to a [gccore.Heap]: soft, weak and
// phantom references, finalizers, ephemerons and weak tables.
//
// References, ephemerons, tables and queues are objects in the heap, which a
// runtime roots and stores like any other, and works through the heap's
// [Processor]. Referents, keys and values are words in the runtime's own
// [gccore.Encoding]. A word that holds no reference is allowed everywhere, and
// never dies. With plain references, pass gccore.Word(ref) and take word.Ref().
//
// Tables are those of package [container], and a Processor has their methods.
//
// A call that may collect says so, and keeps its own arguments valid. Storing a
// word that points outside the heap is an error, though a table that is not weak does
// not check. Passing an object of the wrong [Type] is a panic. Another heap's object
// or mutator is an error, or a panic in a call that returns none.
//
// Queues may be shared freely. The other objects need the synchronisation that a
// Go variable would: any number of readers, or one writer.
//
// A runtime that has reference objects of its own describes them with
// [Processor.Define].
package refproc

import (
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc/process"
)

// The types that come from package process.
type (
	// A Strength says when a referent is let go of. See [process.Strength].
	Strength = process.Strength
	// A SoftPolicy says how many soft referents to give up. See [process.SoftPolicy].
	SoftPolicy = process.SoftPolicy
	// A Spec describes a runtime's own reference objects. See [process.Spec].
	Spec = process.Spec
	// A Field gets, sets and clears their referents. See [process.Field].
	Field = process.Field
	// A Notice is what a queue hands out: a Cause, the Object that it is about, and the Value that
	// was given at registration. See [process.Notice].
	Notice = process.Notice
	// A Cause says why a queue got a notice.
	Cause = process.Cause
)

// The strengths. A reference has one of the first four.
const (
	Soft      = process.Soft      // cleared when the heap runs short
	Weak      = process.Weak      // cleared before finalizers revive anything
	LongWeak  = process.LongWeak  // cleared after that
	Phantom   = process.Phantom   // like LongWeak, but cannot be read
	Final     = process.Final     // of finalizers
	Ephemeron = process.Ephemeron // of ephemerons and the entries of tables
)

// The causes of a notice.
const (
	Cleared = process.Cleared // a reference was cleared, and is the notice's object
	Revived = process.Revived // a finalizer fired, and revived the notice's object
	Gone    = process.Gone    // a cleanup fired; the notice's object is zero
)

// A Root holds an object across collections, as a [gccore.Local] and a
// [*gccore.Global] do. Iterators take one, since a loop's body may collect.
type Root = container.Root
