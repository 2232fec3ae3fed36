package bench

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// WriteTable prints a table for each suite among the results.
func WriteTable(w io.Writer, results []Result) error {
	var out strings.Builder
	for _, suite := range groupBy(results, Result.title) {
		fmt.Fprintf(&out, "%s (ratio: the peer's time over Weft's)\n", suite[0].title())
		writeSuite(&out, suite)
		writeMeans(&out, suite)
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// title names the run that a result belongs to.
func (r Result) title() string {
	if r.HeapFactor == 0 {
		return r.Suite
	}
	return fmt.Sprintf("%s, heap %g × live size", r.Suite, r.HeapFactor)
}

func writeSuite(w io.Writer, suite []Result) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	hasHeap := slices.ContainsFunc(suite, func(r Result) bool { return r.HeapBytes > 0 })
	hasPauses := slices.ContainsFunc(suite, func(r Result) bool { return r.Pauses.Max > 0 })
	header := []string{"case", "peer", "median", "spread", "ratio", "cpu", "peak RSS"}
	if hasHeap {
		header = append(header, "heap")
	}
	if hasPauses {
		header = append(header, "pause p50", "p99", "max")
	}
	fmt.Fprintln(table, strings.Join(header, "\t")+"\t")
	for _, results := range groupBy(suite, func(r Result) string { return r.Case }) {
		for _, r := range results {
			cells := []string{
				r.Case, r.Peer, seconds(r.Time), figure("%.1f%%", 100*r.Spread), figure("%.2f", r.Ratio),
				seconds(r.CPU), mebibytes(float64(r.PeakRSS)),
			}
			if hasHeap {
				cells = append(cells, mebibytes(float64(r.HeapBytes)))
			}
			if hasPauses {
				cells = append(cells, seconds(r.Pauses.Median), seconds(r.Pauses.P99), seconds(r.Pauses.Max))
			}
			fmt.Fprintf(table, "%s\t%s\n", strings.Join(cells, "\t"), remarks(r, results))
		}
	}
	table.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// remarks says what the columns cannot about one of a case's results.
func remarks(r Result, all []Result) string {
	var notes []string
	beats := func(other Result) bool { return other.rival() && other.Ratio < r.Ratio }
	switch {
	case r.Skipped != "":
		notes = append(notes, "skipped: install "+r.Skipped)
	case r.Failed != "":
		notes = append(notes, "failed: "+r.Failed)
	case r.rival() && !slices.ContainsFunc(all, beats):
		notes = append(notes, "best peer")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
		notes = append(notes, fmt.Sprintf("%s %.4g", name, r.Metrics[name]))
	}
	return strings.Join(notes, "; ")
}

// writeMeans prints the geometric mean of each rival's ratios, if it has several.
func writeMeans(w io.Writer, suite []Result) {
	rivals := slices.DeleteFunc(slices.Clone(suite), func(r Result) bool { return !r.rival() })
	for _, results := range groupBy(rivals, func(r Result) string { return r.Peer }) {
		if len(results) < 2 {
			continue
		}
		var sum float64
		for _, r := range results {
			sum += math.Log(r.Ratio)
		}
		fmt.Fprintf(w, "geometric mean against %s: %.2f over %d cases\n",
			results[0].Peer, math.Exp(sum/float64(len(results))), len(results))
	}
}

// figure formats a measurement, where zero means that there is none.
func figure(format string, v float64) string {
	if v == 0 {
		return "-"
	}
	return fmt.Sprintf(format, v)
}

func mebibytes(bytes float64) string { return figure("%.0f MiB", bytes/(1<<20)) }

func seconds(s float64) string {
	var unit string
	for _, unit = range []string{"s", "ms", "µs", "ns"} {
		if s >= 0.9995 || unit == "ns" {
			break
		}
		s *= 1000
	}
	return figure("%.3g "+unit, s)
}
