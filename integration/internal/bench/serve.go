package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"
)

// The harness starts its own executable with these variables to run a Go peer.
const (
	peerVar    = "WEFT_BENCH_PEER" // SUITE/PEER
	profileVar = "WEFT_BENCH_PROFILE"
)

// A sample is a peer's answer to one request. Times are in nanoseconds, and
// cover all the operations requested.
type sample struct {
	Wall    time.Duration      `json:"wall"`
	CPU     time.Duration      `json:"cpu"`
	Check   uint64             `json:"check"`
	Pauses  []time.Duration    `json:"pauses"`
	Metrics map[string]float64 `json:"metrics"`
}

// ServePeer runs a Go peer and exits, if the harness started this process for
// that. Otherwise it returns. Call it first in main or TestMain.
func ServePeer(suites ...Suite) {
	name := os.Getenv(peerVar)
	if name == "" {
		return
	}
	if err := servePeer(suites, name, os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func servePeer(suites []Suite, peerName, caseName string, args []string) error {
	params := Params{}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		n, err := strconv.Atoi(value)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", name, err)
		}
		params[name] = n
	}
	if path := os.Getenv(profileVar); path != "" {
		f, err := os.Create(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	for _, s := range suites {
		for _, c := range s.Cases {
			for _, p := range c.Peers {
				if c.Name == caseName && s.Name+"/"+p.Name == peerName {
					return p.Go(params).serve(os.Stdin, os.Stdout)
				}
			}
		}
	}
	return fmt.Errorf("case %s has no peer %s", caseName, peerName)
}

func (w Workload) serve(requests io.Reader, answers io.Writer) error {
	for {
		var n int
		if _, err := fmt.Fscanln(requests, &n); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := json.NewEncoder(answers).Encode(w.sample(n)); err != nil {
			return err
		}
	}
}

func (w Workload) sample(n int) sample {
	if w.Before != nil {
		w.Before()
	}
	var earlier int
	if w.Pauses != nil {
		earlier = len(w.Pauses())
	}
	cpu, start := cpuTime(), time.Now()
	for range n {
		w.Run()
	}
	s := sample{Wall: time.Since(start), CPU: cpuTime() - cpu}
	if w.Time != nil {
		s.Wall = w.Time()
	}
	if w.Pauses != nil {
		s.Pauses = w.Pauses()[earlier:]
	}
	s.Check = w.Check(n)
	if w.Metrics != nil {
		s.Metrics = w.Metrics()
	}
	return s
}
