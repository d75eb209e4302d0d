package gateway

import (
	"context"

	"github.com/maypok86/otter/v2"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

// directory remembers where sales live. It never remembers that one does not
// exist, so a new sale works on every gateway at once.
type directory struct {
	byID  *otter.Cache[string, postgres.Address]
	byRef *otter.Cache[sale.Ref, postgres.Address]
}

const rememberedSales = 100_000

func newDirectory() *directory {
	return &directory{
		byID:  otter.Must(&otter.Options[string, postgres.Address]{MaximumSize: rememberedSales}),
		byRef: otter.Must(&otter.Options[sale.Ref, postgres.Address]{MaximumSize: rememberedSales}),
	}
}

func (d *directory) find(store *postgres.Store, id string) (postgres.Address, error) {
	if at, ok := d.byID.GetIfPresent(id); ok {
		return at, nil
	}
	if sale.CheckID("sale", id) != nil {
		return postgres.Address{}, postgres.ErrNoSale
	}
	return load(d.byID, id, store.FindSale)
}

func (d *directory) findByRef(store *postgres.Store, ref sale.Ref) (postgres.Address, error) {
	if at, ok := d.byRef.GetIfPresent(ref); ok {
		return at, nil
	}
	return load(d.byRef, ref, store.FindSaleByRef)
}

// load fills a cache once for all who wait. It does not use a request's
// context, or one caller hanging up would fail the others.
func load[K comparable, V any](cache *otter.Cache[K, V], key K, read otter.LoaderFunc[K, V]) (V, error) {
	ctx, cancel := context.WithTimeout(context.Background(), quick)
	defer cancel()
	return cache.Get(ctx, key, read)
}
