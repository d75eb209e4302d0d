// Package writer commits the reservers' batches, and does the chores that only
// need PostgreSQL: ending holds, admitting from waiting rooms, delivering
// webhooks. Writers keep no state, and any number can run.
package writer

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

// Config is what a writer runs on.
type Config struct {
	Postgres *postgres.Store
	Queue    *queue.Queue
}

const (
	tick          = 200 * time.Millisecond
	commitTimeout = 5 * time.Second
	pollTimeout   = 5 * time.Second
	choreTimeout  = 30 * time.Second
)

var commits = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "onsale_commits_total", Help: "Batches that this writer was sent: committed, unknown, or the guard that failed.",
}, []string{"result"})

// Run works until ctx ends, then finishes the commits that other processes sent.
func Run(ctx context.Context, config Config) error {
	// Each kind of work has its own connections, so that none starves another.
	batches, chores, hooks := config.Postgres.Fork(6), config.Postgres.Fork(4), config.Postgres.Fork(2)
	defer batches.Close()
	defer chores.Close()
	defer hooks.Close()

	group, ctx := errgroup.WithContext(ctx)
	background := func(run func(context.Context)) {
		group.Go(func() error {
			run(ctx)
			return nil
		})
	}
	background(expirer{chores}.run)
	background(newDispatcher(hooks).run)
	background(func(ctx context.Context) {
		periodic.Run(ctx, "admit buyers", tick, periodic.Bounded(choreTimeout, admitter(chores)))
	})
	background(func(ctx context.Context) {
		periodic.Run(ctx, "trim old rows", time.Minute, periodic.Bounded(choreTimeout, trimmer(chores)))
	})
	group.Go(func() error {
		// A resend joins the try under way, so a stalled partition ties up one connection.
		var tries singleflight.Group
		return config.Queue.ServeCommits(ctx, func(ctx context.Context, batch *sale.Batch) error {
			_, err, _ := tries.Do(string(batch.ID[:]), func() (any, error) { return nil, commit(ctx, batches, batch) })
			return err
		})
	})
	return group.Wait()
}

func commit(ctx context.Context, store *postgres.Store, batch *sale.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	err := store.Commit(ctx, batch)
	result := "committed"
	if rejection, ok := errors.AsType[*sale.Rejection](err); ok {
		result = string(rejection.Guard)
	} else if err != nil {
		result = "unknown"
	}
	commits.WithLabelValues(result).Inc()
	return err
}

func admitter(store *postgres.Store) func(context.Context) error {
	return func(ctx context.Context) error {
		rooms, err := store.BusyRooms(ctx)
		for _, room := range rooms {
			err = errors.Join(err, store.Admit(ctx, room))
		}
		return err
	}
}

func trimmer(store *postgres.Store) func(context.Context) error {
	return func(ctx context.Context) error {
		for {
			if more, err := store.Trim(ctx); !more {
				return err
			}
		}
	}
}
