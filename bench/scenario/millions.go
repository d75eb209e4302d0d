package scenario

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

// millions is one long sale. It pauses at a million orders for the operator's
// tools, and compares its rate after two million with that at the start.
func (b *Bench) millions(ctx context.Context) error {
	million := b.scaled(1_000_000)
	window := max(1, million/5)
	return b.withSale(ctx, func(s *lab.Shop, cart load.Cart) error {
		var steps []step
		sold, selling := 0, time.Duration(0)
		sellUpTo := func(totals ...int) error {
			for _, total := range totals {
				result, err := b.sell(ctx, s, "millions", total-sold, cart)
				if err != nil {
					return err
				}
				steps = append(steps, step{"Orders " + report.Number(sold+1) + " to " + report.Number(total), result})
				sold, selling = total, selling+result.Elapsed
			}
			return nil
		}

		if err := sellUpTo(window, million); err != nil {
			return err
		}
		if err := b.operate(ctx, s, cart.Sale, sold, selling); err != nil {
			return err
		}
		if err := sellUpTo(2*million, 2*million+window); err != nil {
			return err
		}
		b.print("One long sale", stepTable(steps...))
		b.targets.AtLeast("Orders/s after "+report.Number(2*million)+" orders against the start", report.Percent,
			steps[len(steps)-1].Rate(load.Done)/steps[0].Rate(load.Done), 0.85)
		return nil
	})
}

// operate times what an operator does with a sale of so many orders.
func (b *Bench) operate(ctx context.Context, s *lab.Shop, sale string, orders int, selling time.Duration) error {
	reconcile, err := s.Command(ctx, nil, "reconcile")
	if err != nil {
		return err
	}
	var lines lineCounter
	export, err := s.Command(ctx, &lines, "order", "export", sale)
	if err != nil {
		return err
	}
	if int(lines) != 1+orders {
		return fmt.Errorf("the export of %d orders has %d lines", orders, lines)
	}
	first, last, err := timePages(ctx, s, sale, orders)
	if err != nil {
		return err
	}

	at := " at " + report.Number(orders) + " orders"
	table := report.NewTable("Task", "Time", "Peak memory")
	table.Add("Selling them", report.Duration(selling), report.MB(s.PeakMB()))
	table.Add("`onsale reconcile`", report.Duration(reconcile.Elapsed), report.MB(reconcile.PeakMB))
	table.Add("`onsale order export`", report.Duration(export.Elapsed), report.MB(export.PeakMB))
	table.Add("First page of the listing", report.Duration(first), "–")
	table.Add("Last page of the listing", report.Duration(last), "–")
	b.print("Operating"+at, table)

	b.targets.AtMost("Time to reconcile"+at+" against selling them", report.Percent, reconcile.Elapsed.Seconds()/selling.Seconds(), 0.2)
	b.targets.AtMost("Memory of reconcile"+at, report.MB, reconcile.PeakMB, 100)
	b.targets.AtMost("Memory of export"+at, report.MB, export.PeakMB, 100)
	// The two should be equal; the margin is for the noise in a few milliseconds.
	b.targets.AtMost("Last page of the listing against the first", report.Times, last.Seconds()/first.Seconds(), 1.25)
	return nil
}

// timePages walks the whole listing to find its last full page, and then reads
// that and the first in turn.
func timePages(ctx context.Context, s *lab.Shop, sale string, orders int) (first, last time.Duration, err error) {
	type page struct {
		Orders []struct{} `json:"orders"`
		Next   string     `json:"next_cursor"`
	}
	limit := min(1000, orders)
	firstPath := fmt.Sprintf("/v1/sales/%s/orders?limit=%d", sale, limit)
	lastPath, listed := firstPath, 0
	for path := firstPath; ; {
		p, err := lab.Get[page](ctx, s, path)
		if err != nil {
			return 0, 0, err
		}
		if listed += len(p.Orders); len(p.Orders) == limit {
			lastPath = path
		}
		if p.Next == "" || listed > orders {
			break
		}
		path = firstPath + "&cursor=" + url.QueryEscape(p.Next)
	}
	if listed != orders {
		return 0, 0, fmt.Errorf("the listing of %d orders has %d", orders, listed)
	}

	times := make([][2]time.Duration, 21)
	for i := range times {
		for j, path := range []string{firstPath, lastPath} {
			start := time.Now()
			if _, err := lab.Get[page](ctx, s, path); err != nil {
				return 0, 0, err
			}
			times[i][j] = time.Since(start)
		}
	}
	first = median(times, func(t [2]time.Duration) time.Duration { return t[0] })
	last = median(times, func(t [2]time.Duration) time.Duration { return t[1] })
	return first, last, nil
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
