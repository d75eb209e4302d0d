package report_test

import (
	"bytes"
	"encoding/xml"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/bench/report"
)

func TestTargets(t *testing.T) {
	var targets report.Targets
	targets.AtLeast("faster", report.Times, 1.9, 2)
	targets.AtMost("smaller", report.MB, 100, 100)
	targets.AtLeast("0 of 0", report.Percent, math.NaN(), 0.75)
	require.Equal(t, `
| Measure | Result |   Target |            |
|---------|-------:|---------:|-----------:|
| faster  |  1.90x |     ≥ 2x | **missed** |
| smaller | 100 MB | ≤ 100 MB |        met |
| 0 of 0  |   NaN% |    ≥ 75% | **missed** |
`, "\n"+targets.Table().String())
}

func TestChartIsToScale(t *testing.T) {
	var out bytes.Buffer
	chart := report.Chart{Bars: []report.Bar{{Label: "a & b", Value: 500}, {Label: "c", Value: 2000}}}
	require.NoError(t, chart.WriteSVG(&out))

	var svg struct {
		Rows []struct {
			Text []string `xml:"text"`
			Bar  struct {
				Width int `xml:"width,attr"`
			} `xml:"rect"`
		} `xml:"g"`
	}
	require.NoError(t, xml.Unmarshal(out.Bytes(), &svg))
	require.Len(t, svg.Rows, 2)
	require.Equal(t, []string{"c", "2,000"}, svg.Rows[0].Text)
	require.Equal(t, []string{"a & b", "500"}, svg.Rows[1].Text)
	require.Equal(t, svg.Rows[0].Bar.Width, 4*svg.Rows[1].Bar.Width)
}
