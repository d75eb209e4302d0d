package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Advisory locks. The first key spells "sale".
const (
	lockSpace = 0x73616c65

	migrationLock = iota
	creationLock
	repairLock
	webhookLock
)

func advisoryLock(ctx context.Context, tx pgx.Tx, lock int) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, lockSpace, lock)
	return err
}

// exclusively runs work, which uses other connections, under an advisory
// lock. A transaction holds it, since a pooler would lose a session's.
//
// Those who wait poll. Blocked, they could fill a pooler and leave the holder
// no connection to work with.
func (s *Store) exclusively(ctx context.Context, lock int, work func() error) error {
	for {
		var held bool
		err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
			err := tx.QueryRow(ctx, `
				SELECT pg_try_advisory_xact_lock($1, $2) FROM set_config('idle_in_transaction_session_timeout', '1h', true)`,
				lockSpace, lock).Scan(&held)
			if !held {
				return err
			}
			return work()
		})
		if held || err != nil {
			return err
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Migrate brings the schema up to date, and the number of partitions up to at
// least the given one. It needs two connections.
func (s *Store) Migrate(ctx context.Context, partitions int) error {
	var encoding string
	if err := s.pool.QueryRow(ctx, `SHOW server_encoding`).Scan(&encoding); err != nil {
		return err
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold every buyer's id; create it with ENCODING UTF8", encoding)
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(s.pool)
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("onsale_migrations"))
	if err != nil {
		return err
	}
	return s.exclusively(ctx, migrationLock, func() error {
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
		_, err := s.pool.Exec(ctx, `INSERT INTO partitions (id) SELECT generate_series((SELECT count(*) FROM partitions), $1::int - 1)`, partitions)
		return err
	})
}
