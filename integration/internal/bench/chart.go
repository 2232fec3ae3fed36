package bench

import (
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	plotLeft   = 250
	plotWidth  = 450
	rowHeight  = 15
	caseGap    = 7
	titleSpace = 40
)

// WriteChart draws the ratios as SVG: a bar for each peer on a logarithmic
// scale, which points right where Weft is faster.
func WriteChart(w io.Writer, results []Result) error {
	shown := slices.DeleteFunc(slices.Clone(results), func(r Result) bool {
		return isWeft(r.Peer) || r.Ratio <= 0 && r.Failed == ""
	})
	c := chart{low: -1, high: 1, y: 20}
	if !slices.ContainsFunc(shown, func(r Result) bool { return r.Ratio > 0 }) {
		return errors.New("no ratios to draw: the results need Weft and a peer on the same case")
	}
	for _, r := range shown {
		if r.Ratio > 0 {
			c.low = min(c.low, math.Floor(math.Log2(r.Ratio)))
			c.high = max(c.high, math.Ceil(math.Log2(r.Ratio)))
		}
	}
	c.text(12, `font-size="14"`, "The peer's time over Weft's: right of 1×, Weft is faster")
	for _, suite := range groupBy(shown, Result.title) {
		c.suite(groupBy(suite, func(r Result) string { return r.Case }), len(suite))
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, chartWidth, c.y+caseGap, c.body.String())
	return err
}

// A chart is drawn from the top down.
type chart struct {
	body      strings.Builder
	low, high float64 // the scale's ends, as powers of two
	y         int     // the baseline of the current row
}

func (c *chart) x(ratio float64) float64 {
	return plotLeft + plotWidth*(math.Log2(ratio)-c.low)/(c.high-c.low)
}

func (c *chart) text(x float64, attributes, text string) {
	fmt.Fprintf(&c.body, `<text x="%.1f" y="%d" %s>%s</text>`+"\n", x, c.y, attributes, html.EscapeString(text))
}

func (c *chart) box(left, right float64, top, height int, colour string) {
	fmt.Fprintf(&c.body, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n",
		min(left, right), top, max(math.Abs(right-left), 1), height, colour)
}

func (c *chart) suite(cases [][]Result, rows int) {
	c.y += titleSpace - caseGap
	c.text(12, `font-size="13" font-weight="bold"`, cases[0][0].title())
	for power := c.low; power <= c.high; power++ {
		ratio, colour := math.Exp2(power), "#e4e4e4"
		if power == 0 {
			colour = "#333"
		}
		c.text(c.x(ratio), `text-anchor="middle" fill="#666"`, fmt.Sprintf("%g×", ratio))
		c.box(c.x(ratio), c.x(ratio), c.y+5, rows*rowHeight+len(cases)*caseGap, colour)
	}
	for _, results := range cases {
		c.y += caseGap
		for i, r := range results {
			c.y += rowHeight
			if i == 0 {
				c.text(12, `font-weight="bold"`, r.Case)
			}
			c.bar(r)
		}
	}
}

func (c *chart) bar(r Result) {
	c.text(plotLeft-20, `text-anchor="end"`, r.Peer)
	if r.Ratio <= 0 {
		c.text(c.x(1)+5, `fill="#666"`, "did not finish")
		return
	}
	colour := "#2b6cb0"
	if r.Ratio < 1 {
		colour = "#dd6b20"
	}
	c.box(c.x(1), c.x(r.Ratio), c.y-rowHeight+5, rowHeight-3, colour)
	c.text(c.x(max(r.Ratio, 1))+5, `fill="#333"`, fmt.Sprintf("%.2f", r.Ratio))
}
