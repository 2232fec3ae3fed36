package bench

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	minSamples = 3
	// sampleTime is how long a sample must last for the pipe, the clock and
	// waking the peer's threads not to count.
	sampleTime = 20 * time.Millisecond
)

// A Runner runs suites. Cache is required.
type Runner struct {
	Cache      string        // where peers in other languages are built
	HeapFactor float64       // a heap's size over its case's live size; zero means three
	Quick      bool          // one round, a fifth of the budget, and as little as one sample
	Cutoff     time.Duration // overrides the suite's
	Profile    string        // a file for the CPU profile of Weft's peer
	Progress   io.Writer     // gets a line for each step, and Weft's standard error if it fails

	built map[*Program]built
}

// built is a program's folder, or the reason that it has none.
type built struct {
	dir     string
	missing []string
	err     error
}

// Build compiles the suite's peers ahead of any timing, and returns the
// Debian packages that the peers it skipped would need.
func (r *Runner) Build(s Suite) (missing []string, err error) {
	if r.built == nil {
		r.built = map[*Program]built{}
	}
	for _, c := range s.Cases {
		for _, p := range c.Peers {
			if _, done := r.built[p.Program]; done || p.Program == nil {
				continue
			}
			r.report("%s: preparing %s", s.Name, p.Name)
			b := built{missing: p.Program.missing()}
			if b.missing == nil {
				b.dir, b.err = p.Program.build(r.Cache)
			}
			r.built[p.Program] = b
			missing = append(missing, b.missing...)
			err = errors.Join(err, b.err)
		}
	}
	return missing, err
}

// Run measures each case of the suite, and hands over its results, one for each
// peer. A peer that is missing, hangs or crashes is a result like any other. It
// is an error, once all cases have run, if a peer did not compile or gave a
// wrong checksum, or if Weft failed in any way.
func (r *Runner) Run(s Suite, emit func([]Result)) error {
	_, err := r.Build(s)
	if r.Quick {
		s.Rounds, s.Budget = 1, s.Budget/5
	}
	s.Rounds = max(s.Rounds, 1)
	s.Cutoff = cmp.Or(r.Cutoff, s.Cutoff, 20*time.Second)
	for i, c := range s.Cases {
		all := make([]series, len(c.Peers))
		for round := range s.Rounds {
			for j, p := range c.Peers {
				t := &all[j]
				if t.err == nil && r.built[p.Program].missing == nil {
					r.report("%s %d/%d: %s on %s, round %d/%d", s.Name, i+1, len(s.Cases), c.Name, p.Name, round+1, s.Rounds)
					t.err = r.round(s, c, p, t)
				}
			}
		}
		results := make([]Result, len(c.Peers))
		for j, p := range c.Peers {
			t := all[j]
			results[j] = t.result()
			res := &results[j]
			res.Suite, res.Case, res.Peer, res.Aside = s.Name, c.Name, p.Name, p.Aside
			res.Skipped = strings.Join(r.built[p.Program].missing, " ")
			if c.Live > 0 {
				res.HeapFactor, res.HeapBytes = r.heapFactor(), c.params(r.heapFactor()).Get("heap")
			}
			if t.err != nil && (isWeft(p.Name) || errors.Is(t.err, errBroken)) {
				err = errors.Join(err, fmt.Errorf("%s on %s: %w", c.Name, p.Name, t.err))
			}
		}
		setRatios(results)
		emit(results)
	}
	return err
}

// round starts the peer, warms it up and adds its samples to t.
func (r *Runner) round(s Suite, c Case, p Peer, t *series) (err error) {
	proc, err := r.start(s, c, p)
	if err != nil {
		return fmt.Errorf("%w: %w", errBroken, err)
	}
	defer func() {
		t.peakRSS = max(t.peakRSS, proc.stop())
		if err != nil && isWeft(p.Name) {
			r.report("%s", &proc.stderr)
		}
	}()
	take := func(n int) (sample, error) {
		got, err := proc.sample(n)
		if err == nil && got.Check != c.Want {
			err = fmt.Errorf("%w: checksum %d, want %d", errBroken, got.Check, c.Want)
		}
		return got, err
	}

	// Warming up also finds n, the number of operations that fill a sample. Start-up
	// costs inflate the first sample, so that one must last five times as long to count.
	n := 1
	for began, enough := time.Now(), 5*sampleTime; ; enough = sampleTime {
		got, err := take(n)
		if err != nil {
			return err
		}
		if !c.Single && got.Wall < sampleTime {
			n = min(10*n, 1+int(1.2*float64(n)*float64(sampleTime)/float64(got.Wall+1)))
		} else if (c.Single || got.Wall >= enough) && time.Since(began) >= max(s.Warmup, p.Warmup) {
			break
		}
	}

	// The rounds share the budget and the minimum number of samples.
	least := (minSamples + s.Rounds - 1) / s.Rounds
	if r.Quick {
		least = 1
	}
	for began := time.Now(); least > 0 || time.Since(began) < s.Budget/time.Duration(s.Rounds); least-- {
		got, err := take(n)
		if err != nil {
			return err
		}
		t.add(got, n)
	}
	return nil
}

func (r *Runner) start(s Suite, c Case, p Peer) (*process, error) {
	params := c.params(r.heapFactor())
	var argv, env []string
	if p.Program != nil {
		b := r.built[p.Program]
		if b.err != nil {
			return nil, errors.New("does not compile")
		}
		argv = p.Program.command(b.dir, params)
	} else {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		argv, env = []string{self}, []string{peerVar + "=" + s.Name + "/" + p.Name}
		if p.Name == Weft {
			env = append(env, profileVar+"="+r.Profile)
		}
	}
	return start(append(append(argv, c.Name), params.args()...), append(env, p.Env...), s.Cutoff)
}

func (r *Runner) heapFactor() float64 { return cmp.Or(r.HeapFactor, 3) }

func (r *Runner) report(format string, args ...any) {
	if r.Progress != nil {
		fmt.Fprintf(r.Progress, format+"\n", args...)
	}
}

// isWeft reports whether a peer is Weft or a variant of it, such as "weft-serial".
func isWeft(peer string) bool { return peer == Weft || strings.HasPrefix(peer, Weft+"-") }
