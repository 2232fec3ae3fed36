package process

import (
	"slices"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// Config connects a [Processor] to its surroundings. Any field may be zero.
type Config struct {
	// Encoding is that of the words in notices.
	Encoding object.Encoding
	// SoftPolicy defaults to [DefaultSoftPolicy].
	SoftPolicy SoftPolicy
	// Charge hears how many bytes the processor's lists have grown by, or if
	// negative, shrunk by. It must not collect.
	Charge func(bytes int)
	// QueueOf returns the Go side of a queue. It is needed if there are any.
	QueueOf func(object.Ref) *Queue
}

// A Processor is a [trace.Hook] for any number of kinds of holder, and for
// finalizers.
type Processor struct {
	Queues Queues

	config  Config
	cleared [strengths]atomic.Int64

	mu    sync.Mutex
	kinds []*Kind // only ever appended to
}

// New returns a processor with no kinds.
func New(c Config) *Processor {
	if c.SoftPolicy == nil {
		c.SoftPolicy = DefaultSoftPolicy
	}
	if c.Charge == nil {
		c.Charge = func(int) {}
	}
	return &Processor{config: c, Queues: Queues{encoding: c.Encoding, charge: c.Charge, queueOf: c.QueueOf}}
}

// Define adds a kind.
func (p *Processor) Define(spec Spec) (*Kind, error) {
	if err := spec.validate(); err != nil {
		return nil, err
	}
	k := &Kind{spec: spec, charge: p.config.Charge}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kinds = append(p.kinds, k)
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

// Prepare implements [trace.Hook]. It keeps cancelled notices from being traced.
func (p *Processor) Prepare(c trace.Collection) {
	p.Queues.mu.Lock()
	defer p.Queues.mu.Unlock()
	if !c.Nursery() {
		p.Queues.purge()
	}
}

// Process implements [trace.Hook].
func (p *Processor) Process(c trace.Collection) {
	p.Queues.mu.Lock()
	defer p.Queues.mu.Unlock()
	var fields batches
	for _, k := range p.allKinds() {
		if b := newBatch(c, k); b != nil {
			fields = append(fields, b)
		}
	}
	final := p.Queues.newBatch(c)
	p.judge(c, fields, final)

	var tallies [strengths]trace.Tally
	for _, b := range fields {
		b.finish(&tallies[b.Strength], &p.Queues)
	}
	if final != nil {
		final.finish(&tallies[Final])
	}
	p.Queues.sweep(c)
	for s, t := range tallies {
		if t.Kind != "" {
			p.cleared[s].Add(int64(t.Cleared))
			c.Record(t)
		}
	}
}

// judge takes the first five steps that the package's comment gives.
func (p *Processor) judge(c trace.Collection, fields batches, final *finalBatch) {
	soft := fields.of(Soft)
	soft.chooseCutoff(c, p.config.SoftPolicy)
	linked := slices.Concat(soft, fields.of(Ephemeron))
	linked.sweep((*packet).findLinks, false)
	if final != nil {
		final.findLinks()
		linked = append(linked, &final.batch)
	}
	linked.closure(c)

	if final != nil {
		// If nothing is chosen then R2 is R1, and the last sweep serves for both.
		if final.choose() {
			slices.Concat(soft, fields.of(Weak)).sweep((*packet).clearEarly, false)
			linked.closure(c)
		}
		final.settle()
	}
	fields.sweep((*packet).settle, true)
}

// Notify implements [trace.Hook].
func (p *Processor) Notify() {
	p.Queues.mu.Lock()
	defer p.Queues.mu.Unlock()
	p.Queues.announce()
}

// Reset implements [trace.Hook].
func (p *Processor) Reset() {
	for _, k := range p.allKinds() {
		k.reset()
	}
	p.Queues.reset()
	for s := range p.cleared {
		p.cleared[s].Store(0)
	}
}
