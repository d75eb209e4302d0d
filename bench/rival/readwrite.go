package rival

import (
	"context"
	_ "embed"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Five strategies read the stock, decide in Go and then write. They differ in
// what guards the gap. Each half is pipelined into one round trip.

const (
	findOrder   = `SELECT id, items, created_at FROM orders WHERE sale = $1 AND buyer_id = $2 AND key = $3`
	findStock   = `SELECT stamp FROM stock WHERE sale = $1 AND sku = $2 AND available >= $3`
	insertOrder = `INSERT INTO orders VALUES ($1, $2, $3, $4, $5, $6)`
	takeStock   = `UPDATE stock SET available = available - $3 WHERE sale = $1 AND sku = $2`
)

//go:embed sql/stamped.sql
var stampedSQL string

// A session is a pool or one of its connections.
type session interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
	QueryRow(context.Context, string, ...any) pgx.Row
}

// A reading is the earlier order with the same key, or else the stamps of the
// stock rows, which all had enough.
type reading struct {
	earlier *order
	stamps  []int64
}

// read sends b followed by the look-ups for o. stockSQL is findStock or a
// variant of it.
func read(ctx context.Context, db session, b *pgx.Batch, stockSQL string, o *order) (r reading, err error) {
	for _, it := range o.Items {
		b.Queue(stockSQL, o.Sale, it.SKU, it.Quantity).QueryRow(func(row pgx.Row) error {
			var stamp int64
			if err := row.Scan(&stamp); !errors.Is(err, pgx.ErrNoRows) {
				r.stamps = append(r.stamps, stamp)
				return err
			}
			return nil
		})
	}
	// This comes last so that it sees an order that took the last unit meanwhile.
	b.Queue(findOrder, o.Sale, o.Buyer, o.Key).QueryRow(func(row pgx.Row) (err error) {
		r.earlier, err = scanOrder(row, o)
		return err
	})
	if err := db.SendBatch(ctx, b).Close(); err != nil {
		return reading{}, err
	}
	if r.earlier == nil && len(r.stamps) < len(o.Items) {
		return r, errSoldOut
	}
	return r, nil
}

// writes stores o and takes its stock, checking nothing.
func writes(o *order) *pgx.Batch {
	b := new(pgx.Batch)
	b.Queue(insertOrder, o.columns()...)
	for _, it := range o.Items {
		b.Queue(takeStock, o.Sale, it.SKU, it.Quantity)
	}
	return b
}

// sellLocked finishes the transaction that begin opens. Between them, begin
// and stockSQL must lock every SKU of o.
func (s *stores) sellLocked(ctx context.Context, begin *pgx.Batch, stockSQL string, o *order) (*order, error) {
	conn, err := s.db.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()

	r, err := read(ctx, conn, begin, stockSQL, o)
	if err == nil && r.earlier == nil {
		commit := writes(o)
		commit.Queue("COMMIT")
		if err = conn.SendBatch(ctx, commit).Close(); err == nil {
			return o, nil
		}
	}
	_, _ = conn.Exec(ctx, "ROLLBACK") // if it fails, the pool discards the connection
	return r.earlier, err
}

// writeStamped stores o and moves its stock rows to the given stamps. It
// returns errBusy and changes nothing if a row is already that far.
func writeStamped(ctx context.Context, db session, o *order, stamps []int64) error {
	skus, quantities := o.lines()
	err := db.QueryRow(ctx, stampedSQL, o.columns(skus, quantities, stamps)...).Scan(nil)
	if errors.Is(err, pgx.ErrNoRows) {
		return errBusy
	}
	return err
}
