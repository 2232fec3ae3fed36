package refproc

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

// Weak words lie in an object's payload, which the collector does not scan.
func payload(o gccore.Ref) []gccore.Word { return object.Payload[gccore.Word](o) }

// gone is the address in a cleared word. No object has it, whereas every word
// without an address may be one of the runtime's values.
const gone gccore.Ref = 8

// A codec reads and writes weak words.
type codec struct{ gccore.Encoding }

func (c codec) cleared(w gccore.Word) bool { return c.Unbox(w) == gone }

// referent returns the object in w, or Nil if it holds none.
func (c codec) referent(w gccore.Word) gccore.Ref {
	if o := c.Unbox(w); o != gone {
		return o
	}
	return gccore.Nil
}

// A referentField is the first word of a payload.
type referentField struct{ codec }

func (f *referentField) Get(holder gccore.Ref, _ int) gccore.Ref {
	return f.referent(*holder.PayloadWord(referentWord))
}

func (*referentField) Set(holder gccore.Ref, _ int, now gccore.Ref) {
	w := holder.PayloadWord(referentWord)
	*w = w.WithRef(now)
}

func (f *referentField) Clear(holder gccore.Ref, i int) { f.Set(holder, i, gone) }

// A valueField is the value of an ephemeron.
type valueField struct{ codec }

func (f *valueField) Get(holder gccore.Ref, _ int) gccore.Ref {
	return f.Unbox(*holder.PayloadWord(valueWord))
}

func (*valueField) Set(holder gccore.Ref, _ int, now gccore.Ref) {
	w := holder.PayloadWord(valueWord)
	*w = w.WithRef(now)
}

func (*valueField) Clear(holder gccore.Ref, _ int) { *holder.PayloadWord(valueWord) = 0 }
