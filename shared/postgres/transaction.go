package postgres

import (
	"context"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/onsale/onsale/shared/sale"
)

var (
	lockWait = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "onsale_lock_wait_seconds", Help: "Time spent waiting for a partition's row lock.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 3, 9),
	})
	lockTimeouts = promauto.NewCounter(prometheus.CounterOpts{
		Name: "onsale_lock_timeouts_total", Help: "Transactions that gave up waiting for a lock.",
	})
	retries = promauto.NewCounter(prometheus.CounterOpts{
		Name: "onsale_transaction_retries_total", Help: "Transactions run again after a deadlock or a serialization failure.",
	})
	versionConflicts = promauto.NewCounter(prometheus.CounterOpts{
		Name: "onsale_version_conflicts_total", Help: "Edits of a sale refused for a stale ETag.",
	})
)

const maxTries = 4

// retry runs a transaction again if PostgreSQL rolled it back through no
// fault of its own. Any other error may hide a commit, and is passed on.
func (s *Store) retry(ctx context.Context, transaction func() error) error {
	wait := backoff.NewExponentialBackOff()
	wait.InitialInterval = 10 * time.Millisecond
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := transaction()
		switch sqlState(err) {
		case "40001", "40P01":
			return struct{}{}, err
		case "55P03":
			lockTimeouts.Inc()
			s.evictFrozen(ctx)
		}
		return struct{}{}, backoff.Permanent(err)
	}, backoff.WithBackOff(wait), backoff.WithMaxTries(maxTries), backoff.WithNotify(func(error, time.Duration) { retries.Inc() }))
	return err
}

// evictFrozen ends sessions of onsale that hold locks while their process has
// stopped in mid-statement, where no time-out of PostgreSQL applies.
func (s *Store) evictFrozen(ctx context.Context) {
	evicted, err := s.pool.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND application_name = 'onsale'
		  AND backend_xid IS NOT NULL AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
		  AND query_start < now() - interval '2 seconds'`)
	if err != nil || evicted.RowsAffected() > 0 {
		slog.Warn("ending frozen database sessions", "sessions", evicted.RowsAffected(), "error", err)
	}
}

// write runs work in a transaction with bounded waits and a durable commit.
func (s *Store) write(ctx context.Context, work func(pgx.Tx) error) error {
	return s.retry(ctx, func() error {
		return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED; SELECT harden()`}, work)
	})
}

// read runs work on one snapshot.
func (s *Store) read(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, work)
}

// locked is a transaction that holds a partition.
type locked struct {
	pgx.Tx
	store     *Store
	partition int
	journal   *sale.Journal
	catalogs  map[sale.Ref]*sale.Catalog
}

func (s *Store) lock(ctx context.Context, tx pgx.Tx, partition int) (*locked, error) {
	var now time.Time
	var waited float64
	if err := tx.QueryRow(ctx, `SELECT now, waited FROM lock_partition($1)`, partition).Scan(&now, &waited); err != nil {
		return nil, err
	}
	lockWait.Observe(waited)
	return &locked{tx, s, partition, sale.NewJournal(now), map[sale.Ref]*sale.Catalog{}}, nil
}

// withSale runs work on the sale's current catalog, holding its partition.
func (s *Store) withSale(ctx context.Context, at Address, work func(*locked, *sale.Catalog) error) error {
	return s.write(ctx, func(tx pgx.Tx) error {
		l, err := s.lock(ctx, tx, at.Partition)
		if err != nil {
			return err
		}
		catalog, err := l.catalog(ctx, at.Ref)
		if err != nil {
			return err
		}
		return work(l, catalog)
	})
}

func (l *locked) catalog(ctx context.Context, ref sale.Ref) (catalog *sale.Catalog, err error) {
	if l.catalogs[ref] == nil {
		l.catalogs[ref], err = l.store.catalog(ctx, l, ref)
	}
	return l.catalogs[ref], err
}

// flush writes what the journal holds, and returns it.
func (l *locked) flush(ctx context.Context) (sale.Changes, error) {
	changes := l.journal.Drain()
	var pipeline pgx.Batch
	queueChanges(&pipeline, l.partition, nil, &changes)
	if pipeline.Len() == 0 {
		return changes, nil
	}
	return changes, l.SendBatch(ctx, &pipeline).Close()
}
