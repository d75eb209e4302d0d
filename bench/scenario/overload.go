package scenario

import (
	"context"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

// overload is the worst that two shared cores can do to a gateway. The crowd is
// larger than a gateway admits, and ignores Retry-After.
func (b *Bench) overload(ctx context.Context) error {
	slow, crowd := b.scaled(10_000), b.scaled(15_000)
	flood := func(s *lab.Shop, cart load.Cart) (load.Result, error) {
		plan := b.orders(s, cart)
		plan.Connections, plan.Duration = crowd, time.Duration(2.5*float64(b.Duration))
		return s.Measure(ctx, "overload", plan)
	}
	calm := b.plain(ctx, "Orders with nothing else going on")
	variants := []*variant{
		{title: "Orders beside " + report.Number(slow) + " half-sent requests", run: func(s *lab.Shop, cart load.Cart) (load.Result, error) {
			hangUp, err := s.Dawdle(ctx, slow)
			if err != nil {
				return load.Result{}, err
			}
			defer hangUp()
			return calm.run(s, cart)
		}},
		{title: "Orders from " + report.Number(crowd) + " connections", run: flood},
		{title: "Orders right after that flood", run: func(s *lab.Shop, cart load.Cart) (load.Result, error) {
			if _, err := flood(s, cart); err != nil {
				return load.Result{}, err
			}
			return calm.run(s, cart)
		}},
	}
	if err := b.contrast(ctx, "Overload", append([]*variant{calm}, variants...)...); err != nil {
		return err
	}
	var peak float64
	for _, v := range variants {
		b.targets.AtLeast(v.title+" against calm", report.Percent, v.rate()/calm.rate(), 0.8)
		peak = max(peak, v.peakMB)
	}
	b.targets.AtMost("Memory in overload", report.MB, peak, 600)
	return nil
}
