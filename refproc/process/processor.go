package process

import (
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/trace"
)

// Config connects a [Processor] to its surroundings. Any field may be nil.
type Config struct {
	// SoftPolicy defaults to [DefaultSoftPolicy].
	SoftPolicy SoftPolicy
	// Charge hears how many bytes the lists of holders have grown by, or if
	// negative, shrunk by. It must not collect.
	Charge func(bytes int)
	// Notify runs after each pause.
	Notify func()
}

// A Processor is a [trace.Hook] for any number of kinds of holder.
type Processor struct {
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
	return &Processor{config: c}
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
// survived, since the processor was made or reset.
func (p *Processor) Cleared(s Strength) int { return int(p.cleared[s].Load()) }

// Prepare implements [trace.Hook].
func (*Processor) Prepare(trace.Collection) {}

// Process implements [trace.Hook], in the steps that the package's comment gives.
func (p *Processor) Process(c trace.Collection) {
	var due batches
	for _, k := range p.allKinds() {
		if b := newBatch(c, k); b != nil {
			due = append(due, b)
		}
	}
	if due == nil {
		return
	}

	due.of(Soft).chooseCutoff(c, p.config.SoftPolicy)
	for _, b := range due {
		if b.Strength == Soft || b.Strength == Ephemeron || b.Anchor != nil {
			b.sweep((*packet).findLinks, false)
		}
	}
	due.closure(c)

	// If nothing is revived then R2 is R1, and the last sweep serves for both.
	if final := due.of(Final); final.clearEarly() {
		due.of(Weak).clearEarly()
		due.of(Soft).clearEarly()
		due.closure(c)
	}
	for _, b := range due {
		b.sweep((*packet).settle, true)
	}

	var tallies [strengths]trace.Tally
	for _, b := range due {
		b.finish(&tallies[b.Strength])
	}
	for s, t := range tallies {
		if t.Kind != "" {
			p.cleared[s].Add(int64(t.Cleared))
			c.Record(t)
		}
	}
}

// Notify implements [trace.Hook].
func (p *Processor) Notify() {
	if p.config.Notify != nil {
		p.config.Notify()
	}
}

// Reset implements [trace.Hook].
func (p *Processor) Reset() {
	for _, k := range p.allKinds() {
		k.reset()
	}
	for s := range p.cleared {
		p.cleared[s].Store(0)
	}
}
