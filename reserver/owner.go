package reserver

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/stock"
)

const (
	// stepTimeout bounds each wait for a store, so that a dead link ends in recovery.
	stepTimeout = 5 * time.Second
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
	lostAt   sale.Cursor
}

type intentID struct {
	envelope sale.ID
	index    int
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
			clear(o.poisoned)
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
