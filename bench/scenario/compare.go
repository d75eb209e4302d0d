package scenario

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
	"github.com/onsale/onsale/bench/rival"
)

// A standing is a contender's rounds of one workload.
type standing struct {
	lab.Contender
	samples []sample
}

func (s standing) orders() float64 {
	return median(s.samples, func(m sample) float64 { return m.orders })
}

func (s standing) refusals() float64 {
	return median(s.samples, func(m sample) float64 { return m.refusals })
}

func (s standing) p50() time.Duration {
	return median(s.samples, func(m sample) time.Duration { return m.P50 })
}

// worst is for faults, which a median would hide.
func (s standing) worst(measure func(sample) int) (n int) {
	for _, m := range s.samples {
		n = max(n, measure(m))
	}
	return n
}

func (s standing) oversold() int { return s.worst(func(m sample) int { return m.oversold }) }

type standings []standing

// against returns onsale's standing and a rival's, if both took part.
func (all standings) against(name string) (ours, theirs standing, ok bool) {
	for _, s := range all {
		switch {
		case s.IsOnsale():
			ours = s
		case s.Name == name:
			theirs = s
		}
	}
	return ours, theirs, ours.samples != nil && theirs.samples != nil
}

// compare runs the contenders in turn within each round, so that a slow spell
// of the machine falls on all of them.
func (b *Bench) compare(ctx context.Context, w workload) (standings, error) {
	all := make(standings, len(b.Contenders))
	for i, c := range b.Contenders {
		tuned, err := b.tune(ctx, w, c)
		if err != nil {
			return nil, err
		}
		all[i].Contender = tuned
	}
	for round := range b.Rounds {
		slog.Info("measuring", "scenario", w.name, "round", round+1)
		for i := range all {
			m, err := b.round(ctx, w, all[i].Contender)
			if err != nil {
				return nil, err
			}
			all[i].samples = append(all[i].samples, m)
		}
	}

	b.print(w.title, all.table(w))
	for _, s := range all {
		if s.oversold() > 0 && s.Name != rival.NoLock {
			return nil, fmt.Errorf("%s oversold %d units", s.Name, s.oversold())
		}
	}
	return all, nil
}

// tune finds a rival's best pool size for w. The trials are short, and have
// just enough buyers to keep the pool busy, so that no long queue has to drain.
func (b *Bench) tune(ctx context.Context, w workload, c lab.Contender) (lab.Contender, error) {
	if len(c.Pools) < 2 || w.connections == 1 {
		return c, nil
	}
	trial := w
	trial.duration /= 4
	trial.scarce = min(w.scarce, 1)
	best, bestScore := c, 0.0
	for _, c.Pool = range c.Pools {
		trial.connections = min(w.connections, max(128, 2*c.Pool))
		m, err := b.round(ctx, trial, c)
		if err != nil {
			return c, err
		}
		if w.score(m) > bestScore {
			best, bestScore = c, w.score(m)
		}
	}
	slog.Info("tuned", "scenario", w.name, "contender", c.Name, "pool", best.Pool)
	return best, nil
}

func (all standings) table(w workload) *report.Table {
	const none = "–"
	table := report.NewTable("Design", "Pool", "Orders/s", "Refusals/s", "p50", "p99",
		"Turned away", "Oversold", "Unsold", "Memory")
	for _, s := range all {
		pool, refusals, unsold := strconv.Itoa(s.Pool), none, none
		oversold := report.Number(s.oversold())
		if w.scarce > 0 {
			refusals = report.Number(s.refusals())
			unsold = report.Number(s.worst(func(m sample) int { return m.unsold }))
		}
		switch {
		case s.IsOnsale():
			pool = none
		case s.Name == rival.Ceiling:
			pool, oversold, unsold = none, none, none
		}
		table.Add(s.Title, pool, report.Number(s.orders()), refusals,
			report.Duration(s.p50()),
			report.Duration(median(s.samples, func(m sample) time.Duration { return m.P99 })),
			report.Number(median(s.samples, func(m sample) int { return m.Count[load.TurnedAway] })),
			oversold, unsold,
			report.MB(median(s.samples, func(m sample) float64 { return m.memory })))
	}
	return table
}
