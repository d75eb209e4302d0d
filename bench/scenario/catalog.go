package scenario

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

// catalog imports a large sale and spreads its buyers over every SKU.
func (b *Bench) catalog(ctx context.Context) error {
	skus := b.scaled(50_000)
	var imports []lab.Usage

	one := b.plain(ctx, "Orders for one SKU")
	all := &variant{title: "Orders over " + report.Number(skus) + " SKUs"}
	all.run = func(s *lab.Shop, cart load.Cart) (load.Result, error) {
		csv := []byte("sku,stock,name\n")
		carts := make([]load.Cart, skus)
		for i, place := range rand.Perm(skus) {
			sku := fmt.Sprintf("sku-%06d", i)
			csv = fmt.Appendf(csv, "%s,1000000,Item %d\n", sku, i)
			carts[place] = load.Cart{Sale: cart.Sale, SKUs: []string{sku}}
		}
		if err := s.WriteFile("stock.csv", csv); err != nil {
			return load.Result{}, err
		}
		usage, err := s.Command(ctx, nil, "stock", "import", cart.Sale, "stock.csv")
		if err != nil {
			return load.Result{}, err
		}
		// The import is not over until the new SKUs sell.
		first := b.orders(s, carts...)
		first.Connections, first.Requests, first.Duration, first.Insist = 1, 1, 0, true
		result, err := s.Run(ctx, first)
		if err != nil {
			return result, err
		}
		usage.Elapsed += result.Elapsed
		imports = append(imports, usage)
		return s.Measure(ctx, "catalog", b.orders(s, carts...))
	}
	if err := b.contrast(ctx, "A large catalog", one, all); err != nil {
		return err
	}

	seconds := median(imports, func(u lab.Usage) float64 { return u.Elapsed.Seconds() })
	b.targets.AtMost("Importing "+report.Number(skus)+" SKUs, up to the first order", report.Seconds, seconds, 10)
	b.targets.AtLeast("Orders/s over "+report.Number(skus)+" SKUs against one", report.Percent, all.rate()/one.rate(), 0.8)
	return nil
}
