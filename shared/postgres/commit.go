package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

// SQLSTATEs that the functions raise.
const (
	alreadyCommitted = "OS000"
	guardFailed      = "OS001"
)

// Commit stores a batch in one round trip. A *sale.Rejection means that nothing
// was stored. Any other error leaves that open: send the same batch again.
func (s *Store) Commit(ctx context.Context, b *sale.Batch) error {
	err := s.retry(ctx, func() error { return s.sendPrepared(ctx, batchPipeline(b)) })
	refused, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return err
	case refused.Code == alreadyCommitted:
		return nil
	case refused.Code == guardFailed:
		return &sale.Rejection{Guard: sale.Guard(refused.Hint), Detail: refused.Message}
	case refused.Code == "23505":
		return &sale.Rejection{Guard: sale.GuardDuplicate, Detail: refused.ConstraintName}
	case isDataError(err):
		return s.isolate(ctx, b, refused)
	default:
		return err
	}
}

func batchPipeline(b *sale.Batch) *pgx.Batch {
	counts := slices.SortedFunc(slices.Values(b.Counts), func(x, y sale.PoolCount) int { return cmp.Compare(x.Pool, y.Pool) })
	pipeline := new(pgx.Batch)
	pipeline.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	pipeline.Queue(`SELECT begin_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		b.Partition, toUUID(b.ID), b.Epoch, b.From.Seq, b.From.UnixNano, b.To.Seq, b.To.UnixNano, b.Seen,
		column(b.Revisions, func(r sale.Revision) int32 { return int32(r.Sale) }),
		column(b.Revisions, func(r sale.Revision) int64 { return r.Revision }),
		column(counts, func(c sale.PoolCount) int64 { return int64(c.Pool) }),
		column(counts, func(c sale.PoolCount) int64 { return c.Available }),
		column(b.Decided, func(d sale.Decided) pgtype.UUID { return toUUID(d.Envelope) }),
		column(b.Decided, func(d sale.Decided) []byte { return d.Outcomes }),
	).QueryRow(func(row pgx.Row) error {
		var waited float64
		err := row.Scan(&waited)
		lockWait.Observe(waited)
		return err
	})
	queueChanges(pipeline, b.Partition, b, &b.Changes)
	pipeline.Queue(`COMMIT`)
	return pipeline
}

// isDataError reports whether the same values would fail again at any time.
func isDataError(err error) bool {
	state := sqlState(err)
	return strings.HasPrefix(state, "22") || state == "23514" || state == "23502" || state == "54000"
}

// isolate finds the orders that PostgreSQL will not take, by inserting each
// alone in a transaction that it rolls back.
func (s *Store) isolate(ctx context.Context, b *sale.Batch, cause *pgconn.PgError) error {
	// The message can quote a buyer's text, so it stays out of the logs.
	rejection := &sale.Rejection{Guard: sale.GuardData, Detail: "SQLSTATE " + cause.Code + " " + cause.ConstraintName}
	tx, err := s.pool.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if _, err := tx.Exec(ctx, `SELECT harden(); SAVEPOINT empty`); err != nil {
		return err
	}
	for _, order := range b.Changes.Placed {
		var pipeline pgx.Batch
		queuePlaced(&pipeline, b.Partition, pgtype.Int8{}, []*sale.Order{order})
		if err := tx.SendBatch(ctx, &pipeline).Close(); isDataError(err) {
			rejection.Orders = append(rejection.Orders, order.ID)
		}
		if _, err := tx.Exec(ctx, `ROLLBACK TO empty`); err != nil {
			return err
		}
	}
	return rejection
}
