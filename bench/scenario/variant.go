package scenario

import (
	"context"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

// A variant is one way to run onsale, to be held against another.
type variant struct {
	title string
	// run gets a fresh onsale with a sale of one SKU.
	run func(*lab.Shop, load.Cart) (load.Result, error)

	results []load.Result
	peakMB  float64
}

func (v *variant) rate() float64 {
	return median(v.results, func(r load.Result) float64 { return r.Rate(load.Done) })
}

// plain is the variant that the others are measured against.
func (b *Bench) plain(ctx context.Context, title string) *variant {
	return &variant{title: title, run: func(s *lab.Shop, cart load.Cart) (load.Result, error) {
		return s.Run(ctx, b.orders(s, cart))
	}}
}

// contrast runs the variants in turn, round after round, and prints them.
func (b *Bench) contrast(ctx context.Context, title string, variants ...*variant) error {
	for range b.Rounds {
		for _, v := range variants {
			err := b.withSale(ctx, func(s *lab.Shop, cart load.Cart) error {
				result, err := v.run(s, cart)
				v.results, v.peakMB = append(v.results, result), max(v.peakMB, s.PeakMB())
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	table := report.NewTable("Load", "Per second", "p50", "p99", "Turned away", "Peak memory")
	for _, v := range variants {
		table.Add(v.title, report.Number(v.rate()),
			report.Duration(median(v.results, func(r load.Result) time.Duration { return r.P50 })),
			report.Duration(median(v.results, func(r load.Result) time.Duration { return r.P99 })),
			report.Percent(median(v.results, func(r load.Result) float64 { return r.Share(load.TurnedAway) })),
			report.MB(v.peakMB))
	}
	b.print(title, table)
	return nil
}

// A step is a stage of a scenario that is too long to repeat.
type step struct {
	title string
	load.Result
}

func stepTable(steps ...step) *report.Table {
	table := report.NewTable("Load", "Requests", "Per second", "p50", "p99", "Slowest")
	for _, s := range steps {
		table.Add(s.title, report.Number(s.Count[load.Done]), report.Number(s.Rate(load.Done)),
			report.Duration(s.P50), report.Duration(s.P99), report.Duration(s.Slowest))
	}
	return table
}
