package writer

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
)

var expiredHolds = promauto.NewCounter(prometheus.CounterOpts{
	Name: "onsale_expired_holds_total", Help: "Holds that ran out.",
})

// drainers work on one partition at most: one holds it while the other claims
// the next deadlines.
const drainers = 2

// expirer ends holds, each partition's on goroutines of its own, so that a mass
// expiry in one sale does not make another's late.
type expirer struct {
	store *postgres.Store
}

func (e expirer) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	slots := map[int]*semaphore.Weighted{}
	periodic.Run(ctx, "look for expired holds", tick, periodic.Bounded(pollTimeout, func(poll context.Context) error {
		partitions, err := e.store.DuePartitions(poll)
		for _, partition := range partitions {
			slots[partition] = cmp.Or(slots[partition], semaphore.NewWeighted(drainers))
			if slot := slots[partition]; slot.TryAcquire(1) {
				running.Go(func() {
					defer slot.Release(1)
					e.drain(ctx, partition)
				})
			}
		}
		return err
	}))
}

func (e expirer) drain(ctx context.Context, partition int) {
	for {
		step, cancel := context.WithTimeout(ctx, choreTimeout)
		expired, found, err := e.store.Expire(step, partition)
		cancel()
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot expire holds", "partition", partition, "error", err)
		}
		if err != nil || !found {
			return
		}
		expiredHolds.Add(float64(expired))
	}
}
