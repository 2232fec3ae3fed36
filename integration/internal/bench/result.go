package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Result is how one peer did on one case. Times are in seconds.
type Result struct {
	Suite string `json:"suite"`
	Case  string `json:"case"`
	Peer  string `json:"peer"`

	Ratio float64 `json:"ratio,omitzero"` // the peer's time over Weft's
	Aside bool    `json:"aside,omitzero"`

	Skipped string `json:"skipped,omitzero"` // the packages to install
	Failed  string `json:"failed,omitzero"`  // why the peer gave no time

	Time    float64 `json:"seconds,omitzero"` // median, for one operation
	Spread  float64 `json:"spread,omitzero"`  // interquartile range over the median
	Samples int     `json:"samples,omitzero"`
	CPU     float64 `json:"cpu_seconds,omitzero"` // median, for one operation, on all threads
	PeakRSS int     `json:"peak_rss_bytes,omitzero"`

	HeapFactor float64            `json:"heap_factor,omitzero"`
	HeapBytes  int                `json:"heap_bytes,omitzero"`
	Pauses     Pauses             `json:"pause_seconds,omitzero"`
	Metrics    map[string]float64 `json:"metrics,omitempty"` // medians
}

// Pauses summarises the pauses in all of a peer's samples.
type Pauses struct {
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

// A series collects the samples of one peer on one case, over all rounds.
type series struct {
	wall, cpu, pauses []float64
	metrics           map[string][]float64
	peakRSS           int
	err               error
}

func (t *series) add(s sample, ops int) {
	each := func(d time.Duration) float64 { return d.Seconds() / float64(ops) }
	t.wall = append(t.wall, each(s.Wall))
	t.cpu = append(t.cpu, each(s.CPU))
	for _, pause := range s.Pauses {
		t.pauses = append(t.pauses, pause.Seconds())
	}
	if t.metrics == nil {
		t.metrics = map[string][]float64{}
	}
	for name, value := range s.Metrics {
		t.metrics[name] = append(t.metrics[name], value)
	}
}

func (t *series) result() Result {
	if t.err != nil {
		return Result{Failed: t.err.Error()}
	}
	if t.wall == nil {
		return Result{}
	}
	r := Result{
		Time:    quantile(t.wall, 0.5),
		Samples: len(t.wall),
		CPU:     quantile(t.cpu, 0.5),
		PeakRSS: t.peakRSS,
		Metrics: map[string]float64{},
	}
	r.Spread = (quantile(t.wall, 0.75) - quantile(t.wall, 0.25)) / r.Time
	if t.pauses != nil {
		r.Pauses = Pauses{quantile(t.pauses, 0.5), quantile(t.pauses, 0.99), slices.Max(t.pauses)}
	}
	for name, values := range t.metrics {
		r.Metrics[name] = quantile(values, 0.5)
	}
	return r
}

// quantile sorts values and interpolates between the two nearest to q.
func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	at := q * float64(len(values)-1)
	i := int(at)
	return values[i] + (at-float64(i))*(values[min(i+1, len(values)-1)]-values[i])
}

// setRatios compares the results of one case with Weft's among them.
func setRatios(results []Result) {
	weft := slices.IndexFunc(results, func(r Result) bool { return r.Peer == Weft && r.Time > 0 })
	if weft < 0 {
		return
	}
	for i := range results {
		results[i].Ratio = results[i].Time / results[weft].Time
	}
}

// rival reports whether Weft is judged against this result.
func (r Result) rival() bool { return r.Ratio > 0 && !r.Aside && !isWeft(r.Peer) }

// groupBy splits results by a key, keeping the order in which keys first appear.
func groupBy(results []Result, key func(Result) string) [][]Result {
	var groups [][]Result
	index := map[string]int{}
	for _, r := range results {
		i, ok := index[key(r)]
		if !ok {
			i = len(groups)
			index[key(r)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

// ParseResults reads results saved as lines of JSON.
func ParseResults(data []byte) ([]Result, error) {
	var results []Result
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var r Result
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if r.Suite == "" || r.Case == "" || r.Peer == "" {
			return nil, fmt.Errorf("line %d: a result needs a suite, a case and a peer", number)
		}
		results = append(results, r)
	}
	if results == nil {
		return nil, errors.New("no results")
	}
	return results, nil
}
