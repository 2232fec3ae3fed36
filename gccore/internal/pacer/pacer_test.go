package pacer

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	simple      = Traits{Collects: true}
	incremental = Traits{Collects: true, Generational: true, Incremental: true}
)

func full(live int) Outcome { return Outcome{Depth: Full, Swept: true, Survived: live, Used: live} }

func holding(t Traits, limit, live int) State { return New(t, limit).After(Order{}, full(live)) }

// run has the nursery collections that s asks for find what survive says of their size.
func (s State) run(n int, survive func(allocated int) int, seen func(State)) State {
	for range n {
		o := Outcome{Allocated: s.Allowance, Aged: s.Next.Age, Pretenured: s.Next.Pretenure, Survived: survive(s.Allowance), Used: s.Used}
		s = s.After(s.Next, o)
		seen(s)
	}
	return s
}

func TestHowMuchAHeapMayGrow(t *testing.T) {
	with := func(live int, change func(*Outcome)) Outcome {
		o := full(live)
		change(&o)
		return o
	}
	for name, c := range map[string]struct {
		traits Traits
		limit  int
		found  Outcome
		want   int
	}{
		"empty":                     {simple, 0, full(metadata), 64 * kib},
		"small":                     {simple, 0, full(mib + tinyHeap), 13*mib + tinyHeap},
		"large":                     {simple, 0, full(1000 * mib), 1016 * mib},
		"large and generational":    {incremental, 0, full(1000 * mib), 548 * mib},
		"under a far limit":         {simple, 1000 * mib, full(100 * mib), 216 * mib},
		"under a near one":          {simple, 150 * mib, full(100 * mib), 50 * mib},
		"with a copy reserve":       {simple, 250 * mib, with(100*mib, func(o *Outcome) { o.CopyReserve = 100 * mib }), 50 * mib},
		"with wide objects":         {incremental, 256 * mib, with(128*mib, func(o *Outcome) { o.Wide, o.Spare = 100*mib, 128*mib }), 96 * mib},
		"with those and many holes": {incremental, 256 * mib, with(128*mib, func(o *Outcome) { o.Wide, o.Spare = 100*mib, mib }), 64 * mib},
		"with those and many roots": {incremental, 256 * mib, with(128*mib, func(o *Outcome) { o.Wide, o.Overhead = 100*mib, 20*mib }), 128 * mib},
		"mostly held softly":        {simple, 0, with(100*mib, func(o *Outcome) { o.Discounted = 80 * mib }), 36 * mib},
		"with many roots":           {simple, 0, with(0, func(o *Outcome) { o.Overhead = 10 * mib }), 80 * mib},
		"with four mutators":        {simple, 0, with(0, func(o *Outcome) { o.Mutators = 4 }), 8 * mib},
	} {
		s := New(c.traits, c.limit).After(Order{}, c.found)
		assert.Equal(t, c.want, s.ceiling-s.Used, name)
	}
}

func TestAHeapShrinksSlowlyUnlessAsked(t *testing.T) {
	s := holding(simple, 0, 400*mib)
	emptied := s.After(Order{Requested: true}, full(0))
	assert.Equal(t, 800*mib, emptied.ceiling, "it was using its room")
	assert.Equal(t, 600*mib, emptied.After(Order{Requested: true}, full(0)).ceiling)
	stale := full(0)
	stale.Allocated = (nurseryRun + 1) * 800 * mib
	assert.Equal(t, minSlack, s.After(Order{}, stale).ceiling)
	assert.Equal(t, minSlack, s.After(Order{Requested: true, Shrink: true}, full(0)).Footprint)
}

func TestSpareMemoryGoesBackAsTheProgramAllocates(t *testing.T) {
	s, emptied := holding(incremental, 0, 400*mib), full(0)
	want := s.Footprint - 100*mib
	emptied.Allocated = 800 * mib
	assert.Equal(t, want, s.After(Order{}, emptied).Footprint)
}

