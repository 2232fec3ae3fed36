// Package container has some signatures of the real one, whose bodies hide their references.
package container

import "other.test/fork/gccore"

type (
	Strings struct{}
	Vectors struct{}
)

func (*Strings) Bytes(gccore.Ref) []byte                           { return nil }
func (*Strings) New(*gccore.Mutator, string) gccore.Ref            { return 0 }
func (*Vectors) At(gccore.Ref, int) gccore.Word                    { return 0 }
func (*Vectors) Set(*gccore.Mutator, gccore.Ref, int, gccore.Word) {}
func (*Vectors) Push(*gccore.Mutator, gccore.Ref, gccore.Word)     {}
