package report

import (
	"cmp"
	_ "embed"
	"io"
	"slices"
	"text/template"
)

// A Chart is horizontal bars, longest first.
type Chart struct {
	Title, Subtitle string
	Bars            []Bar
}

// A Bar is one contender's figure.
type Bar struct {
	Label     string
	Value     float64
	Highlight bool
}

var (
	//go:embed chart.svg.tmpl
	chartSource   string
	chartTemplate = template.Must(template.New("chart").Parse(chartSource))
)

// WriteSVG draws the chart for light and dark pages.
func (c Chart) WriteSVG(w io.Writer) error {
	const top, pitch, longest = 68, 30, 480
	type row struct {
		Bar
		Figure   string
		Y, Width int
	}
	bars := slices.SortedFunc(slices.Values(c.Bars), func(a, b Bar) int { return cmp.Compare(b.Value, a.Value) })
	rows := make([]row, len(bars))
	for i, bar := range bars {
		rows[i] = row{bar, Number(bar.Value), top + i*pitch, max(1, int(longest*bar.Value/bars[0].Value))}
	}
	return chartTemplate.Execute(w, struct {
		Chart
		Rows   []row
		Height int
	}{c, rows, top + len(rows)*pitch + 10})
}
