package refproc

import (
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc/process"
)

// Options configures a [Processor]. The zero value suits plain references.
type Options struct {
	// Encoding says which referents, keys and values are references.
	Encoding gccore.Encoding
	// Strings, if set, are compared by their text as the keys of tables.
	Strings *container.Strings
	// SoftPolicy replaces the default, which [process.DefaultSoftPolicy] describes.
	SoftPolicy SoftPolicy
}

// A Processor makes and manages the weak objects of one heap. All its mutators
// may use it at once.
type Processor struct {
	// Tables are the ones that [Processor.SetWeakness] can make weak.
	*container.Tables

	heap    *gccore.Heap
	core    *process.Processor
	words   codec
	custody container.Custody
	classes

	_     [64]byte      // keeps the clock out of the others' cache lines
	clock atomic.Uint64 // stamps the use of soft references
}

// New adds reference processing to a heap, as its one hook. It defines layouts of
// its own, so a runtime that counts on the numbers of its layouts defines those first.
func New(heap *gccore.Heap, o Options) (*Processor, error) {
	p := &Processor{heap: heap, words: codec{o.Encoding}}
	p.core = process.New(process.Config{Memory: heap.Memory(), Encoding: o.Encoding, SoftPolicy: o.SoftPolicy, QueueOf: p.queueOf, Clock: &p.clock})
	if err := p.defineTables(o.Strings); err != nil {
		return nil, err
	}
	if err := p.defineClasses(); err != nil {
		return nil, err
	}
	if err := heap.SetHook(p.core); err != nil {
		return nil, err
	}
	return p, nil
}

// Cleared returns how many references of a strength the collector has cleared,
// since the heap was made or reset. For [Final] that is the finalizers and
// cleanups it fired. The figures for one collection are in [gccore.CollectionStats].
func (p *Processor) Cleared(s Strength) int { return p.core.Cleared(s) }

var errOtherHeap = errors.New("refproc: the mutator belongs to another heap")

// admit checks that m and words belong to the processor's heap.
func (p *Processor) admit(m *gccore.Mutator, words ...gccore.Word) error {
	if m.Heap() != p.heap {
		return errOtherHeap
	}
	for _, w := range words {
		if p.foreign(p.words.Unbox(w)) {
			return foreignError(w.Ref())
		}
	}
	return nil
}

func (p *Processor) foreign(o gccore.Ref) bool { return o != gccore.Nil && !p.heap.Contains(o) }

func (p *Processor) admitRef(o gccore.Ref) error {
	if p.foreign(o) {
		return foreignError(o)
	}
	return nil
}

// foreignError is formatted late, which keeps the checks small.
type foreignError gccore.Ref

func (e foreignError) Error() string {
	return fmt.Sprintf("refproc: %#x is not an object of this heap", uint64(e))
}

// create returns a new object, registered if its class has weak fields. It may
// collect, and then updates words.
func (p *Processor) create(m *gccore.Mutator, c *class, words []gccore.Word) (gccore.Ref, error) {
	if err := p.admit(m, words...); err != nil {
		return gccore.Nil, err
	}
	o := m.TryAlloc(c.layout)
	if o == gccore.Nil {
		var err error
		p.keeping(m, words, func() { o, err = m.Alloc(c.layout) })
		if err != nil {
			return gccore.Nil, err
		}
	}
	if c.kind != nil {
		c.kind.Register(m.Index(), o)
	}
	return o, nil
}

// keeping roots up to three words while f runs, and updates them. It may collect.
func (p *Processor) keeping(m *gccore.Mutator, words []gccore.Word, f func()) {
	defer m.Scope().Close()
	var roots [3]gccore.WordLocal
	for i, w := range words {
		roots[i] = m.RootWord(p.words.Encoding, w)
	}
	f()
	for i := range words {
		words[i] = roots[i].Get()
	}
}

// touch is the barrier for writing w to a weak place.
func (p *Processor) touch(m *gccore.Mutator, c *class, holder gccore.Ref, i int, w gccore.Word) {
	if !holder.Young() && p.matters(w) {
		c.kind.Touch(m.Index(), holder, i)
	}
}

// matters reports whether a collection has to hear of w being written to an old holder.
func (p *Processor) matters(w gccore.Word) bool {
	o := p.words.Unbox(w)
	return o != gccore.Nil && (p.core.Stepping() || o.Young())
}

// mustAdmit is admit for a call that returns no error.
func (p *Processor) mustAdmit(m *gccore.Mutator, o gccore.Ref) {
	if err := p.admit(m, p.words.Box(o)); err != nil {
		panic(err)
	}
}
