package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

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
