package writer

import (
	"context"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
)

var expiredHolds = promauto.NewCounter(prometheus.CounterOpts{
	Name: "onsale_expired_holds_total", Help: "Holds that ran out.",
})

// expirer ends holds, each partition's on a goroutine of its own, so that a
// mass expiry in one sale does not make another's late.
type expirer struct {
	store   *postgres.Store
	running sync.WaitGroup
	mu      sync.Mutex
	busy    map[int]bool
}

func newExpirer(store *postgres.Store) *expirer { return &expirer{store: store, busy: map[int]bool{}} }

func (e *expirer) run(ctx context.Context) {
	defer e.running.Wait()
	periodic.Run(ctx, "look for expired holds", tick, periodic.Bounded(commitTimeout, func(poll context.Context) error {
		partitions, err := e.store.DuePartitions(poll)
		for _, partition := range partitions {
			if !e.setBusy(partition, true) {
				e.running.Go(func() {
					defer e.setBusy(partition, false)
					e.drain(ctx, partition)
				})
			}
		}
		return err
	}))
}

func (e *expirer) setBusy(partition int, busy bool) (was bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	was, e.busy[partition] = e.busy[partition], busy
	return was
}

func (e *expirer) drain(ctx context.Context, partition int) {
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
