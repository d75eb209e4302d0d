package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

var (
	errNoWaitlist = sale.Problemf(sale.NotFound, "the sale has no wait-list")
	errNoWaiter   = sale.Problemf(sale.NotFound, "the buyer is not on the wait-list")
)

const waiterColumns = `w.seq, w.buyer_id, w.sku, w.quantity, w.code, w.joined_at, w.order_id,
	coalesce((SELECT status::text FROM orders WHERE id = w.order_id), '')`

func scanWaiter(row pgx.CollectableRow) (*sale.Waiter, error) {
	w := new(sale.Waiter)
	var order pgtype.UUID
	var status sale.Status
	err := row.Scan(&w.Seq, &w.BuyerID, &w.SKU, &w.Quantity, &w.Code, &w.JoinedAt, &order, &status)
	w.OrderID, w.State = order.Bytes, sale.WaiterStateOf(status)
	return w, err
}

func findWaiter(ctx context.Context, db querier, ref sale.Ref, buyerID string) (*sale.Waiter, error) {
	rows, _ := db.Query(ctx, `SELECT `+waiterColumns+` FROM waitlist w WHERE sale = $1 AND buyer_id = $2`, ref, buyerID)
	w, err := pgx.CollectOneRow(rows, scanWaiter)
	return w, orElse(err, errNoWaiter)
}

// Waiter reads a buyer's entry, with its position.
func (s *Store) Waiter(ctx context.Context, ref sale.Ref, buyerID string) (*sale.Waiter, error) {
	w, err := findWaiter(ctx, s.pool, ref, buyerID)
	if err != nil || w.State != sale.WaiterWaiting {
		return w, err
	}
	err = s.pool.QueryRow(ctx, `
		SELECT count(*) FROM (
			SELECT FROM waitlist WHERE order_id IS NULL AND seq <= $3
			AND pool = (SELECT pool FROM waitlist WHERE sale = $1 AND buyer_id = $2) LIMIT $4) AS ahead`,
		ref, buyerID, w.Seq, sale.MaxWaitlistPosition).Scan(&w.Position)
	return w, err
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
	if _, err := findWaiter(ctx, s.pool, at.Ref, buyerID); errors.Is(err, errNoWaiter) {
		return 0, nil
	}
	err = s.withSale(ctx, at, func(l *locked, _ *sale.Catalog) error {
		tag, err := l.Exec(ctx, `DELETE FROM waitlist WHERE sale = $1 AND buyer_id = $2`, at.Ref, buyerID)
		left = tag.RowsAffected()
		return err
	})
	return left, err
}
