package reserver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/stock"
)

const (
	// drainTimeout is how long the batches under way may hold up a handover.
	drainTimeout = 700 * time.Millisecond
	// spell is how often an owner starts afresh, which clears Redis of pools
	// that nobody buys from any more.
	spell = 10 * time.Minute
)

// progress is how far deciding has got. Recovery throws it away.
type progress struct {
	cursor sale.Cursor
	// stamp is that of the counts in Redis.
	stamp  stock.Stamp
	counts counts
	// ahead is the last batch decided, and the only one that may be uncommitted.
	ahead *sale.Batch
}

// sell starts from what PostgreSQL has committed, and sells until something
// fails or the spell is over. It decides one batch while the one before is being
// committed, but sends it only once that has succeeded.
func (o *owner) sell(ctx context.Context) (committed bool, err error) {
	at, feed, err := o.resume(ctx)
	if err != nil {
		return false, err
	}
	defer feed.Close()

	// A stop lets the batches under way finish, so that their buyers get answers.
	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, abort) })()
	var trimming sync.WaitGroup
	defer trimming.Wait()
	defer abort()
	var trimTo atomic.Pointer[sale.Cursor]
	trimTo.Store(new(at.cursor))
	trimming.Go(func() { trim(work, feed, &trimTo) })

	intake, stopIntake := context.WithTimeout(ctx, spell)
	defer stopIntake()
	decisions, decided := make(chan *decision), make(chan error, 1)
	go func() {
		defer close(decisions)
		decided <- o.decideAll(intake, work, at, feed, decisions)
	}()
	for d := range decisions {
		if err := o.finish(work, d); err != nil {
			stopIntake()
			// Whatever else was decided counted on this batch, and goes with it.
			for range decisions {
			}
			o.quarantine(d, err)
			return committed, err
		}
		committed = true
		trimTo.Store(new(d.batch.To))
	}
	return committed, <-decided
}

// decideAll takes deliveries until intake ends.
func (o *owner) decideAll(intake, work context.Context, at *progress, feed *queue.Feed, decisions chan<- *decision) error {
	for intake.Err() == nil {
		deliveries, err := feed.Next(intake)
		if err != nil && intake.Err() == nil {
			return err
		}
		if len(deliveries) == 0 {
			continue
		}
		d, err := o.decide(work, at, deliveries)
		if err != nil {
			return err
		}
		decisions <- d
	}
	return nil
}

// trim keeps the stream clear of what has been committed.
func trim(ctx context.Context, feed *queue.Feed, upTo *atomic.Pointer[sale.Cursor]) {
	periodic.Run(ctx, "trim a stream", time.Second, periodic.Bounded(stepTimeout, func(ctx context.Context) error {
		cursor := upTo.Swap(nil)
		if cursor == nil {
			return nil
		}
		err := feed.Trim(ctx, *cursor)
		if err != nil {
			// A full stream brings no further commit that would ask again.
			upTo.CompareAndSwap(nil, cursor)
		}
		return err
	}))
}

// resume costs the same however much has been sold: Redis is emptied, and a
// sale's counts are read again when a batch next names it.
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
	// Only a commit moves the cursor, so an idle partition finds the same loss again.
	if feed.Rewound && o.lostAt != p.Cursor {
		o.lostAt = p.Cursor
		streamLosses.Inc()
		o.log.Error("the stream has lost messages; resuming at the first that survives", "cursor", p.Cursor.Seq)
	}
	return &progress{cursor: p.Cursor, stamp: stock.Stamp{Seen: p.LedgerSeq}, counts: counts{}}, feed, nil
}
