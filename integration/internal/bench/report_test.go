package bench_test

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/bench"
)

var saved = []bench.Result{
	{Suite: "s", Case: "one", Peer: "weft", Ratio: 1},
	{Suite: "s", Case: "one", Peer: "a<b>", Ratio: 2},
	{Suite: "s", Case: "one", Peer: "scalar", Ratio: 0.5, Aside: true},
	{Suite: "s", Case: "two", Peer: "a<b>", Ratio: 8},
	{Suite: "s", Case: "two", Peer: "hung", Failed: "cut off"},
	{Suite: "s", Case: "two", Peer: "absent", Skipped: "libabsent-dev"},
}

func TestTableMarksTheBestRival(t *testing.T) {
	var table strings.Builder
	require.NoError(t, bench.WriteTable(&table, saved))
	assert.Regexp(t, `one +a<b> .* best peer`, table.String())
	assert.Equal(t, 2, strings.Count(table.String(), "best peer"))
	assert.Contains(t, table.String(), "geometric mean against a<b>: 4.00 over 2 cases")
	assert.Regexp(t, `hung .* failed: cut off\n.*absent .* skipped: install libabsent-dev`, table.String())
}

func TestTableShowsPausesOfACaseWithNoHeapLimit(t *testing.T) {
	var table strings.Builder
	require.NoError(t, bench.WriteTable(&table, []bench.Result{
		{Suite: "s", Case: "one", Peer: "weft", Pauses: bench.Pauses{Median: 1, P99: 2, Max: 3}},
	}))
	assert.Regexp(t, `peak RSS +pause p50 +p99 +max\n.* 1 s +2 s +3 s\n`, table.String())
}

func TestChartDrawsRatiosToALogarithmicScale(t *testing.T) {
	var out strings.Builder
	require.NoError(t, bench.WriteChart(&out, saved))
	var svg struct {
		Texts []string `xml:"text"`
		Rects []struct {
			Width  string `xml:"width,attr"`
			Height string `xml:"height,attr"`
		} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal([]byte(out.String()), &svg))
	assert.Subset(t, svg.Texts, []string{"a<b>", "8.00", "did not finish"})
	var bars []string
	for _, r := range svg.Rects {
		if r.Height == "12" {
			bars = append(bars, r.Width)
		}
	}
	assert.Equal(t, []string{"112.5", "112.5", "337.5"}, bars)

	assert.ErrorContains(t, bench.WriteChart(io.Discard, saved[:1]), "no ratios")
}
