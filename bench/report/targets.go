package report

import "strings"

// A Unit words a figure: Percent, Times, MB or Seconds.
type Unit func(float64) string

// Targets collects what onsale aims for and what it did.
type Targets struct{ table *Table }

// AtLeast records a measure that should reach goal.
func (t *Targets) AtLeast(measure string, unit Unit, got, goal float64) {
	t.add(measure, unit(got), "≥ "+plain(unit(goal)), got >= goal)
}

// AtMost records a measure that should stay within goal.
func (t *Targets) AtMost(measure string, unit Unit, got, goal float64) {
	t.add(measure, unit(got), "≤ "+plain(unit(goal)), got <= goal)
}

func (t *Targets) add(measure, got, goal string, met bool) {
	if t.table == nil {
		t.table = NewTable("Measure", "Result", "Target", "")
	}
	verdict := "**missed**"
	if met {
		verdict = "met"
	}
	t.table.Add(measure, got, goal, verdict)
}

// Table is nil if nothing was recorded.
func (t *Targets) Table() *Table { return t.table }

// plain drops the decimals of a round figure.
var plain = strings.NewReplacer(".00x", "x", ".0%", "%", ".0 s", " s").Replace
