package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

var errNoWebhook = sale.Problemf(sale.NotFound, "no such webhook")

// PutWebhook creates a webhook, which gets the events from now on, or changes
// and re-enables one, which keeps its secret and its place in the feed.
func (s *Store) PutWebhook(ctx context.Context, id string, sub event.Subscription) (hook event.Webhook, created bool, err error) {
	hook = event.Webhook{ID: id, Subscription: sub}
	fresh := event.NewSecret()
	err = s.write(ctx, func(tx pgx.Tx) error {
		if err := advisoryLock(ctx, tx, webhookLock); err != nil {
			return err
		}
		err := tx.QueryRow(ctx, `
			INSERT INTO webhooks (id, url, events, secret, cursor)
			SELECT $1, $2, $3, $4, `+endOfFeed+` WHERE (SELECT count(*) FROM webhooks WHERE id <> $1) < $5
			ON CONFLICT (id) DO UPDATE SET url = $2, events = $3, disabled = false, claim = NULL, busy_until = now()
			RETURNING secret`,
			id, sub.URL, column(sub.Events, func(t event.Type) string { return string(t) }), fresh, event.MaxWebhooks).Scan(&hook.Secret)
		return orElse(err, sale.Problemf(sale.TooLarge, "there can be at most %d webhooks", event.MaxWebhooks))
	})
	return hook, hook.Secret == fresh, err
}

// DeleteWebhook removes a webhook and its pending deliveries.
func (s *Store) DeleteWebhook(ctx context.Context, id string) error {
	return s.write(ctx, func(tx pgx.Tx) error {
		return orElse(tx.QueryRow(ctx, `DELETE FROM webhooks WHERE id = $1 RETURNING id`, id).Scan(&id), errNoWebhook)
	})
}

// Webhooks lists all webhooks with their health, and without their secrets.
func (s *Store) Webhooks(ctx context.Context) ([]event.Webhook, error) {
	return collect(ctx, s.pool, func(row pgx.CollectableRow) (w event.Webhook, err error) {
		err = row.Scan(&w.ID, &w.URL, &w.Events, &w.Disabled, &w.Retrying, &w.Failed, &w.Lag)
		return w, err
	}, `SELECT id, url, events, disabled, d.*, coalesce((
			SELECT extract(epoch FROM now() - min(l.at))::float8 FROM partitions p
			JOIN ledger l ON l.partition = p.id AND l.seq = greatest((w.cursor->p.id::text->>'s')::bigint, 1)), 0)
		FROM webhooks w,
		LATERAL (SELECT count(next_at), count(*) - count(next_at) FROM deliveries WHERE webhook = w.id) AS d
		ORDER BY id`)
}

// Deliveries lists the events that a webhook has not accepted: those still
// being retried, and those given up on.
func (s *Store) Deliveries(ctx context.Context, webhook, after string, limit int) ([]*event.Delivery, error) {
	if err := s.pool.QueryRow(ctx, `SELECT id FROM webhooks WHERE id = $1`, webhook).Scan(&webhook); err != nil {
		return nil, orElse(err, errNoWebhook)
	}
	return collect(ctx, s.pool, scanDelivery, selectDeliveries+` AND event_id > $2 ORDER BY event_id LIMIT $3`, webhook, after, limit)
}

// Replay starts one undelivered event over or, given no id, all of them. It
// returns how many that were.
func (s *Store) Replay(ctx context.Context, webhook, eventID string) (replayed int64, err error) {
	err = s.write(ctx, func(tx pgx.Tx) error {
		return orElse(tx.QueryRow(ctx, `
			WITH replayed AS (
				UPDATE deliveries SET attempts = 0, next_at = now() WHERE webhook = $1 AND $2 IN ('', event_id) RETURNING 1)
			SELECT (SELECT count(*) FROM replayed) FROM webhooks WHERE id = $1`, webhook, eventID).Scan(&replayed), errNoWebhook)
	})
	return replayed, err
}
