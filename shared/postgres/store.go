// Package postgres is the source of truth. Every statement that onsale runs
// is here or in migrations/.
//
// Whatever changes a sale, its stock or its orders first locks the sale's
// partition row. That one lock orders the ledger and everything that the ledger
// records; batching keeps it from being the limit.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/maypok86/otter/v2"

	"github.com/onsale/onsale/shared/sale"
)

// Store is a pool of connections to the database.
type Store struct {
	pool     *pgxpool.Pool
	catalogs *otter.Cache[sale.Ref, *sale.Catalog]
}

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// cachedSKUs bounds the catalogs that a process keeps in memory.
const cachedSKUs = 2 * sale.MaxSKUs

// Open returns a store of up to conns connections, made as they are needed.
func Open(url string, conns int32) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL URL: %w", err)
	}
	// Unnamed statements work behind any transaction pooler.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.ConnConfig.RuntimeParams["application_name"] = "onsale"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 3 * time.Second
	}
	config.PingTimeout = time.Second
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		ctx, cancel := context.WithTimeout(ctx, config.ConnConfig.ConnectTimeout)
		defer cancel()
		return noteSession(ctx, conn)
	}
	return open(config, conns, otter.Must(&otter.Options[sale.Ref, *sale.Catalog]{
		MaximumWeight: cachedSKUs,
		Weigher:       func(_ sale.Ref, c *sale.Catalog) uint32 { return uint32(len(c.Listings)) + 10 },
	})), nil
}

func open(config *pgxpool.Config, conns int32, catalogs *otter.Cache[sale.Ref, *sale.Catalog]) *Store {
	config.MaxConns, config.MinConns, config.MinIdleConns = conns, 0, 0
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		panic(err) // It connects to nothing yet, and fails only if conns < 1.
	}
	return &Store{pool: pool, catalogs: catalogs}
}

// Fork returns a store with connections of its own, for work that must not
// wait behind this one's.
func (s *Store) Fork(conns int32) *Store { return open(s.pool.Config(), conns, s.catalogs) }

// Close waits for running statements and closes the connections.
func (s *Store) Close() { s.pool.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// Installation identifies one database and all that belongs to it.
type Installation struct {
	ID     string
	Secret []byte
}

// Installation reads the identity that the first migration made up.
func (s *Store) Installation(ctx context.Context) (in Installation, err error) {
	err = s.pool.QueryRow(ctx, `SELECT id, secret FROM installation`).Scan(&in.ID, &in.Secret)
	if sqlState(err) == "42P01" {
		err = errors.New("this database has no onsale schema; `onsale serve` creates it")
	}
	return in, err
}

// Hazards names the server's settings that would break a promise.
func (s *Store) Hazards(ctx context.Context) ([]string, error) {
	return collect(ctx, s.pool, pgx.RowTo[string], `
		SELECT format('PostgreSQL has %s = %s: %s', name, value, effect)
		FROM (VALUES
			('fsync', 'off', 'a power failure can lose orders that buyers were told of'),
			('full_page_writes', 'off', 'a power failure can corrupt orders, unless the file system never tears a page'),
			('synchronous_commit', 'off', 'a crash could lose orders, so onsale turns it on for its own transactions'),
			('autovacuum', 'off', 'selling will get slower with every order')
		) AS hazard (name, value, effect)
		WHERE current_setting(name) = value
		UNION ALL
		SELECT 'PostgreSQL has only asynchronous standbys: a failover can lose orders that buyers were told of'
		WHERE current_setting('synchronous_standby_names') = '' AND EXISTS (SELECT FROM pg_stat_replication)
		UNION ALL
		SELECT 'PostgreSQL has synchronous_commit = local: a failover can lose orders that buyers were told of'
		WHERE current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') = 'local'`)
}

func collect[T any](ctx context.Context, db querier, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, sql, args...) // The rows carry the error.
	return pgx.CollectRows(rows, scan)
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// IsBug reports whether the database understood a statement and refused it,
// as opposed to being busy or out of reach. Trying again will not help.
func IsBug(err error) bool {
	state := sqlState(err)
	return strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23") || strings.HasPrefix(state, "42")
}

// IsRefusal reports whether the server turned down the login or the database.
func IsRefusal(err error) bool {
	state := sqlState(err)
	return strings.HasPrefix(state, "28") || state == "3D000"
}

// orElse turns a missing row into the given problem.
func orElse(err, missing error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return missing
	}
	return err
}
