package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

var errNoWaitlist = sale.Problemf(sale.NotFound, "the sale has no wait-list")

const waiterColumns = `w.seq, w.buyer_id, w.sku, w.quantity, w.code, w.joined_at, w.order_id,
	coalesce((SELECT status::text FROM orders WHERE id = w.order_id), '')`

func scanWaiter(row pgx.CollectableRow) (*sale.Waiter, error) {
	w := new(sale.Waiter)
	return w, scanWaiterAnd(row, w)
}

func scanWaiterAnd(row pgx.CollectableRow, w *sale.Waiter, more ...any) error {
	var order pgtype.UUID
	var status sale.Status
	err := row.Scan(append([]any{&w.Seq, &w.BuyerID, &w.SKU, &w.Quantity, &w.Code, &w.JoinedAt, &order, &status}, more...)...)
	w.OrderID, w.State = order.Bytes, sale.WaiterStateOf(status)
	return err
}

// FindWaiters returns each buyer's entry with its position, or nil if there is
// none. It walks a pool's line once, however many of them stand in it.
func (s *Store) FindWaiters(ctx context.Context, ref sale.Ref, buyerIDs []string) ([]*sale.Waiter, error) {
	waiters := make([]*sale.Waiter, len(buyerIDs))
	_, err := collect(ctx, s.pool, func(row pgx.CollectableRow) (n int, err error) {
		w := new(sale.Waiter)
		if err = scanWaiterAnd(row, w, &w.Position, &n); err == nil {
			waiters[n-1] = w
		}
		return n, err
	}, `
		WITH asked AS MATERIALIZED (
			SELECT w.*, n FROM unnest($2::text[]) WITH ORDINALITY AS a (buyer_id, n),
			LATERAL (SELECT * FROM waitlist WHERE sale = $1 AND buyer_id = a.buyer_id OFFSET 0) AS w
		), lines AS MATERIALIZED (
			SELECT pool, ARRAY(SELECT seq FROM waitlist WHERE order_id IS NULL AND pool = p.pool AND seq <= p.last ORDER BY seq LIMIT $3) AS seqs
			FROM (SELECT pool, max(seq) AS last FROM asked WHERE order_id IS NULL GROUP BY pool) AS p
		)
		SELECT `+waiterColumns+`, CASE WHEN order_id IS NULL THEN width_bucket(seq, seqs) ELSE 0 END, n
		FROM asked w LEFT JOIN lines USING (pool)`, ref, buyerIDs, sale.MaxWaitlistPosition)
	return waiters, err
}

// Waiters lists a sale's entries in the order they joined.
func (s *Store) Waiters(ctx context.Context, ref sale.Ref, after int64, limit int) ([]*sale.Waiter, error) {
	return collect(ctx, s.pool, scanWaiter, `SELECT `+waiterColumns+` FROM waitlist w WHERE sale = $1 AND seq > $2 ORDER BY seq LIMIT $3`, ref, after, limit)
}

// Joiner asks for a place on a wait-list.
type Joiner struct {
	sale.Waiter
	Admitted bool
}

// JoinWaitlist enters buyers in one transaction, and returns each one's refusal
// or nil. A buyer who waits for the same SKU already keeps their place, and one
// with an open offer keeps that.
func (s *Store) JoinWaitlist(ctx context.Context, at Address, joiners []*Joiner) (refusals []error, err error) {
	err = s.withSale(ctx, at, func(l *locked, catalog *sale.Catalog) error {
		if catalog.Waitlist == nil {
			return errNoWaitlist
		}
		var question sale.Question
		for _, j := range joiners {
			question.AskWaiter(catalog, &j.Waiter)
		}
		facts, err := l.facts(ctx, &question)
		if err != nil {
			return err
		}
		// While the waiting room can still expect units, the wait-list is no way
		// around it.
		var soldOut, due bool
		if catalog.WaitingRoom != nil {
			room, err := readRoom(ctx, l, at.Ref)
			if err != nil {
				return err
			}
			soldOut = room.Supply.Availability() == sale.AllSold
		}
		refusals = make([]error, len(joiners))
		var pipeline pgx.Batch
		for i, j := range joiners {
			inStock, refusal := facts.MayWait(catalog, &j.Waiter, j.Admitted || soldOut, l.journal.Now)
			if refusals[i], due = refusal, due || inStock; refusal != nil {
				continue
			}
			pipeline.Queue(`
				INSERT INTO waitlist AS w (sale, buyer_id, sku, pool, quantity, code, joined_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
				ON CONFLICT (sale, buyer_id) DO UPDATE SET
					seq       = CASE WHEN w.order_id IS NULL AND w.sku = $3 THEN w.seq ELSE excluded.seq END,
					joined_at = CASE WHEN w.order_id IS NULL AND w.sku = $3 THEN w.joined_at ELSE $7 END,
					sku = $3, pool = $4, quantity = $5, code = $6, order_id = NULL
				WHERE NOT EXISTS (SELECT FROM orders WHERE id = w.order_id AND status = 'held')`,
				at.Ref, j.BuyerID, j.SKU, catalog.Listing(j.SKU).Pool, j.Quantity, j.Code, l.journal.Now)
		}
		if err := l.SendBatch(ctx, &pipeline).Close(); err != nil || !due {
			return err
		}
		return l.offer(ctx, catalog)
	})
	return refusals, err
}

// LeaveWaitlist removes a buyer's entry, and returns 1 if there was one. An
// offer that has been made stays an ordinary held order.
func (s *Store) LeaveWaitlist(ctx context.Context, at Address, buyerID string) (left int64, err error) {
	// Strangers are turned away before they can cost the sale its lock.
	var listed bool
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM waitlist WHERE sale = $1 AND buyer_id = $2)`, at.Ref, buyerID).Scan(&listed)
	if !listed {
		return 0, err
	}
	err = s.withSale(ctx, at, func(l *locked, _ *sale.Catalog) error {
		tag, err := l.Exec(ctx, `DELETE FROM waitlist WHERE sale = $1 AND buyer_id = $2`, at.Ref, buyerID)
		left = tag.RowsAffected()
		return err
	})
	return left, err
}
