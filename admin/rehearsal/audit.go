package rehearsal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onsale/onsale/shared/sale"
)

// Check is a promise, and how often it was broken.
type Check struct {
	Promise  string `json:"promise"`
	Breaches int    `json:"breaches"`
	Example  string `json:"example,omitempty"`
}

func (c *Check) breachf(format string, args ...any) {
	if c.Breaches++; c.Breaches == 1 {
		c.Example = fmt.Sprintf(format, args...)
	}
}

type checks struct{ noOversell, noUndersell, final, oneOrder, answered, counts Check }

func newChecks() checks {
	return checks{
		noOversell:  Check{Promise: "Nothing is oversold"},
		noUndersell: Check{Promise: `"Sold out" was true`},
		final:       Check{Promise: "Every answer is final"},
		oneOrder:    Check{Promise: "One key makes one order"},
		answered:    Check{Promise: "Accepted means answered"},
		counts:      Check{Promise: "The counts match the orders"},
	}
}

// Latency is in milliseconds, from a buyer's scheduled arrival to the answer.
type Latency struct {
	P50 float64 `json:"p50_ms"`
	P99 float64 `json:"p99_ms"`
	Max float64 `json:"max_ms"`
}

// Report is the result of a rehearsal.
type Report struct {
	Sale  string `json:"sale"`
	Units int64  `json:"units"`
	// Seconds run from the first arrival to the last answer.
	Seconds float64 `json:"seconds"`
	Tally
	Latency Latency          `json:"latency"`
	Stock   sale.Whereabouts `json:"stock"`
	Checks  []*Check         `json:"checks"`
}

// Kept reports whether every promise held.
func (r Report) Kept() bool {
	return !slices.ContainsFunc(r.Checks, func(c *Check) bool { return c.Breaches > 0 })
}

// Audit holds what buyers were told against the sale's orders and counts.
type Audit struct {
	crowd *Crowd
	checks
	hasOrder []bool
	byStatus map[sale.Status]int64
}

// Audit starts an audit. The crowd must have run, and the sale be at rest.
func (c *Crowd) Audit() *Audit {
	return &Audit{c, c.checks, make([]bool, len(c.buyers)), map[sale.Status]int64{}}
}

// Add takes the next of the sale's orders.
func (a *Audit) Add(orders []*sale.Order) {
	for _, order := range orders {
		a.byStatus[order.Status]++
		n, err := strconv.Atoi(strings.TrimPrefix(order.BuyerID, buyerPrefix))
		if err != nil || n < 0 || n >= len(a.hasOrder) {
			a.final.breachf("order %s is for nobody in the crowd", order.ID)
			continue
		}
		switch b := &a.crowd.buyers[n]; {
		case a.hasOrder[n]:
			a.oneOrder.breachf("%s has two orders", order.BuyerID)
		case b.refused && !b.doubt:
			a.final.breachf("%s was refused, but has an order", order.BuyerID)
		case b.order != sale.OrderID{} && b.order != order.ID:
			a.final.breachf("%s was told of order %s, but has %s", order.BuyerID, b.order, order.ID)
		case b.status != "" && b.status != order.Status:
			a.final.breachf("the order of %s should be %s, but is %s", order.BuyerID, b.status, order.Status)
		}
		a.hasOrder[n] = true
	}
}

// Finish takes the sale's counts, once all orders have been added.
func (a *Audit) Finish(stock sale.Whereabouts) Report {
	c := a.crowd
	for n, b := range c.buyers {
		if b.order != (sale.OrderID{}) && !a.hasOrder[n] {
			a.final.breachf("%s was told of order %s, which does not exist", buyerID(n), b.order)
		}
	}
	held, sold := a.byStatus[sale.Held], a.byStatus[sale.Confirmed]
	if taken := max(held+sold, c.tally.Paid, stock.Held+stock.Sold); taken > c.plan.Units {
		a.noOversell.breachf("%d of %d units were sold", taken, c.plan.Units)
	}
	if want := (sale.Whereabouts{Available: c.plan.Units - held - sold, Held: held, Sold: sold}); stock != want {
		a.counts.breachf("the counts are %+v, but the orders make %+v", stock, want)
	}
	if held > 0 {
		a.noUndersell.breachf("%d holds never expired", held)
	}
	a.checkRefusals()

	report := Report{
		Sale: c.saleID, Units: c.plan.Units, Tally: c.tally, Stock: stock,
		Checks: []*Check{&a.noOversell, &a.noUndersell, &a.final, &a.oneOrder, &a.answered, &a.counts},
	}
	report.Seconds, report.Latency = c.timing()
	return report
}

// checkRefusals counts, for each "sold out", the units that can have been taken
// at any instant of that request: those asked for before its answer, less those
// whose cancel had returned before it was sent. It allows that an expired hold
// kept its unit to the end, so the crowd's own clock is all that it needs.
func (a *Audit) checkRefusals() {
	var taken, released []time.Duration
	for n, b := range a.crowd.buyers {
		if a.hasOrder[n] {
			taken = append(taken, b.sent)
		}
		if b.released > 0 {
			released = append(released, b.released)
		}
	}
	slices.Sort(taken)
	slices.Sort(released)
	for n, b := range a.crowd.buyers {
		if !b.refused {
			continue
		}
		asked, _ := slices.BinarySearch(taken, b.answered+1)
		returned, _ := slices.BinarySearch(released, b.sent)
		if left := a.crowd.plan.Units - int64(asked-returned); left > 0 {
			a.noUndersell.breachf("%s was refused with at least %d left", buyerID(n), left)
		}
	}
}

func (c *Crowd) timing() (seconds float64, _ Latency) {
	waits := make([]time.Duration, len(c.buyers))
	for n, b := range c.buyers {
		waits[n], seconds = b.answered-c.plan.due(n), max(seconds, b.answered.Seconds())
	}
	slices.Sort(waits)
	at := func(percent int) float64 { return float64(waits[(len(waits)-1)*percent/100].Microseconds()) / 1000 }
	return seconds, Latency{at(50), at(99), at(100)}
}
