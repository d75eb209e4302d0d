package local

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Supervise restarts PostgreSQL or Redis whenever it dies, until ctx ends or one
// cannot be brought back at its URL. Call Stop only after it has returned.
func (s *Servers) Supervise(ctx context.Context) error {
	g, ctx := errgroup.WithContext(ctx)
	watch := func(name string, server **Server, start func(context.Context, string) (*Server, error)) {
		g.Go(func() error {
			for url := (*server).URL; (*server).URL == url; {
				select {
				case <-ctx.Done():
					return nil
				case <-(*server).Done():
				}
				slog.Warn("restarting a server that died", "server", name)
				next, err := start(ctx, filepath.Join(filepath.Dir(s.lock.Path()), name))
				if err != nil {
					return fmt.Errorf("restart %s: %w", name, err)
				}
				*server = next
			}
			return fmt.Errorf("%s lost its port; start onsale dev again", name)
		})
	}
	watch("postgres", &s.Postgres, StartPostgres)
	watch("redis", &s.Redis, StartRedis)
	return g.Wait()
}
