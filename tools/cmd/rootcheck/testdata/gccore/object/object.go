package object

type (
	Ref      uint64
	Word     uint64
	Encoding struct{ Mask, Tag Word }
)

func (r Ref) Len() int                    { return 0 }
func (r Ref) Get(int) Ref                 { return 0 }
func (r Ref) Word(int) Word               { return 0 }
func (r Ref) Init(int, Ref)               {}
func (r Ref) InitWord(int, Word)          {}
func (r Ref) Bytes() []byte               { return nil }
func (w Word) Ref() Ref                   { return 0 }
func (e Encoding) Box(Ref) Word           { return 0 }
func (e Encoding) Unbox(Word) Ref         { return 0 }
func Payload[T ~int64 | ~uint64](Ref) []T { return nil }

func (r Ref) PayloadWord(int) *Word { return nil }

func (e Encoding) Visit(Word, func(Ref) Ref) Word { return 0 }
func (e Encoding) VisitAll([]Word, func(Ref) Ref) {}
