package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

// AdjustStock applies an adjustment once per key, and returns the pool as it
// then stands.
func (s *Store) AdjustStock(ctx context.Context, at Address, a sale.Adjustment) (view sale.PoolView, err error) {
	err = s.withSale(ctx, at, func(l *locked, catalog *sale.Catalog) error {
		pool, err := catalog.Target(a)
		if err != nil {
			return err
		}
		var done sale.Move
		err = l.QueryRow(ctx, `SELECT pools[1], stock[1] FROM ledger WHERE sale = $1 AND key = $2`, at.Ref, a.Key).Scan(&done.Pool, &done.Stock)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			err = l.adjust(ctx, catalog, pool, a)
		case err == nil && done != sale.Move{Pool: pool, Stock: a.Delta}:
			err = sale.Problemf(sale.KeyReused, "this Idempotency-Key made another adjustment")
		}
		if err != nil {
			return err
		}
		now, err := counts(ctx, l, at.Ref, []sale.PoolRef{pool})
		view = sale.NewPoolView(catalog.Pool(pool), now[pool])
		return err
	})
	return view, err
}

func (l *locked) adjust(ctx context.Context, catalog *sale.Catalog, pool sale.PoolRef, a sale.Adjustment) error {
	now, err := counts(ctx, l, catalog.Ref, []sale.PoolRef{pool})
	if err != nil {
		return err
	}
	move, err := catalog.Restock(pool, now[pool], a.Delta)
	if err != nil {
		return err
	}
	// Stock is part of the definition, so an edit that has not seen this must fail.
	if _, err := l.Exec(ctx, `UPDATE sales SET version = version + 1 WHERE ref = $1`, catalog.Ref); err != nil {
		return err
	}
	l.journal.Entries = []sale.Entry{{
		Sale: catalog.Ref, Kind: sale.KindStocked, Role: sale.RoleAdmin, Reason: a.Reason, Key: a.Key, Moves: []sale.Move{move},
	}}
	if _, err := l.flush(ctx); err != nil {
		return err
	}
	return l.offer(ctx, catalog)
}
