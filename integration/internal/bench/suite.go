// Package bench times Weft beside its peers.
//
// A peer is one implementation of a case, and Weft is itself one of the peers.
// Each runs in a process of its own, which the harness drives over pipes.
// The process gets the case's name and parameters (NAME=VALUE) as arguments.
// For each count that it then reads from a line of standard input, it times
// that many operations and answers with a [sample] as one line of JSON. So
// warm-up, calibration and statistics are written once, here, and each
// language needs only the short loop in serve.go or the protocol folder.
package bench

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Weft is the name of the peer that every ratio is taken against.
const Weft = "weft"

// SpreadTime is the warm-up for peers that run in parallel. A kernel may keep the
// threads of a new process on one core for a few tenths of a second.
const SpreadTime = 400 * time.Millisecond

// A Suite is a set of cases that is run and summarised together.
type Suite struct {
	Name  string
	Cases []Case

	// Rounds is how many processes each peer gets for a case. Peers take turns,
	// which spreads the machine's drift over all of them. Zero means one.
	Rounds int
	// Warmup is the least time that every peer runs before sampling, in each round.
	Warmup time.Duration
	// Budget is how long to keep sampling one peer on one case, over all rounds.
	// Warm-up comes on top, and at least three samples are taken.
	Budget time.Duration
	// Cutoff is how long to wait for one sample before giving up on the peer.
	Cutoff time.Duration
}

// A Case is one piece of work that several peers do.
type Case struct {
	Name   string
	Peers  []Peer
	Params Params // the sizes, stated once for peers in every language
	Want   uint64 // the checksum that every sample must report

	// Live is the peak live size in bytes of a case that needs a heap. Peers get
	// it as the parameter "live", and a multiple of it as "heap".
	Live int
	// Single makes each sample one operation, for work that is long or needs preparing each time.
	Single bool
}

// A Peer is one way to do a case's work. It has either Go or Program.
type Peer struct {
	Name    string
	Go      func(Params) Workload // called once, in the peer's own process
	Program *Program
	Env     []string // added to the process's environment, as NAME=VALUE

	// Warmup is for a peer that needs longer than the suite's. There is always one run.
	Warmup time.Duration
	// Aside marks a peer that is shown for scale, such as a serial loop. It is never
	// named the best peer, and has no geometric mean.
	Aside bool
}

// A Workload is a case as a Go peer does it. Run and Check are required.
type Workload struct {
	Before func()             // prepares a sample; not timed
	Run    func()             // does one operation
	Check  func(n int) uint64 // gives the checksum after a sample of n operations; not timed

	// Time, if set, replaces the last sample's wall time, for a case that times a delay.
	Time func() time.Duration
	// Pauses returns every pause since the process began, oldest first.
	Pauses func() []time.Duration
	// Metrics returns further figures for the last sample, named with their unit.
	Metrics func() map[string]float64
}

// Checked makes a workload of an operation that returns its own checksum.
func Checked(operation func() int) Workload {
	var sum int
	return Workload{
		Run:   func() { sum = operation() },
		Check: func(int) uint64 { return uint64(sum) },
	}
}

// Params are a case's named sizes.
type Params map[string]int

// Get returns a parameter, and panics if the case has none of that name.
func (p Params) Get(name string) int {
	v, ok := p[name]
	if !ok {
		panic(fmt.Sprintf("bench: the case has no parameter %q", name))
	}
	return v
}

func (p Params) args() []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		args = append(args, fmt.Sprintf("%s=%d", name, p[name]))
	}
	return args
}

// params returns the case's parameters, with a heap of factor times its live size.
func (c Case) params(factor float64) Params {
	p := Params{}
	maps.Copy(p, c.Params)
	if c.Live > 0 {
		p["live"], p["heap"] = c.Live, int(factor*float64(c.Live))
	}
	return p
}