func TestMemoryThatHadToBeCommittedAgainIsRetained(t *testing.T) {
	type step struct {
		order                     Order
		trimmed, grown, allocated int
	}
	shrink := step{order: Order{Requested: true, Shrink: true}}
	first, again := step{grown: 2 * mib}, step{trimmed: 2 * mib, grown: 2 * mib}
	for name, c := range map[string]struct {
		steps []step
		want  int
	}{
		"growth":          {[]step{first, first}, 0},
		"given back":      {[]step{first, {trimmed: 2 * mib}}, 0},
		"again":           {[]step{first, again}, 4 * mib},
		"again, later":    {[]step{first, {trimmed: 2 * mib}, {}, first, first}, 4 * mib},
		"much later":      {[]step{first, {trimmed: 2 * mib}, {allocated: 64 * mib}, first}, 0},
		"after a smaller": {[]step{{trimmed: mib, grown: 8 * mib}}, 2 * mib},
		"huge":            {[]step{{trimmed: 100 * mib, grown: 100 * mib}}, 32 * mib},
		"then allocation": {append([]step{again}, slices.Repeat([]step{{allocated: mib}}, 64)...), 2 * mib},
		"then buffers":    {append([]step{again}, slices.Repeat([]step{{allocated: 3 * mib}}, 64)...), 3 * mib},
		"then Collect":    {[]step{again, {order: Order{Requested: true}}}, 3 * mib},
		"then Shrink":     {[]step{again, shrink}, 0},
		"after Shrink":    {[]step{shrink, again}, 0},
	} {
		s := New(simple, 0)
		for _, step := range c.steps {
			o := full(0)
			o.Trimmed, o.Grown, o.Allocated = step.trimmed, step.grown, step.allocated
			s = s.After(step.order, o)
		}
		assert.Equal(t, c.want, s.Retained()-s.Footprint-metadata, name)
	}
}

func TestHowTheNurserySettles(t *testing.T) {
	for name, c := range map[string]struct {
		survive func(allocated int) int
		size    int
		tenure  bool
	}{
		"nothing survives":          {func(int) int { return 0 }, minNursery, false},
		"the last 100 KiB do":       {func(int) int { return 100 * kib }, 3200 * kib, false},
		"the last 2 MiB do":         {func(n int) int { return min(n, 2*mib) }, maxNursery, false},
		"the last 3 MiB do":         {func(n int) int { return min(n, 3*mib) }, maxNursery, false},
		"a tenth does, at any size": {func(n int) int { return n / 10 }, minNursery, false},
		"everything does, likewise": {func(n int) int { return n }, pretenuredNursery, true},
	} {
		settled := 0
		holding(incremental, 0, 1<<30).run(1000, c.survive, func(s State) {
			if s.Allowance == c.size && s.Next.Pretenure == c.tenure {
				settled++
			}
		})
		assert.Greater(t, settled, 900, name)
	}
}

func TestANurseryDoesNotGrowToWhereItsPauseWouldBeLong(t *testing.T) {
	for _, percent := range []int{60, 80, 100} {
		// Small nurseries rescan so much that growing seems to pay.
		survive := func(n int) int { return n / 100 * percent }
		s := holding(incremental, 0, 1<<30)
		for range 100 {
			s = s.After(s.Next, Outcome{Allocated: s.Allowance, Survived: survive(s.Allowance), Rescanned: mib, Pretenured: s.Next.Pretenure, Used: s.Used})
			require.LessOrEqual(t, survive(s.Allowance), maxSurvivors+block, percent)
		}
	}
}

func TestAgingIsGivenUpWhereSurvivorsLiveOn(t *testing.T) {
	for resurvived, wantMostly := range map[int]bool{0: true, 10 * kib: false} {
		s, aged := holding(incremental, 0, 1<<30), 0
		for range 1000 {
			o := Outcome{Allocated: s.Allowance, Aged: s.Next.Age, Survived: 10 * kib, Used: s.Used}
			if s.last.Aged {
				o.Survived, o.Resurvived = o.Survived+resurvived, resurvived
				aged++
			}
			s = s.After(s.Next, o)
		}
		assert.Equal(t, wantMostly, aged > 900)
		assert.Equal(t, !wantMostly, aged < 50)
	}
}

func TestTheCheaperKindOfCollectionIsChosen(t *testing.T) {
	for live, want := range map[int]Depth{600 * kib: Full, 100 * mib: Nursery} {
		s := holding(incremental, 0, live).run(1, func(n int) int { return n }, func(State) {})
		assert.Equal(t, want, s.Next.Depth, live)
	}
}

// The heap promotes a tenth of what it allocates, and all that it holds is alive.
func TestACycleEndsBeforeTheRoomDoesInShortSlices(t *testing.T) {
	for _, limit := range []int{1100 * mib, 2000 * mib} {
		for _, lastLive := range []int{1000 * mib, 500 * mib} {
			s := holding(incremental, limit, 1000*mib)
			s.fullCost = lastLive
			marked, work := 0, 0
			for work == 0 || marked < work {
				o := Outcome{Allocated: s.Allowance, Survived: s.Allowance / 10, Used: s.Used + s.Allowance/10}
				if s.Next.Mark {
					work = s.Used
				}
				if work > 0 {
					o.Phase, o.Sliced = Marking, s.Next.Slice(marked)
					require.LessOrEqual(t, o.Sliced, maxSlice)
					marked += o.Sliced
					o.Marked = marked
				}
				require.Equal(t, Nursery, s.Next.Depth)
				s = s.After(s.Next, o)
				require.Less(t, s.Used, limit)
			}
		}
	}
}

