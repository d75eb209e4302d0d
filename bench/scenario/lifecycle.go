package scenario

import (
	"context"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

func (b *Bench) lifecycle(ctx context.Context) error {
	orders := b.plain(ctx, "Orders")
	confirms := b.transitions(ctx, "Confirms", "confirm", `{"payment_reference":"pay-1842"}`)
	cancels := b.transitions(ctx, "Cancels", "cancel", "")
	if err := b.contrast(ctx, "Confirming and cancelling on one hot SKU", orders, confirms, cancels); err != nil {
		return err
	}
	b.targets.AtLeast("Confirms/s against orders/s", report.Percent, confirms.rate()/orders.rate(), 0.5)
	b.targets.AtLeast("Cancels/s against orders/s", report.Percent, cancels.rate()/orders.rate(), 0.5)
	return nil
}

// transitions sells for a round and then moves each of those orders once.
func (b *Bench) transitions(ctx context.Context, title, verb, body string) *variant {
	return &variant{title: title, run: func(s *lab.Shop, cart load.Cart) (load.Result, error) {
		if _, err := s.Run(ctx, b.orders(s, cart)); err != nil {
			return load.Result{}, err
		}
		ids, err := s.OrderIDs(ctx, cart.Sale)
		if err != nil {
			return load.Result{}, err
		}
		return b.exactly(ctx, s, verb, len(ids), load.Transitions(ids, verb, body, s.ShopKey))
	}}
}
