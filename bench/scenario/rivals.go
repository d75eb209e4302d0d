package scenario

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/report"
	"github.com/onsale/onsale/bench/rival"
)

// workload is one sale of one SKU with ample stock, for scenarios to vary.
func (b *Bench) workload(name, title string) workload {
	return workload{
		name: name, title: title,
		sales: 1, skus: []string{"item"}, connections: b.Connections, duration: b.Duration,
	}
}

func (b *Bench) hot(ctx context.Context) error {
	all, err := b.compare(ctx, b.workload("hot", "One hot SKU, ample stock"))
	if err != nil {
		return err
	}
	for _, target := range []struct {
		rival string
		times float64
	}{{rival.Lua, 2}, {rival.SkipLocked, 4}, {rival.Conditional, 7}} {
		if ours, theirs, ok := all.against(target.rival); ok {
			b.targets.AtLeast("Orders/s against "+theirs.Title, report.Times, ours.orders()/theirs.orders(), target.times)
		}
	}
	if b.Chart == "" || len(all) < len(lab.Contenders()) {
		return nil
	}
	return b.drawChart(all)
}

// drawChart leaves out the ceiling, which commits nothing.
func (b *Bench) drawChart(all standings) error {
	chart := report.Chart{
		Title:    "Committed orders per second on one hot SKU",
		Subtitle: fmt.Sprintf("%d connections, %s, median of %d rounds", b.Connections, b.machine, b.Rounds),
	}
	for _, s := range all {
		if s.Name != rival.Ceiling {
			chart.Bars = append(chart.Bars, report.Bar{Label: s.Title, Value: s.orders(), Highlight: s.IsOnsale()})
		}
	}
	var svg bytes.Buffer
	if err := chart.WriteSVG(&svg); err != nil {
		return err
	}
	return os.WriteFile(b.Chart, svg.Bytes(), 0o644)
}

func (b *Bench) flood(ctx context.Context) error {
	w := b.workload("flood", "1,000 units under a flood")
	w.scarce = 1000
	all, err := b.compare(ctx, w)
	if ours, ceiling, ok := all.against(rival.Ceiling); ok {
		b.targets.AtLeast("Refusals/s against the ceiling", report.Percent, ours.refusals()/ceiling.refusals(), 0.75)
	}
	return err
}

func (b *Bench) many(ctx context.Context) error {
	w := b.workload("many", "64 sales at once")
	w.sales = 64
	_, err := b.compare(ctx, w)
	return err
}

func (b *Bench) carts(ctx context.Context) error {
	w := b.workload("carts", "Three-line carts")
	w.skus = []string{"ticket", "poster", "shirt"}
	_, err := b.compare(ctx, w)
	return err
}

func (b *Bench) lone(ctx context.Context) error {
	w := b.workload("lone", "A lone buyer")
	w.connections, w.duration = 1, b.Duration/4
	all, err := b.compare(ctx, w)
	if ours, theirs, ok := all.against(rival.Conditional); ok {
		b.targets.AtMost("A lone order's p50 against "+theirs.Title, report.Times, ours.p50().Seconds()/theirs.p50().Seconds(), 4)
	}
	return err
}
