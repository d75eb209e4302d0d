package writer

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
)

const (
	// claimLease outlasts the slowest round: its last request starts within
	// roundPatience and ends within deliveryTimeout.
	claimLease    = roundPatience + deliveryTimeout + 5*time.Second
	roundPatience = 2 * time.Second
	// rest is how long a receiver that accepts nothing is left alone. The
	// backlog waits in the ledger, where it costs nothing.
	rest      = time.Second
	maxWindow = 512
)

// dispatcher delivers events. Each webhook follows the feed at its own pace, on
// a goroutine of whichever writer has claimed it.
type dispatcher struct {
	store  *postgres.Store
	client *http.Client
}

func newDispatcher(store *postgres.Store) *dispatcher {
	return &dispatcher{store: store, client: newClient()}
}

func (d *dispatcher) run(ctx context.Context) {
	var running sync.WaitGroup
	defer d.client.CloseIdleConnections()
	defer running.Wait()
	periodic.Run(ctx, "claim webhooks", tick, periodic.Bounded(pollTimeout, func(poll context.Context) error {
		claims, err := d.store.ClaimWebhooks(poll, claimLease)
		for _, claim := range claims {
			running.Go(func() {
				if err := d.catchUp(ctx, claim); err != nil {
					slog.Warn("cannot deliver events", "webhook", claim.ID, "error", err)
				}
			})
		}
		return err
	}))
}

// catchUp delivers in rounds, which grow while the receiver keeps up. A crash
// before a round is recorded only sends that round again.
func (d *dispatcher) catchUp(ctx context.Context, claim *postgres.Claim) error {
	for window := parallelDeliveries; ; {
		// The store is used even after a stop, to record the round and let go.
		round, cancel := context.WithTimeout(context.WithoutCancel(ctx), claimLease)
		more, quick, err := d.round(ctx, round, claim, window)
		cancel()
		if !more || err != nil {
			return err
		}
		if window = min(2*window, maxWindow); !quick {
			window = parallelDeliveries
		}
	}
}

func (d *dispatcher) round(stop, ctx context.Context, claim *postgres.Claim, window int) (more, quick bool, err error) {
	deliveries, err := d.store.DueDeliveries(ctx, claim.ID, window/2)
	if err != nil {
		return false, false, err
	}
	events, cursor, err := d.store.Events(ctx, claim.Cursor, window-len(deliveries), claim.Events...)
	if err != nil {
		return false, false, err
	}
	more = len(deliveries)+len(events) > 0
	for _, e := range events {
		if claim.Wants(e.Type) {
			body, err := json.Marshal(e)
			if err != nil {
				return false, false, err
			}
			deliveries = append(deliveries, &event.Delivery{EventID: e.ID, Type: e.Type, Body: body})
		}
	}

	started := time.Now()
	accepted, err := d.deliver(stop, claim, deliveries)
	if err != nil {
		return false, false, err
	}
	busy := claimLease
	switch {
	case !more || claim.Disabled || stop.Err() != nil:
		more, busy = false, 0
	case accepted == 0 && len(deliveries) > 0:
		more, busy = false, rest
	}
	claim.Cursor = cursor
	held, err := d.store.RecordDeliveries(ctx, claim, deliveries, busy)
	return more && held, time.Since(started) < roundPatience/2, err
}
