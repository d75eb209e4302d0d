package scenario

import (
	"context"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

// tokens gives every request a token that onsale has not seen before.
func (b *Bench) tokens(ctx context.Context) error {
	key := b.plain(ctx, "Orders with the shop key")
	tokens := &variant{title: "Orders with buyer tokens", run: func(s *lab.Shop, cart load.Cart) (load.Result, error) {
		// Signing is not timed, so the tokens are made first, with some to spare.
		crowd, buyers := load.NewCrowd(), 1+int(1.5*key.rate()*b.Duration.Seconds())
		signed, err := s.BuyerTokens(crowd, buyers)
		if err != nil {
			return load.Result{}, err
		}
		plan := b.orders(s, cart)
		plan.Request, plan.Requests = crowd.Orders([]load.Cart{cart}, signed...), buyers
		return s.Measure(ctx, "tokens", plan)
	}}
	if err := b.contrast(ctx, "Buyer tokens", key, tokens); err != nil {
		return err
	}
	b.targets.AtLeast("Orders/s with buyer tokens against the shop key", report.Percent, tokens.rate()/key.rate(), 0.85)
	return nil
}

// connections counts the memory of all three roles as the gateway's, since
// they share a process.
func (b *Bench) connections(ctx context.Context) error {
	over := func(n int) *variant {
		return &variant{title: "Orders over " + report.Number(n) + " connections",
			run: func(s *lab.Shop, cart load.Cart) (load.Result, error) {
				plan := b.orders(s, cart)
				// Each connection needs time for more than a few requests.
				plan.Connections, plan.Duration = n, time.Duration(2.5*float64(b.Duration))
				return s.Measure(ctx, "connections", plan)
			}}
	}
	n := b.scaled(10_000)
	few, many := over(b.Connections), over(n)
	if err := b.contrast(ctx, "Many connections", few, many); err != nil {
		return err
	}
	at := " at " + report.Number(n) + " connections"
	b.targets.AtLeast("Orders/s"+at+" against "+report.Number(b.Connections), report.Percent, many.rate()/few.rate(), 0.85)
	b.targets.AtMost("Memory"+at, report.MB, many.peakMB, 600)
	return nil
}
