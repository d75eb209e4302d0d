// Package reserver decides who gets which unit. Each partition has one owner,
// which reads its stream in order, takes stock in Redis, has a writer commit
// the result, and only then answers.
package reserver

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/stock"
)

// Config is what a reserver runs on.
type Config struct {
	Postgres *postgres.Store
	Queue    *queue.Queue
	Stock    *stock.Store
}

// The lease only says when to take over. What keeps two owners from both
// committing is the epoch.
const (
	lease    = 2500 * time.Millisecond
	renewals = 200 * time.Millisecond
	// cutOffAfter is how long a reserver keeps its partitions without NATS or Redis.
	cutOffAfter = 3 * time.Second
)

type reserver struct {
	Config
	name   string
	leases *postgres.Store
	score  queue.Scoreboard
	// reached is when NATS and Redis last both answered.
	reached atomic.Pointer[time.Time]

	owned   map[int]*tenure
	running sync.WaitGroup
}

// tenure is one spell of owning a partition.
type tenure struct {
	epoch int64
	stop  context.CancelFunc
	done  chan struct{}
}

// Run owns this process's share of the partitions until ctx ends, then finishes
// the batches under way and hands the partitions back.
func Run(ctx context.Context, config Config) error {
	host, _ := os.Hostname() // The name is unique without it.
	r := &reserver{Config: config, name: host + "-" + sale.NewID().String()[28:], owned: map[int]*tenure{}}
	r.Postgres, r.leases = config.Postgres.Fork(6), config.Postgres.Fork(1)
	defer r.Postgres.Close()
	defer r.leases.Close()

	r.reached.Store(new(time.Now()))
	r.running.Go(func() { periodic.Run(ctx, "reach NATS and Redis", renewals, periodic.Bounded(lease, r.probe)) })
	r.running.Go(func() { r.score.Broadcast(ctx, r.Queue) })
	periodic.Run(ctx, "renew the lease", renewals, r.rebalance)
	r.running.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := r.leases.EndLease(ctx, r.name); err != nil {
		slog.Warn("the lease will have to run out", "error", err)
	}
	return nil
}

func (r *reserver) probe(ctx context.Context) error {
	err := errors.Join(r.Queue.Ping(ctx), r.Stock.Ping(ctx))
	if err == nil {
		r.reached.Store(new(time.Now()))
	}
	return err
}

// rebalance deals the partitions out to the live reservers like cards. All of
// them come to the same deal, so they need no leader and no configuration.
func (r *reserver) rebalance(ctx context.Context) error {
	renewal, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	term := lease
	if time.Since(*r.reached.Load()) > cutOffAfter {
		term = 0 // It cannot sell, and another reserver may be able to.
	}
	live, partitions, err := r.leases.RenewLease(renewal, r.name, term)
	if err != nil {
		leaseFailures.Inc()
		return err
	}
	seat := slices.Index(live, r.name)
	for _, p := range partitions {
		ours := seat >= 0 && p.ID%len(live) == seat
		t := r.owned[p.ID]
		switch {
		case t != nil && t.over():
			delete(r.owned, p.ID)
		case t != nil && (!ours || p.Epoch > t.epoch):
			t.stop()
		case t == nil && (ours && p.Owner == "" || p.Owner == r.name):
			// A partition that is ours on paper only, because a reply was lost,
			// is taken again and then handed over in the usual way.
			r.owned[p.ID] = r.own(ctx, p)
		}
	}
	return nil
}

func (t *tenure) over() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (r *reserver) own(ctx context.Context, p postgres.Partition) *tenure {
	ctx, stop := context.WithCancel(ctx)
	t := &tenure{epoch: p.Epoch + 1, stop: stop, done: make(chan struct{})}
	r.running.Go(func() {
		defer close(t.done)
		defer stop()
		o := &owner{
			Config: r.Config, score: &r.score, partition: p.ID, epoch: t.epoch,
			log: slog.With("partition", p.ID, "epoch", t.epoch), committer: r.Queue.NewCommitter(), poisoned: map[intentID]bool{},
		}
		o.serve(ctx, r.name, p)
	})
	return t
}