func TestWhatIsTriedBeforeAnAllocationFails(t *testing.T) {
	const limit = 64 * mib
	lastResort := func(d Depth) Order { return Order{Depth: d, LastResort: true} }
	for name, c := range map[string]struct {
		hooked bool
		holes  int
		want   []Order
	}{
		"dense":      {false, 0, []Order{{Depth: Full}, lastResort(Full)}},
		"fragmented": {false, 8 * mib, []Order{{Depth: Full}, {Depth: Compact}, lastResort(Full), lastResort(Compact)}},
		"hooked":     {true, 0, []Order{{Depth: Full}, {Depth: Full, round: 1}, {Depth: Full, LastResort: true, round: 1}}},
	} {
		s := holding(Traits{Collects: true, Generational: true, Hooked: c.hooked}, limit, limit)
		s = s.After(Order{}, Outcome{Used: limit})
		var tried []Order
		for order, more := s.Escalate(Order{}); more; order, more = s.Escalate(order) {
			o := full(limit)
			o.Depth, o.Holes = order.Depth, c.holes
			s, tried = s.After(order, o), append(tried, order)
		}
		assert.Equal(t, c.want, tried, name)
	}
	s := holding(incremental, limit, limit/2).After(Order{Mark: true}, Outcome{Phase: Marking, Used: limit})
	order, _ := s.Escalate(Order{})
	assert.True(t, order.Hurry, "a cycle is finished first")
}

func TestAHeapWithTooLittleRoomRunsOutOfCredit(t *testing.T) {
	const limit = 100 * mib
	for room, wantStarved := range map[int]bool{64 * kib: true, mib: true, 3 * mib: false} {
		s, collections := holding(simple, limit, limit-room).Failed(), 0
		for ; collections < 1000 && s.Enough(); collections++ {
			o := full(limit - room)
			o.Allocated = room
			s = s.After(s.Next, o)
		}
		assert.Equal(t, wantStarved, collections < 10, room)
		assert.Greater(t, collections, 3, "a handler gets a few")
		assert.True(t, s.After(s.Next, full(limit/2)).Enough(), "and the heap goes on once half is dropped")
	}
}

func TestHolesThatNothingFitsAreNoRoom(t *testing.T) {
	s := holding(incremental, 200*mib, 100*mib)
	s = s.After(s.Next, Outcome{Used: s.Used, Unusable: 64 * mib})
	assert.Equal(t, 136*mib, s.ceiling)
	assert.Equal(t, 200*mib, s.After(Order{}, full(100*mib)).ceiling)
}

func TestHeadroomIsKeptWhileItIsNeeded(t *testing.T) {
	s := holding(incremental, 256*mib, 128*mib)
	swept := full(128 * mib)
	swept.Spare = 20 * mib
	s = s.After(s.Next, Outcome{Used: s.Used, Charged: mib}).After(Order{}, swept)
	assert.Equal(t, 246*mib, s.FreshBelow())
	assert.Equal(t, s.Footprint, s.Under(0).FreshBelow())
	for range 100 {
		s = s.After(Order{}, full(128*mib))
	}
	assert.Equal(t, 256*mib, s.ceiling)
	assert.Equal(t, s.Footprint, s.FreshBelow())
}

func TestThereIsNoHeadroomWhereCollectionsAreWholeAnyway(t *testing.T) {
	for name, s := range map[string]State{
		"a simple plan": holding(simple, 256*mib, 128*mib),
		"a small heap":  holding(incremental, 8*mib, 4*mib),
		"a full one":    holding(incremental, 256*mib, 240*mib),
	} {
		swept := full(s.Used)
		swept.Charged = mib
		assert.Equal(t, s.Limit, s.After(Order{}, swept).ceiling, name)
	}
}

func TestLostHeadroomIsWonBackByCompacting(t *testing.T) {
	for spare, want := range map[int]Depth{mib: Compact, 20 * mib: Full} {
		swept := full(128 * mib)
		swept.Wide, swept.Spare = mib, spare
		s := holding(incremental, 256*mib, 128*mib).After(Order{}, swept)
		next, _ := s.After(s.Next, Outcome{Used: s.Used}).Escalate(s.Next)
		assert.Equal(t, want, next.Depth)
	}
}

func TestOnlyMutatorsThatRunOrWereStoppedEarnRoom(t *testing.T) {
	for _, c := range []struct{ open, stopped, procs, want int }{
		{open: 3, stopped: 2, procs: 8, want: 3},
		{open: 1000, stopped: 0, procs: 4, want: 4},
		{open: 1000, stopped: 0, procs: 1, want: 2},
		{open: 1000, stopped: 16, procs: 4, want: 6},
		{open: 1000, stopped: 999, procs: 4, want: 16},
	} {
		assert.Equal(t, c.want, Weight(c.open, c.stopped, c.procs), "%+v", c)
	}
}
