package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

// offer gives what is available to the wait-list. It runs in the transaction
// that freed the units, so no reserver ever sees them go by.
func (l *locked) offer(ctx context.Context, catalog *sale.Catalog) error {
	if catalog.Waitlist == nil || catalog.State(l.journal.Now) != sale.Open {
		return nil
	}
	// One returned unit is the usual case, so pages start small.
	var after int64
	for limit := 8; ; limit = min(4*limit, sale.MaxPageSize) {
		waiters, err := l.fittingWaiters(ctx, catalog.Ref, after, limit)
		if err != nil || len(waiters) == 0 {
			return err
		}
		var question sale.Question
		for _, w := range waiters {
			question.AskWaiter(catalog, w)
		}
		facts, err := l.facts(ctx, &question)
		if err == nil {
			err = l.offerTo(ctx, catalog, waiters, facts)
		}
		if err != nil || len(waiters) < limit || facts.Capped(catalog, l.journal.Now) {
			return err
		}
		after = waiters[len(waiters)-1].Seq
	}
}

// fittingWaiters lists, in order, those whose pool has enough for them. It
// hops through the index, visiting only the pools that someone waits for.
func (l *locked) fittingWaiters(ctx context.Context, ref sale.Ref, after int64, limit int) ([]*sale.Waiter, error) {
	from, to := ref.Pools()
	return collect(ctx, l, scanWaiter, `
		WITH RECURSIVE wanted (pool) AS (
			SELECT $1::bigint - 1
			UNION ALL
			SELECT (SELECT min(pool) FROM waitlist WHERE order_id IS NULL AND pool > wanted.pool AND pool < $2)
			FROM wanted WHERE pool IS NOT NULL
		)
		SELECT `+waiterColumns+`
		FROM (SELECT pool, (SELECT available FROM pools WHERE id = pool) FROM wanted WHERE pool >= $1 OFFSET 0) AS p,
		LATERAL (SELECT * FROM waitlist WHERE order_id IS NULL AND pool = p.pool AND seq > $3 AND quantity <= p.available
		         ORDER BY seq LIMIT $4) AS w
		WHERE p.available > 0 ORDER BY w.seq LIMIT $4`, from, to, after, limit)
}

func (l *locked) offerTo(ctx context.Context, catalog *sale.Catalog, waiters []*sale.Waiter, facts *sale.Facts) error {
	var offered []*sale.Waiter
	for _, w := range waiters {
		if l.journal.Offer(catalog, w, facts) {
			offered = append(offered, w)
		}
	}
	if _, err := l.flush(ctx); err != nil || len(offered) == 0 {
		return err
	}
	_, err := l.Exec(ctx, `
		UPDATE waitlist w SET order_id = o.id FROM unnest($2::text[], $3::uuid[]) AS o (buyer_id, id)
		WHERE w.sale = $1 AND w.buyer_id = ANY ($2) AND w.buyer_id = o.buyer_id`, catalog.Ref,
		column(offered, func(w *sale.Waiter) string { return w.BuyerID }),
		column(offered, func(w *sale.Waiter) pgtype.UUID { return toUUID(w.OrderID) }))
	return err
}
