package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

// Partition is a partition's row.
type Partition struct {
	ID int
	// Owner is empty unless a reserver with a running lease has the partition.
	Owner     string
	Epoch     int64
	Cursor    sale.Cursor
	LedgerSeq int64
}

const selectPartitions = `
	SELECT p.id, coalesce(r.id, ''), epoch, cursor, cursor_time, ledger_seq
	FROM partitions p LEFT JOIN reservers r ON r.id = p.owner AND r.lease_until > now()`

func scanPartition(row pgx.CollectableRow) (p Partition, err error) {
	err = row.Scan(&p.ID, &p.Owner, &p.Epoch, &p.Cursor.Seq, &p.Cursor.UnixNano, &p.LedgerSeq)
	return p, err
}

// Partitions lists them all, in order.
func (s *Store) Partitions(ctx context.Context) ([]Partition, error) {
	return collect(ctx, s.pool, scanPartition, selectPartitions+` ORDER BY p.id`)
}

// Partition reads one.
func (s *Store) Partition(ctx context.Context, id int) (Partition, error) {
	rows, _ := s.pool.Query(ctx, selectPartitions+` WHERE p.id = $1`, id)
	return pgx.CollectOneRow(rows, scanPartition)
}

// RenewLease keeps a reserver alive for the given time, by PostgreSQL's clock.
// It returns the live reservers, sorted, and the partitions.
func (s *Store) RenewLease(ctx context.Context, reserver string, lease time.Duration) (live []string, partitions []Partition, err error) {
	var pipeline pgx.Batch
	pipeline.Queue(`
		WITH buried AS (
			DELETE FROM reservers WHERE id IN (
				SELECT id FROM reservers WHERE lease_until < now() - interval '1 hour' AND id <> $1 FOR UPDATE SKIP LOCKED))
		INSERT INTO reservers VALUES ($1, now() + $2) ON CONFLICT (id) DO UPDATE SET lease_until = excluded.lease_until`,
		reserver, lease)
	pipeline.Queue(`SELECT array_agg(id ORDER BY id) FROM reservers WHERE lease_until > now()`).
		QueryRow(func(row pgx.Row) error { return row.Scan(&live) })
	pipeline.Queue(selectPartitions + ` ORDER BY p.id`).Query(func(rows pgx.Rows) (err error) {
		partitions, err = pgx.CollectRows(rows, scanPartition)
		return err
	})
	err = s.pool.SendBatch(ctx, &pipeline).Close()
	return live, partitions, err
}

// EndLease frees all of a reserver's partitions at once.
func (s *Store) EndLease(ctx context.Context, reserver string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM reservers WHERE id = $1`, reserver)
	return err
}

// TakePartition makes the reserver the owner under the next epoch, which fences
// off the last one. It fails if someone else has moved first.
func (s *Store) TakePartition(ctx context.Context, p Partition, reserver string) (taken bool, err error) {
	return s.setOwner(ctx, `UPDATE partitions SET owner = $3, epoch = epoch + 1 WHERE id = $1 AND epoch = $2`, p.ID, p.Epoch, reserver)
}

// ReleasePartition gives a partition up, unless it has been taken already.
func (s *Store) ReleasePartition(ctx context.Context, id int, epoch int64) error {
	_, err := s.setOwner(ctx, `UPDATE partitions SET owner = NULL WHERE id = $1 AND epoch = $2`, id, epoch)
	return err
}

func (s *Store) setOwner(ctx context.Context, sql string, args ...any) (done bool, err error) {
	err = s.write(ctx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, sql, args...)
		done = tag.RowsAffected() == 1
		return err
	})
	return done, err
}
