package taskpool

import "time"

const (
	spinTime  = 50 * time.Microsecond  // before parking; about what a wake-up costs
	askTime   = 12 * time.Microsecond  // between a spinning thread's requests for work
	shortWait = 1500 * time.Nanosecond // most waits end sooner, and need not tell others of their hunger

	worthStealing = 850 * time.Nanosecond // between distant cores, even an empty task takes most of this
	minPatience   = 100 * time.Nanosecond
	maxPatience   = 8 * time.Microsecond

	// Each turn of a spin counts for at least minTurn, so that it ends even where
	// the clock stands still, as under testing/synctest.
	minTurn = 5 * time.Nanosecond
)

// patience is how long an idle worker waits between looks at the queues. Each look
// takes a cache line from a queue's owner, and stealing a tiny piece delays the
// owner more than running it would. So patience grows with each steal that was
// not worth it, and ends with the first that was.
type patience struct{ time.Duration }

func (p *patience) learn(worked time.Duration) {
	if worked >= worthStealing {
		p.Duration = 0
	} else {
		p.Duration = min(2*p.Duration+minPatience, maxPatience)
	}
}

// A spin times one spell of busy waiting. Reading the clock is its pause.
type spin struct {
	start                  time.Duration
	elapsed, looked, asked time.Duration // since start
}

func newSpin() spin { return spin{start: now()} }

func (s *spin) turn() { s.elapsed = max(now()-s.start, s.elapsed+minTurn) }

// inVain reports true once in each askTime.
func (s *spin) inVain() bool {
	due := s.elapsed-s.asked > askTime
	if due {
		s.asked = s.elapsed
	}
	return due
}
