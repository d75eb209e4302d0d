package scenario

import (
	"context"
	"fmt"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
)

// ample is more stock than any run sells.
const ample = 100_000_000

// newSale creates a sale whose holds outlast the run, and returns a cart of all its SKUs.
func newSale(ctx context.Context, s *lab.Shop, id string, stock int, skus ...string) (load.Cart, error) {
	return load.Cart{Sale: id, SKUs: skus}, s.CreateSale(ctx, id, saleOf(stock, skus...))
}

func saleOf(stock int, skus ...string) lab.Sale {
	sale := lab.Sale{HoldSeconds: 3600}
	for _, sku := range skus {
		sale.SKUs = append(sale.SKUs, lab.SKU{SKU: sku, Stock: stock})
	}
	return sale
}

// orders plans a round of new buyers through the shop key.
func (b *Bench) orders(s *lab.Shop, carts ...load.Cart) load.Plan {
	return load.Plan{
		Request:     load.NewCrowd().Orders(carts, s.ShopKey),
		Connections: b.Connections,
		Duration:    b.Duration,
	}
}

// exactly makes n requests, all of which must succeed.
func (b *Bench) exactly(ctx context.Context, s *lab.Shop, name string, n int, request load.Request) (load.Result, error) {
	result, err := s.Measure(ctx, name, load.Plan{Request: request, Connections: b.Connections, Requests: n, Insist: true})
	if err == nil && result.Count[load.Done] != n {
		err = fmt.Errorf("%s: only %d of %d requests succeeded", name, result.Count[load.Done], n)
	}
	return result, err
}

// sell places exactly n orders.
func (b *Bench) sell(ctx context.Context, s *lab.Shop, name string, n int, cart load.Cart) (load.Result, error) {
	return b.exactly(ctx, s, name, n, b.orders(s, cart).Request)
}

// with starts c and warms it up on another sale: its connections are open and
// its statements prepared before anything is timed.
func (b *Bench) with(ctx context.Context, c lab.Contender, use func(*lab.Shop) error) error {
	return b.Lab.With(ctx, c, func(s *lab.Shop) error {
		const buyers = 2000
		cart, err := newSale(ctx, s, "warm-up", buyers, "item")
		if err != nil {
			return err
		}
		plan := b.orders(s, cart)
		plan.Connections, plan.Requests, plan.Duration = max(64, c.Pool), buyers, 200*time.Millisecond
		if _, err := s.Run(ctx, plan); err != nil {
			return err
		}
		return use(s)
	})
}

// withSale is with, for onsale and one SKU of ample stock.
func (b *Bench) withSale(ctx context.Context, use func(*lab.Shop, load.Cart) error) error {
	return b.with(ctx, lab.Onsale, func(s *lab.Shop) error {
		cart, err := newSale(ctx, s, "main", ample, "item")
		if err != nil {
			return err
		}
		return use(s, cart)
	})
}

// sellDuring keeps selling for as long as event takes.
func (b *Bench) sellDuring(ctx context.Context, s *lab.Shop, name string, cart load.Cart, event func() error) (load.Result, error) {
	over := make(chan struct{})
	plan := b.orders(s, cart)
	plan.Duration, plan.Until = 0, over

	var eventErr error
	go func() {
		defer close(over)
		eventErr = event()
	}()
	result, err := s.Measure(ctx, name, plan)
	<-over
	if err != nil {
		return result, err
	}
	return result, eventErr
}

func sleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-time.After(time.Until(t)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
