// Package local runs a private PostgreSQL, Redis and NATS on this machine, for
// `onsale dev`, the tests and the benchmark.
//
// Each server keeps its data in a folder and listens on loopback behind a
// random password. None outlives the process that started it.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// ErrInUse means that servers are already running in a folder.
var ErrInUse = errors.New("in use by another onsale")

// Servers are the three stores that onsale needs.
type Servers struct {
	Postgres, Redis, NATS *Server

	lock *flock.Flock
}

// Start runs all three servers in sub-folders of dir and returns once they
// answer. ctx bounds only the start.
func Start(ctx context.Context, dir string) (*Servers, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Servers{lock: flock.New(filepath.Join(dir, "lock"))}
	switch locked, err := s.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	case !locked:
		return nil, fmt.Errorf("%s is %w: stop that one, or choose another folder", dir, ErrInUse)
	}

	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		s.Postgres, err = StartPostgres(ctx, filepath.Join(dir, "postgres"))
		return err
	})
	g.Go(func() (err error) {
		s.Redis, err = StartRedis(ctx, filepath.Join(dir, "redis"))
		return err
	})
	g.Go(func() (err error) {
		s.NATS, err = StartNATS(ctx, filepath.Join(dir, "nats"))
		return err
	})
	if err := g.Wait(); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Stop shuts the servers down cleanly and frees their folder.
func (s *Servers) Stop() error {
	var g errgroup.Group
	for _, server := range []*Server{s.NATS, s.Redis, s.Postgres} {
		if server != nil {
			g.Go(server.Stop)
		}
	}
	return errors.Join(g.Wait(), s.lock.Unlock())
}
