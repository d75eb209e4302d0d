package reserver

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/stock"
)

const (
	// stepTimeout bounds each wait for a store, so that a dead link ends in recovery.
	stepTimeout = 5 * time.Second
	// drainTimeout is how long a batch under way may hold up a handover.
	drainTimeout = 700 * time.Millisecond
	// spell is how often an owner starts afresh, which clears Redis of pools
	// that nobody buys from any more.
	spell = 10 * time.Minute
)

// owner runs one partition under one epoch.
type owner struct {
	Config
	score     *queue.Scoreboard
	log       *slog.Logger
	partition int
	epoch     int64
	committer *queue.Committer
	// poisoned are the intents whose orders PostgreSQL will not take.
	poisoned map[intentID]bool
}

type intentID struct {
	envelope sale.ID
	index    int
}

// progress is everything that recovery throws away.
type progress struct {
	cursor sale.Cursor
	// seen is the last ledger entry that the loaded counts reflect.
	seen   int64
	stamp  stock.Stamp
	loaded map[sale.PoolRef]bool
}

var errFenced = &sale.Rejection{Guard: sale.GuardEpoch, Detail: "the partition has a new owner"}

// serve takes the partition and sells from it until ctx ends or it is fenced.
func (o *owner) serve(ctx context.Context, name string, p postgres.Partition) {
	take, cancel := context.WithTimeout(ctx, stepTimeout)
	taken, err := o.Postgres.TakePartition(take, p, name)
	cancel()
	if !taken || err != nil {
		return // The next renewal shows who has it.
	}
	o.log.Debug("took the partition")
	ownedPartitions.Inc()
	defer ownedPartitions.Dec()
	defer o.release(ctx)

	// This loop is the one recovery path. Nothing past the committed cursor has
	// been answered, so whatever went wrong, deciding it again is safe.
	wait := newBackOff()
	for failures := 0; ; failures++ {
		committed, err := o.sell(ctx)
		if ctx.Err() != nil {
			return
		}
		if committed || err == nil {
			failures = 0
			wait.Reset()
		}
		if err == nil {
			continue
		}
		cause := causeOf(err)
		recoveries.WithLabelValues(cause).Inc()
		if cause == string(sale.GuardEpoch) {
			leaseFailures.Inc()
			o.log.Warn("fenced off by a new owner")
			return
		}
		// Losing a race with an edit or a late payment is routine.
		if failures%20 == 0 && cause != string(sale.GuardStale) && cause != string(sale.GuardStock) {
			o.log.Warn("recovering from the committed cursor", "cause", cause, "error", err)
		}
		select {
		case <-time.After(wait.NextBackOff()):
		case <-ctx.Done():
		}
	}
}

func newBackOff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 400 * time.Millisecond}
}

func causeOf(err error) string {
	if rejection, ok := errors.AsType[*sale.Rejection](err); ok {
		return string(rejection.Guard)
	}
	if errors.Is(err, stock.ErrDiverged) {
		return "stamp"
	}
	return "connection"
}

func (o *owner) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := o.Postgres.ReleasePartition(ctx, o.partition, o.epoch); err != nil {
		o.log.Warn("could not hand the partition back", "error", err)
	}
}

// sell starts from what PostgreSQL has committed, and decides batches until
// something fails or the spell is over.
func (o *owner) sell(ctx context.Context) (committed bool, err error) {
	at, feed, err := o.resume(ctx)
	if err != nil {
		return false, err
	}
	defer feed.Close()

	// A stop lets the batch under way finish, so that its buyers get answers.
	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, abort) })()
	var trimmer sync.WaitGroup
	defer trimmer.Wait()
	defer abort()
	var trimTo atomic.Pointer[sale.Cursor]
	trimTo.Store(new(at.cursor))
	trimmer.Go(func() {
		periodic.Run(work, "trim a stream", time.Second, periodic.Bounded(stepTimeout, func(ctx context.Context) error {
			cursor := trimTo.Swap(nil)
			if cursor == nil {
				return nil
			}
			err := feed.Trim(ctx, *cursor)
			if err != nil {
				// A full stream brings no further commit that would ask again.
				trimTo.CompareAndSwap(nil, cursor)
			}
			return err
		}))
	})

	for end := time.Now().Add(spell); time.Now().Before(end) && ctx.Err() == nil; {
		deliveries, err := feed.Next(ctx)
		if err != nil {
			return committed, err
		}
		if len(deliveries) == 0 {
			continue
		}
		if err := o.process(work, at, deliveries); err != nil {
			return committed, err
		}
		committed = true
		trimTo.Store(new(at.cursor))
	}
	return committed, nil
}

// resume costs the same however much has been sold: Redis is emptied, and each
// pool is loaded again when a batch next names it.
func (o *owner) resume(ctx context.Context) (*progress, *queue.Feed, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	p, err := o.Postgres.Partition(ctx, o.partition)
	if err != nil {
		return nil, nil, err
	}
	if p.Epoch != o.epoch {
		return nil, nil, errFenced
	}
	if err := o.Stock.Drop(ctx, o.partition); err != nil {
		return nil, nil, err
	}
	feed, err := o.Queue.Follow(ctx, o.partition, p.Cursor)
	if err != nil {
		return nil, nil, err
	}
	if feed.Rewound {
		streamLosses.Inc()
		o.log.Error("the stream has lost messages; resuming at the first that survives", "cursor", p.Cursor.Seq)
	}
	return &progress{cursor: p.Cursor, seen: p.LedgerSeq, loaded: map[sale.PoolRef]bool{}}, feed, nil
}
