package scenario

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

// expiry extends many holds to one deadline, and times their release while
// another SKU of the same sale sells.
func (b *Bench) expiry(ctx context.Context) error {
	holds := b.scaled(100_000)
	return b.withSale(ctx, func(s *lab.Shop, probe load.Cart) error {
		usual, err := s.Run(ctx, b.orders(s, probe))
		if err != nil {
			return err
		}
		// A hold must last until it is extended, and an extension cannot
		// shorten it: so holds are as short as is safe.
		const id = "expiring"
		sale := saleOf(ample, "due", "fresh")
		sale.HoldSeconds = 3 + int(4*float64(holds)/usual.Rate(load.Done))
		if err := s.CreateSale(ctx, id, sale); err != nil {
			return err
		}
		sold, err := b.sell(ctx, s, "expiry-sell", holds, load.Cart{Sale: id, SKUs: []string{"due"}})
		if err != nil {
			return err
		}
		deadline := time.Now().Add(time.Duration(sale.HoldSeconds+1) * time.Second).Truncate(time.Second)
		ids, err := s.OrderIDs(ctx, id)
		if err != nil {
			return err
		}
		until := fmt.Sprintf(`{"until":%q}`, deadline.Format(time.RFC3339))
		extended, err := b.exactly(ctx, s, "extend", holds, load.Transitions(ids, "extend", until, s.ShopKey))
		if err != nil {
			return err
		}

		if err := sleepUntil(ctx, deadline.Add(-100*time.Millisecond)); err != nil {
			return err
		}
		if err := expectHeld(ctx, s, id, holds); err != nil {
			return fmt.Errorf("just before the deadline: %w", err)
		}
		var release time.Duration
		meanwhile, err := b.sellDuring(ctx, s, "expiry", load.Cart{Sale: id, SKUs: []string{"fresh"}}, func() error {
			err := lab.Await(ctx, 5*time.Minute, func() error { return expectHeld(ctx, s, id, 0) })
			release = time.Since(deadline)
			return err
		})
		if err != nil {
			return err
		}

		title := report.Number(holds) + " holds due at once"
		b.print(title+", released in "+report.Duration(release), stepTable(
			step{"Orders that take the holds", sold},
			step{"Extensions to one deadline", extended},
			step{"Orders during the release", meanwhile},
		))
		b.targets.AtMost("Time to release "+title+" against selling them", report.Percent, release.Seconds()/sold.Elapsed.Seconds(), 1)
		b.targets.AtMost("Slowest order during that release", report.Seconds, meanwhile.Slowest.Seconds(), stall.Seconds())
		return nil
	})
}

// stall is the wait from which selling counts as having stopped.
const stall = time.Second

func expectHeld(ctx context.Context, s *lab.Shop, sale string, want int) error {
	view, err := lab.Get[lab.Sale](ctx, s, "/v1/sales/"+sale+"?sku=due")
	switch {
	case err != nil:
		return err
	case len(view.SKUs) != 1:
		return errors.New("the sale does not show exactly the SKU asked for")
	case view.SKUs[0].Held != want:
		return fmt.Errorf("%d units are held, not %d", view.SKUs[0].Held, want)
	}
	return nil
}
