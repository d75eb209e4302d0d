package sale

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"
)

// Edit is what applying a Definition comes to.
type Edit struct {
	Catalog *Catalog
	// Stock is what each pool that the definition names is to have.
	Stock map[PoolRef]int64
}

// Edit works out the sale's next revision. Once the sale is in use, a SKU
// keeps its pool, because its units must return to where they came from.
func (c *Catalog) Edit(def Definition, inUse bool, now time.Time) (Edit, error) {
	if inUse && def.Rehearsal != c.Rehearsal {
		return Edit{}, Invalidf("rehearsal", "cannot change once the sale has orders")
	}
	next := c.clone()
	next.Terms = def.Terms
	next.Revision++
	tightened := tighter(def.MaxPerBuyer, c.MaxPerBuyer) || tighter(def.MaxHoldsPerBuyer, c.MaxHoldsPerBuyer)

	stock := map[PoolRef]int64{}
	for _, pool := range def.Pools {
		stock[next.ensurePool(Pool{SharedPool, pool.ID})] = *pool.Stock
	}
	for _, phase := range def.Phases {
		stock[next.ensurePool(Pool{PhasePool, phase.ID})] = *cmp.Or(phase.MaxUnits, new(int64(MaxStock)))
	}
	for _, sku := range def.SKUs {
		pool, shared := next.pools[Pool{SharedPool, sku.Pool}]
		switch {
		case sku.Pool == "":
			pool = next.ensurePool(Pool{OwnPool, sku.SKU})
			stock[pool] = *sku.Stock
		case !shared:
			return Edit{}, Invalidf("pool", "SKU %q draws on %q, which is not among the sale's pools", sku.SKU, sku.Pool)
		}
		if old := c.Listing(sku.SKU); old != nil {
			tightened = tightened || tighter(sku.MaxPerBuyer, old.MaxPerBuyer)
			if old.Pool != pool && inUse {
				return Edit{}, Problemf(StockInUse, "SKU %q cannot change its pool once the sale has orders or a wait-list; add a new SKU instead", sku.SKU)
			}
			if old.Pool != pool && c.Pool(old.Pool).Kind == OwnPool {
				stock[old.Pool] = 0
			}
		}
		listing := Listing{SKU: sku.SKU, Name: sku.Name, Pool: pool, Price: sku.Price, MaxPerBuyer: sku.MaxPerBuyer}
		if !reflect.DeepEqual(&listing, c.Listing(sku.SKU)) {
			next.list(listing)
			next.ListedIn = next.Revision
		}
	}
	if len(next.Pools) > len(c.Pools) {
		next.ListedIn = next.Revision
	}
	if err := next.checkSize(); err != nil {
		return Edit{}, err
	}
	if tightened {
		next.LimitsSince = now
	}
	return Edit{next, stock}, nil
}

// Moves takes the pools from their counts to the edit's Stock, in their order.
func (e Edit) Moves(counts map[PoolRef]Counts) (moves []Move, err error) {
	for _, pool := range slices.Sorted(maps.Keys(e.Stock)) {
		move, err := e.Catalog.Restock(pool, counts[pool], e.Stock[pool]-counts[pool].Stock)
		if err != nil {
			return nil, err
		}
		if move.Stock != 0 {
			moves = append(moves, move)
		}
	}
	return moves, nil
}

func tighter(limit, old *int64) bool { return limit != nil && (old == nil || *limit < *old) }

func (c *Catalog) checkSize() error {
	switch {
	case len(c.Listings) == 0:
		return Invalidf("skus", "needs at least one entry")
	case len(c.Listings) > MaxSKUs:
		return Problemf(TooLarge, "skus: a sale has at most %d", MaxSKUs)
	case len(c.Pools) > len(c.Listings)+MaxSharedPools:
		return Problemf(TooLarge, "pools: a sale has at most %d", MaxSharedPools)
	}
	return nil
}

// Restock is the move that changes a pool's stock by delta.
func (c *Catalog) Restock(ref PoolRef, now Counts, delta int64) (Move, error) {
	pool, stock := c.Pool(ref), now.Stock+delta
	if taken := now.Held + now.Sold; stock < taken {
		return Move{}, Problemf(StockInUse, "%s %q: stock %d is below the %d units held or sold", pool.Kind, pool.Name, stock, taken)
	}
	return Move{Pool: ref, Stock: delta}, checkStock(&stock)
}

// Adjustment adds stock to a pool, or takes some away.
type Adjustment struct {
	SKU    string `json:"sku,omitempty"`
	Pool   string `json:"pool,omitempty"`
	Delta  int64  `json:"delta"`
	Reason string `json:"reason,omitempty"`
	Key    string `json:"-"`
}

// Target checks the adjustment and finds the pool that it means.
func (c *Catalog) Target(a Adjustment) (PoolRef, error) {
	err := cmp.Or(CheckKey(a.Key), checkRange("delta", a.Delta, -MaxStock, MaxStock), CheckText("reason", a.Reason, MaxTextBytes))
	switch {
	case err != nil:
		return 0, err
	case a.Delta == 0:
		return 0, Invalidf("delta", "is required, and cannot be 0")
	case (a.SKU == "") == (a.Pool == ""):
		return 0, Invalidf("sku", "give either sku or pool")
	}
	if listing := c.Listing(a.SKU); listing != nil {
		return listing.Pool, nil
	}
	if ref, ok := c.pools[Pool{SharedPool, a.Pool}]; ok {
		return ref, nil
	}
	return 0, Problemf(UnknownSKU, "the sale has no SKU or pool %q", a.SKU+a.Pool)
}
