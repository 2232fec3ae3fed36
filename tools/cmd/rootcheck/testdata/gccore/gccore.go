// Package gccore has the signatures of the real one, less most of its errors.
package gccore

import "other.test/fork/gccore/object"

type (
	Ref         = object.Ref
	Word        = object.Word
	Heap        struct{ mutators []*Mutator }
	Mutator     struct{ locals []Ref }
	Local       struct{ m *Mutator }
	Scope       struct{}
	Global      struct{ ref Ref }
	WordGlobal  Global
	Host[T any] struct{}
	Roots       struct {
		Stack func() []Word
		Scan  func(visit func(Ref) Ref)
	}
)

const Nil Ref = 0

func (*Heap) AddRoots(Roots)           {}
func (*Heap) Contains(Ref) bool        { return false }
func (*Heap) Close()                   {}
func (*Heap) Reset() error             { return nil }
func (*Mutator) Close()                {}
func (*Mutator) Heap() *Heap           { return nil }
func (*Mutator) Alloc() Ref            { return 0 }
func (*Mutator) AllocImmortal() Ref    { return 0 }
func (*Mutator) TryAlloc() Ref         { return 0 }
func (*Mutator) Collect() error        { return nil }
func (*Mutator) Charge(int) error      { return nil }
func (*Mutator) Safepoint()            {}
func (*Mutator) Blocking(func())       {}
func (*Mutator) Exclusive(func())      {}
func (*Mutator) Walk(func(Ref))        {}
func (*Mutator) AddedLater()           {}
func (*Mutator) Store(Ref, int, Ref)   {}
func (*Mutator) Pin(Ref) error         { return nil }
func (*Mutator) Unpin(Ref)             {}
func (*Mutator) Root(Ref) Local        { return Local{} }
func (*Mutator) NewGlobal(Ref) *Global { return nil }
func (*Mutator) Scope() Scope          { return Scope{} }
func (Scope) Close()                   {}
func (Local) Get() Ref                 { return 0 }
func (Local) Set(Ref)                  {}
func (*Global) Get() Ref               { return 0 }
func (*Host[T]) Wrap(*Mutator, T) Ref  { return 0 }

func (*Mutator) FillSlots(Ref, int, int, Word)  {}
func (*Mutator) NewWordGlobal(Word) *WordGlobal { return nil }
func (*WordGlobal) Get() Word                   { return 0 }
func Words[T ~uint64](values []T) []Word        { return nil }

type Image struct{}

func (*Mutator) Capture(...Ref) (*Image, error)    { return nil, nil }
func (*Mutator) Restore(*Image) ([]Ref, error)     { return nil, nil }
func (*Mutator) SetLimit(int) error                { return nil }
func (*Mutator) AllocBytes([]byte) Ref             { return 0 }
func (*Host[T]) Recharge(*Mutator, Ref, int) error { return nil }
func (*WordGlobal) Set(Word)                       {}
