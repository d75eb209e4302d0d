// Package report words and draws the benchmark's results.
package report

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A Table is Markdown that also lines up in a terminal. The first column is
// text; the others are set to the right.
type Table struct{ rows [][]string }

// NewTable starts a table with these headings.
func NewTable(headings ...string) *Table { return &Table{rows: [][]string{headings}} }

// Add appends a row.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *Table) String() string {
	widths := make([]int, len(t.rows[0]))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for n, row := range t.rows {
		fmt.Fprintf(&b, "| %-*s |", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			fmt.Fprintf(&b, " %*s |", widths[i], row[i])
		}
		b.WriteByte('\n')
		if n == 0 {
			b.WriteString("|" + strings.Repeat("-", widths[0]+2) + "|")
			for _, width := range widths[1:] {
				b.WriteString(strings.Repeat("-", width+1) + ":|")
			}
			b.WriteByte('\n')
		}
	}
	return b.String()
}

var english = message.NewPrinter(language.English)

// Number rounds to a whole number with thousands separators.
func Number[N int | float64](n N) string { return english.Sprint(int(math.Round(float64(n)))) }

// Percent words a fraction.
func Percent(f float64) string { return fmt.Sprintf("%.1f%%", 100*f) }

// Times words a ratio.
func Times(f float64) string { return fmt.Sprintf("%.2fx", f) }

// MB words an amount of memory.
func MB(f float64) string { return Number(f) + " MB" }

// Seconds words a time, in milliseconds if it is short.
func Seconds(f float64) string {
	switch {
	case f < 0.01:
		return fmt.Sprintf("%.2f ms", 1000*f)
	case f < 1:
		return fmt.Sprintf("%.0f ms", 1000*f)
	}
	return fmt.Sprintf("%.1f s", f)
}

// Duration is Seconds for a time.Duration.
func Duration(d time.Duration) string { return Seconds(d.Seconds()) }
