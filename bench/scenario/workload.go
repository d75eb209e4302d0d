package scenario

import (
	"context"
	"fmt"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/rival"
)

// A workload is what every contender is given in turn.
type workload struct {
	name, title string
	sales       int
	skus        []string // of each sale; every cart has them all
	scarce      int      // units per SKU; zero for ample stock
	connections int
	duration    time.Duration
}

// A sample is one contender's round of a workload.
type sample struct {
	load.Result
	orders, refusals float64 // per second
	oversold, unsold int
	memory           float64
}

// score is what a rival's pool size is chosen by.
func (w workload) score(s sample) float64 {
	if w.scarce > 0 {
		return s.refusals
	}
	return s.orders
}

// stock is the units per SKU. SKIP LOCKED needs a row for each, so its ample
// stock is modest and its round ends early if that runs out.
func (w workload) stock(c lab.Contender) int {
	switch {
	case w.scarce > 0:
		return w.scarce
	case c.Name == rival.SkipLocked:
		return 1 + int(20_000*w.duration.Seconds())/w.sales
	}
	return ample
}

func (b *Bench) round(ctx context.Context, w workload, c lab.Contender) (m sample, err error) {
	err = b.with(ctx, c, func(s *lab.Shop) error {
		stock := w.stock(c)
		sales, carts := make([]string, w.sales), make([]load.Cart, w.sales)
		for i := range sales {
			sales[i] = fmt.Sprintf("sale-%d", i)
			if carts[i], err = newSale(ctx, s, sales[i], stock, w.skus...); err != nil {
				return err
			}
		}
		run := b.plentyRound
		if w.scarce > 0 && c.Name != rival.Ceiling {
			run = b.scarceRound
		}
		selling, last, err := run(ctx, s, w, carts)
		if err != nil {
			return err
		}
		m = sample{Result: last, refusals: last.Rate(load.SoldOut), memory: s.PeakMB()}
		if c.Name == rival.Ceiling {
			m.orders, m.refusals = last.Rate(load.Done), last.Rate(load.Done)
			return nil
		}

		stored, lag, err := s.AwaitOrders(ctx, sales, selling.Count[load.Done])
		if err != nil {
			return err
		}
		m.orders = float64(stored) / (selling.Elapsed + lag).Seconds()
		sold, err := s.UnitsSold(ctx, sales)
		m.unsold = stock * w.sales * len(w.skus)
		for _, units := range sold {
			m.oversold += max(0, units-stock)
			m.unsold -= min(units, stock)
		}
		return err
	})
	return m, err
}

// plentyRound sells for the whole round.
func (b *Bench) plentyRound(ctx context.Context, s *lab.Shop, w workload, carts []load.Cart) (selling, last load.Result, err error) {
	plan := b.orders(s, carts...)
	plan.Connections, plan.Duration = w.connections, w.duration
	if w.scarce == 0 {
		plan.Requests = w.stock(s.Contender) * w.sales
	}
	selling, err = s.Measure(ctx, w.name, plan)
	return selling, selling, err
}

// scarceRound sells out first, however long that takes, and then times the
// refusals. Each rate thus has the clock to itself.
func (b *Bench) scarceRound(ctx context.Context, s *lab.Shop, w workload, carts []load.Cart) (selling, last load.Result, err error) {
	plan := b.orders(s, carts...)
	plan.Connections, plan.Duration, plan.UntilSoldOut = w.connections, time.Minute, true
	if selling, err = s.Run(ctx, plan); err != nil {
		return selling, last, err
	}
	_, last, err = b.plentyRound(ctx, s, w, carts)
	selling.Count[load.Done] += last.Count[load.Done]
	last.Count[load.TurnedAway] += selling.Count[load.TurnedAway]
	return selling, last, err
}
