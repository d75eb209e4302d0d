package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/onsale/onsale/shared/sale"
)

const orderColumns = `id, sale_id, buyer_id, status, version, items, currency, created_at, expires_at,
	payment_reference, phase, metadata, idempotency_key, code, history`

// orderScanner lets orders share their lines and history: whatever changes either
// copies it first.
func orderScanner() pgx.RowToFunc[*sale.Order] {
	var lines repeatedJSON[[]sale.Line]
	var history repeatedJSON[[]sale.Change]
	return func(row pgx.CollectableRow) (*sale.Order, error) {
		o := new(sale.Order)
		var metadata []byte
		err := row.Scan((*zeronull.UUID)(&o.ID), &o.Sale, &o.BuyerID, (*string)(&o.Status), &o.Version, &lines, &o.Currency,
			&o.CreatedAt, (*zeronull.Timestamptz)(&o.ExpiresAt), (*zeronull.Text)(&o.PaymentReference), (*zeronull.Text)(&o.Phase),
			&metadata, &o.Key, (*zeronull.Text)(&o.Code), &history)
		o.Items, o.Changes, o.Metadata, o.Total = lines.value, history.value, sale.Metadata(metadata), sale.Total(lines.value)
		return o, err
	}
}

func ordersByID(ctx context.Context, db querier, ids []sale.OrderID) (map[sale.OrderID]*sale.Order, error) {
	orders, err := collect(ctx, db, orderScanner(), `SELECT `+orderColumns+` FROM orders WHERE id = ANY ($1)`, column(ids, toUUID))
	byID := make(map[sale.OrderID]*sale.Order, len(orders))
	for _, order := range orders {
		byID[order.ID] = order
	}
	return byID, err
}

// Order reads one order.
func (s *Store) Order(ctx context.Context, id sale.OrderID) (*sale.Order, error) {
	orders, err := ordersByID(ctx, s.pool, []sale.OrderID{id})
	if err == nil && orders[id] == nil {
		err = sale.ErrNoOrder
	}
	return orders[id], err
}

// Orders lists a sale's orders, oldest first.
func (s *Store) Orders(ctx context.Context, ref sale.Ref, q sale.Query) ([]*sale.Order, error) {
	from, to := ref.Orders()
	if !q.CreatedBefore.IsZero() {
		to = sale.FirstOrderID(ref, q.CreatedBefore)
	}
	from = slices.MaxFunc([]sale.OrderID{from, q.After, sale.FirstOrderID(ref, q.CreatedAfter)}, sale.OrderID.Compare)

	// Statistics lag a sale by a minute, so the planner is left no choice of
	// index: a buyer's or a payment's few orders, or else the ids in order.
	source := `(SELECT * FROM orders WHERE id > $2 AND id < $3 ORDER BY id OFFSET 0)`
	switch {
	case q.BuyerID != "":
		source = `(SELECT * FROM orders WHERE sale = $1 AND buyer_id = $4 OFFSET 0)`
	case q.PaymentReference != "":
		source = `(SELECT * FROM orders WHERE payment_reference = $5 OFFSET 0)`
	}
	var orders []*sale.Order
	var pipeline pgx.Batch
	pipeline.Queue(`SELECT set_config('enable_sort', 'off', true), set_config('jit', 'off', true)`)
	pipeline.Queue(`
		SELECT `+orderColumns+` FROM `+source+` AS o
		WHERE sale = $1 AND id > $2 AND id < $3 AND $4 IN ('', buyer_id) AND $5 IN ('', payment_reference)
		  AND ($6 = '' OR status::text = $6)
		  AND ($7 = '' OR strpos(items::text, $9) > 0 -- which spares nearly all the parsing
		       AND EXISTS (SELECT FROM json_array_elements(items) AS line WHERE line->>'sku' = $7))
		ORDER BY o.id LIMIT $8`,
		ref, toUUID(from), toUUID(to), q.BuyerID, q.PaymentReference, q.Status, q.SKU, q.Limit, toJSON(&q.SKU),
	).Query(func(rows pgx.Rows) (err error) {
		orders, err = pgx.CollectRows(rows, orderScanner())
		return err
	})
	err := s.pool.SendBatch(ctx, &pipeline).Close()
	return orders, err
}
