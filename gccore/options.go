package gccore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/taskapi"
)

// Options configures a heap. The zero value is the fastest choice.
type Options struct {
	Plan Plan

	// Limit bounds the bytes that the heap takes: its objects, all that the collector
	// keeps about them, and charges. Zero means no limit. See [Mutator.SetLimit].
	Limit int

	// Tasks lends threads to long collections, and one to marking beside the mutators. Nil
	// means plain goroutines.
	Tasks taskapi.TaskSystem

	// Delegate picks the implementation of [trace.TracingDelegate].
	Delegate Delegate

	// Logger gets an event at debug level for each collection, and a warning that
	// names any mutator that keeps the others waiting. The zero Logger is silent.
	Logger zerolog.Logger

	// OnCollect is called after each collection, on the goroutine of the mutator
	// that collected, with the world running and no lock held.
	OnCollect func(CollectionStats)

	Debug Debug
}

func (o Options) validate() error {
	switch {
	case int(o.Plan) >= len(planNames):
		return fmt.Errorf("gccore: there is no plan %d", o.Plan)
	case o.Delegate > SpaceTableDelegate:
		return fmt.Errorf("gccore: there is no delegate %d", o.Delegate)
	case o.Debug.Every < 0:
		return fmt.Errorf("gccore: Debug.Every is %d, and cannot be negative", o.Debug.Every)
	}
	return checkLimit(o.Limit)
}

// A Plan is a choice of collector. Every plan supports every feature.
type Plan uint8

// The plans.
const (
	// GenImmix is Immix with nursery collections, which marks old objects beside its mutators.
	GenImmix Plan = iota
	// Immix marks in place, and moves objects only to compact.
	Immix
	// MarkSweep never moves an object.
	MarkSweep
	// SemiSpace moves every small object that is not pinned, in every collection.
	// It keeps half of the limit free to do so.
	SemiSpace
	// NoGC never collects. [Heap.Reset] is the only way to reuse its memory.
	NoGC
)

var (
	planNames  = [...]string{"genimmix", "immix", "marksweep", "semispace", "nogc"}
	planMakers = [len(planNames)]plan.Maker{plan.GenImmix, plan.Immix, plan.MarkSweep, plan.SemiSpace, plan.NoGC}
)

func (p Plan) String() string {
	if int(p) >= len(planNames) {
		return fmt.Sprintf("Plan(%d)", p)
	}
	return planNames[p]
}

// MarshalText returns the plan's name in lower case.
func (p Plan) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText parses a plan's name in any case, as for flag.TextVar.
func (p *Plan) UnmarshalText(name []byte) error {
	i := slices.Index(planNames[:], strings.ToLower(string(name)))
	if i < 0 {
		return fmt.Errorf("unknown plan %q: the plans are %s", name, strings.Join(planNames[:], ", "))
	}
	*p = Plan(i)
	return nil
}

// A Delegate is a choice of [trace.TracingDelegate]. Both give the same results.
type Delegate uint8

// The delegates.
const (
	// PlanDelegate is specialised to the plan and to the kind of collection.
	PlanDelegate Delegate = iota
	// SpaceTableDelegate finds each object's space by address and calls it.
	SpaceTableDelegate
)
