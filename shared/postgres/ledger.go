package postgres

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

// LedgerQuery picks a page of a sale's ledger, newest first.
type LedgerQuery struct {
	SKU   string
	Kind  sale.Kind
	Limit int
	// Seq and Pool are those of the last line of the page before.
	Seq  int64
	Pool sale.PoolRef
}

// Ledger returns a page of lines.
func (s *Store) Ledger(ctx context.Context, ref sale.Ref, q LedgerQuery) ([]sale.LedgerLine, error) {
	if q.Kind != "" && !slices.Contains(sale.Kinds, q.Kind) {
		return nil, sale.Invalidf("kind", "must be one of %v", sale.Kinds)
	}
	catalog, err := s.Catalog(ctx, ref)
	if err != nil {
		return nil, err
	}
	var only sale.PoolRef
	if q.SKU != "" {
		listings, _, err := catalog.Select(sale.Selection{SKUs: []string{q.SKU}})
		if err != nil {
			return nil, err
		}
		only = listings[0].Pool
	}
	if q.Seq == 0 {
		q.Seq = math.MaxInt64
	}
	return collect(ctx, s.pool, func(row pgx.CollectableRow) (l sale.LedgerLine, err error) {
		err = row.Scan(&l.Seq, &l.At, &l.Kind, &l.Role, &l.Reason, &l.Orders,
			&l.PoolRef, &l.Pool.Kind, &l.Pool.Name, &l.Stock, &l.Available, &l.Held, &l.Sold)
		return l, err
	}, `SELECT seq, at, m.kind, role, reason, size, pool, p.kind, p.name, m.stock, m.available, m.held, m.sold
		FROM (SELECT * FROM ledger_moves
		      WHERE sale = $1 AND seq <= $2 AND (seq < $2 OR pool > $3) AND $4::bigint IN (0, pool) AND $5 IN ('', kind)
		      ORDER BY seq DESC, pool LIMIT $6) AS m
		JOIN pools p ON p.id = m.pool ORDER BY seq DESC, pool`, ref, q.Seq, q.Pool, only, q.Kind, q.Limit)
}
