// Package lab gives each contender of the benchmark a process of its own and
// empty stores on the same PostgreSQL and Redis.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/onsale/onsale/internal/local"
)

// A Lab is the servers that all runs share.
type Lab struct {
	// Profiles, if set, is a folder that receives a CPU profile of onsale per scenario.
	Profiles string

	dir             string
	postgres, redis *local.Server
	cache           *redis.Client
	onsale          string // the binary, once it is built
}

// Open starts the servers in a new folder under parent, which should be on a
// real disk: in memory, a commit costs nothing.
func Open(ctx context.Context, parent string) (_ *Lab, err error) {
	if parent, err = filepath.Abs(parent); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	l := new(Lab)
	if l.dir, err = os.MkdirTemp(parent, "bench-"); err != nil {
		return nil, err
	}
	if err := l.startServers(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Lab) startServers(ctx context.Context) (err error) {
	if l.postgres, err = local.StartPostgres(ctx, filepath.Join(l.dir, "postgres")); err != nil {
		return err
	}
	if l.redis, err = local.StartRedis(ctx, filepath.Join(l.dir, "redis")); err != nil {
		return err
	}
	options, err := redis.ParseURL(l.redis.URL)
	if err != nil {
		return err
	}
	l.cache = redis.NewClient(options)
	return nil
}

// Close ends the servers and deletes their data.
func (l *Lab) Close() error {
	if l.cache != nil {
		l.cache.Close()
	}
	for _, server := range []*local.Server{l.postgres, l.redis} {
		if server != nil {
			server.Kill()
		}
	}
	return os.RemoveAll(l.dir)
}

// With starts c on empty stores, calls use, and ends c again.
func (l *Lab) With(ctx context.Context, c Contender, use func(*Shop) error) error {
	postgresURL, err := l.emptyStores(ctx)
	if err != nil {
		return err
	}
	s, err := newShop(ctx, l, c, postgresURL)
	if err != nil {
		return err
	}
	defer s.close()
	if err = s.start(ctx); err == nil {
		err = use(s)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s: %w%s", c.Name, err, s.logTail())
	}
	return err
}

// emptyStores also checkpoints, so that no run pays for the writes of the last.
func (l *Lab) emptyStores(ctx context.Context) (postgresURL string, err error) {
	db, err := pgx.Connect(ctx, l.postgres.URL)
	if err != nil {
		return "", err
	}
	defer db.Close(ctx)
	for _, sql := range []string{"DROP DATABASE IF EXISTS run WITH (FORCE)", "CREATE DATABASE run", "CHECKPOINT"} {
		if _, err := db.Exec(ctx, sql); err != nil {
			return "", err
		}
	}

	return strings.Replace(l.postgres.URL, "/onsale?", "/run?", 1), l.cache.FlushAll(ctx).Err()
}

// Versions names the servers, for the head of a report.
func (l *Lab) Versions(ctx context.Context) (string, error) {
	db, err := pgx.Connect(ctx, l.postgres.URL)
	if err != nil {
		return "", err
	}
	defer db.Close(ctx)
	postgres, _, _ := strings.Cut(db.PgConn().ParameterStatus("server_version"), " ")

	info := l.cache.InfoMap(ctx, "server")
	return fmt.Sprintf("PostgreSQL %s, Redis %s", postgres, info.Item("Server", "redis_version")), info.Err()
}
