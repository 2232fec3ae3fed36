package ispcbridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"text/tabwriter"

	"example.com/weft.git/ispcbridge/internal/shim"
)

// A Site is a place where instrumented code reports which lanes are on.
type Site struct {
	File string
	Line int
	Note string // the compiler's words for what happens there

	Calls  uint64 // how often a gang came by
	AllOff uint64 // how often it did so with no lane on
	Lanes  uint64 // the lanes of all those gangs
	Active uint64 // those that were on
}

// Use returns the share of lanes that were on, from 0 to 1.
func (s Site) Use() float64 { return float64(s.Active) / float64(max(1, s.Lanes)) }

// A Report lists sites by file, line and note.
type Report []Site

// Lanes returns the lane use of instrumented kernels since the process began or
// [ResetLanes] was called. It is exact while no such kernel is running.
func Lanes() Report {
	type place struct {
		file, note string
		line       int
	}
	var report Report
	rows := map[place]int{}
	for _, s := range shim.Sites(atomic.LoadUint64) {
		if s.Calls == 0 {
			continue
		}
		at := place{s.File, s.Note, s.Line}
		if _, ok := rows[at]; !ok {
			rows[at] = len(report)
			report = append(report, Site{File: s.File, Line: s.Line, Note: s.Note})
		}
		row := &report[rows[at]]
		row.Calls += s.Calls
		row.AllOff += s.AllOff
		row.Lanes += s.Calls * uint64(s.Width)
		row.Active += s.Active
	}
	slices.SortFunc(report, func(a, b Site) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Note, b.Note))
	})
	return report
}

// ResetLanes forgets what has been counted so far.
func ResetLanes() { shim.Sites(func(counter *uint64) uint64 { return atomic.SwapUint64(counter, 0) }) }

// String formats the report as a table.
func (r Report) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "LINE\tCALLS\tLANES ON\tALL OFF\tNOTE")
	for _, s := range r {
		fmt.Fprintf(w, "%s:%d\t%d\t%.1f%%\t%d\t%s\n", s.File, s.Line, s.Calls, 100*s.Use(), s.AllOff, s.Note)
	}
	w.Flush()
	return b.String()
}
