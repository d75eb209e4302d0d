package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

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
