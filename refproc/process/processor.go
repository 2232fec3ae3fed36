package process

import (
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// Config connects a [Processor] to its surroundings.
type Config struct {
	// Memory holds the processor's lists. It is the only field that may not be zero.
	Memory trace.Memory
	// Encoding is that of the words in notices.
	Encoding object.Encoding
	// SoftPolicy replaces the default; see [DefaultSoftPolicy].
	SoftPolicy SoftPolicy
	// QueueOf returns the Go side of a queue. It is needed if there are any.
	QueueOf func(object.Ref) *Queue
	// Clock, if set, is where the stamps of soft places come from. A clone carries it on.
	Clock *atomic.Uint64
}

// A Processor is a [trace.IncrementalHook] for any number of kinds of holder, and for
// finalizers.
type Processor struct {
	Queues Queues

	config  Config
	cleared [strengths]atomic.Int64

	mu    sync.Mutex
	kinds []*Kind // only ever appended to

	// Only collections write these.
	round    round
	soft     softness
	stepping stepping
}

// New returns a processor with no kinds.
func New(c Config) *Processor {
	p := &Processor{config: c, Queues: Queues{encoding: c.Encoding, memory: c.Memory, queueOf: c.QueueOf}}
	p.round.Processor = p
	p.round.visit = p.round.visited
	return p
}

// Define adds a kind.
func (p *Processor) Define(spec Spec) (*Kind, error) {
	if err := spec.validate(); err != nil {
		return nil, err
	}
	k := &Kind{Spec: spec, memory: p.config.Memory}
	if spec.Strength == Soft || spec.Strength == Ephemeron {
		k.price = linkBytes
	}
	if spec.Enqueue != nil {
		k.price += recordBytes
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	k.number, p.kinds = len(p.kinds), append(p.kinds, k)
	return k, nil
}

func (p *Processor) allKinds() []*Kind {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.kinds
}

// Cleared returns how many places of a strength have been cleared in holders that
// survived, since the processor was made or reset. For Final, it is the finalizers
// that collections have fired.
func (p *Processor) Cleared(s Strength) int { return int(p.cleared[s].Load()) }

// Stepping reports whether [Kind.Touch] is due even for a write of an old object, since
// a marking may have set the place aside. Only a collection changes the answer.
func (p *Processor) Stepping() bool { return p.stepping.begun }

// Prepare implements [trace.Hook].
func (*Processor) Prepare(trace.Collection) {}

// Process implements [trace.Hook].
func (p *Processor) Process(c trace.Collection) {
	p.Queues.mu.Lock()
	defer p.Queues.mu.Unlock()
	if !c.Marking() {
		p.stepping = stepping{}
	}
	p.round.begin(c).judge()
	if !c.Nursery() {
		p.stepping = stepping{}
	}
}

// Notify implements [trace.Hook]. Waiters are woken as their notices come, and go on
// when the pause is over.
func (*Processor) Notify() {}

// Reset implements [trace.Hook].
func (p *Processor) Reset() {
	for _, k := range p.allKinds() {
		k.reset()
	}
	p.Queues.reset()
	p.round.waitlist, p.soft, p.stepping = waitlist{visit: p.round.visit}, softness{}, stepping{}
	for s := range p.cleared {
		p.cleared[s].Store(0)
	}
}
