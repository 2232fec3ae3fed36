package gccore

import (
	"time"

	"github.com/rs/zerolog"

	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/trace"
)

// Stats sums up a heap since it was made or reset. Sizes are in bytes.
type Stats struct {
	Collections     int
	FullCollections int // those that were not nursery collections
	TotalPause      time.Duration
	MaxPause        time.Duration

	Allocated int // drawn by mutators, a buffer at a time, and charged
	Committed int // memory held from the system
	Charged   int // outside blocks: handles, the collector's lists and charges
	Limit     int // zero if there is none

	Last CollectionStats
}

// CollectionStats describes one collection. Sizes are in bytes.
type CollectionStats struct {
	Number     int // counts from 1
	Kind       Kind
	Requested  bool // by the runtime, and not by allocation
	LastResort bool
	Aged       bool          // a nursery collection that left its survivors young
	Concurrent bool          // a full collection that was marked beside the mutators; Pause is its last
	Hurried    bool          // part of a pause that finished collecting the old objects at once, as memory had run out
	Pause      time.Duration // includes the wait for mutators to stop
	Workers    int           // threads that traced

	Allocated int // since the collection before
	Survived  int // objects found alive; in a nursery collection, young ones only
	Used      int // by all that remains, with fragmentation and charges
	Committed int

	References []trace.Tally // what the hook recorded
}

// A Kind says how much a collection did.
type Kind uint8

// The kinds of collection.
const (
	Nursery = Kind(pacer.Nursery) // young objects only
	Full    = Kind(pacer.Full)
	Defrag  = Kind(pacer.Compact) // full, and then packing the survivors together
)

func (k Kind) String() string { return [...]string{"nursery", "full", "defrag"}[k] }

// Stats returns the heap's current figures.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, usage := h.stats, h.pool.Usage()
	s.Allocated += h.allocated()
	s.Committed, s.Charged, s.Limit = usage.Committed, usage.Charged, h.options.Limit
	return s
}

// record completes c and adds it to the totals.
func (p *pause) record(c CollectionStats) {
	h, s := p.heap, &p.heap.stats
	s.Collections++
	if c.Kind != Nursery {
		s.FullCollections++
	}
	c.Number, c.Used, c.Committed = s.Collections, h.pace.Used, h.pool.Usage().Committed
	c.Pause = time.Since(p.since)
	p.since = p.since.Add(c.Pause)
	p.collections = append(p.collections, c)

	var whole time.Duration
	for _, c := range p.collections {
		whole += c.Pause
	}
	s.MaxPause = max(s.MaxPause, whole)
	s.TotalPause += c.Pause
	s.Allocated += c.Allocated
	s.Last = c
}

func (c CollectionStats) log(logger *zerolog.Logger) {
	e := logger.Debug()
	if !e.Enabled() {
		return
	}
	e.Int("number", c.Number).Stringer("kind", c.Kind).Bool("requested", c.Requested).Bool("last_resort", c.LastResort).
		Bool("aged", c.Aged).Bool("concurrent", c.Concurrent).Bool("hurried", c.Hurried).
		Dur("pause", c.Pause).Int("workers", c.Workers).
		Int("allocated", c.Allocated).Int("survived", c.Survived).Int("used", c.Used).Int("committed", c.Committed)
	for _, t := range c.References {
		e.Dict(t.Kind, e.CreateDict().Int("seen", t.Seen).Int("cleared", t.Cleared).Dur("time", t.Time))
	}
	e.Msg("collection")
}
