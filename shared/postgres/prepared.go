package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const ownSessionKey = "own session"

// noteSession finds out whether the connection has a server process to itself.
// A pooler greets its clients with process ids of its own making.
func noteSession(ctx context.Context, conn *pgx.Conn) error {
	var pid uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`).Scan(&pid)
	conn.PgConn().CustomData()[ownSessionKey] = pid == conn.PgConn().PID()
	return err
}

// sendPrepared runs a pipeline that is on the path of every order. Unless a
// pooler would lose them, its statements stay prepared, and so do their plans:
// each must be a call of a function that rules out the bad ones.
func (s *Store) sendPrepared(ctx context.Context, pipeline *pgx.Batch) error {
	return s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		if conn.Conn().PgConn().CustomData()[ownSessionKey] == true {
			for _, query := range pipeline.QueuedQueries {
				if _, err := conn.Conn().Prepare(ctx, query.SQL, query.SQL); err != nil {
					return err
				}
			}
		}
		return conn.SendBatch(ctx, pipeline).Close()
	})
}
