package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

const selectDeliveries = `SELECT event_id, type, attempts, error, next_at, body FROM deliveries WHERE webhook = $1`

func scanDelivery(row pgx.CollectableRow) (*event.Delivery, error) {
	d := new(event.Delivery)
	var next pgtype.Timestamptz
	err := row.Scan(&d.EventID, &d.Type, &d.Attempts, &d.Error, &next, &d.Body)
	d.NextAt = next.Time
	return d, err
}

// Claim is one writer's turn at a webhook. It holds no lock, only a deadline.
type Claim struct {
	event.Webhook
	Token sale.ID
	// Now is PostgreSQL's time when the claim was made or last renewed.
	Now time.Time
}

// ClaimWebhooks claims, for the given time, the webhooks that have work and no
// other claim.
func (s *Store) ClaimWebhooks(ctx context.Context, lease time.Duration) ([]*Claim, error) {
	token := sale.NewID()
	return collect(ctx, s.pool, func(row pgx.CollectableRow) (*Claim, error) {
		c := &Claim{Token: token}
		return c, row.Scan(&c.ID, &c.URL, &c.Events, &c.Secret, fromJSON(&c.Cursor), &c.Now)
	}, `UPDATE webhooks SET claim = $1, busy_until = now() + $2 WHERE id IN (
			SELECT id FROM webhooks w WHERE NOT disabled AND busy_until <= now() AND (
				EXISTS (SELECT FROM deliveries WHERE webhook = w.id AND next_at <= now()) OR
				EXISTS (SELECT FROM partitions p WHERE ledger_seq >= greatest((w.cursor->p.id::text->>'s')::bigint, 1)))
			FOR UPDATE SKIP LOCKED)
		RETURNING id, url, events, secret, cursor, now()`, toUUID(token), lease)
}

// DueDeliveries lists the webhook's retries whose time has come.
func (s *Store) DueDeliveries(ctx context.Context, webhook string, limit int) ([]*event.Delivery, error) {
	return collect(ctx, s.pool, scanDelivery, selectDeliveries+` AND next_at <= now() ORDER BY next_at LIMIT $2`, webhook, limit)
}

// RecordDeliveries stores the claim's cursor together with the deliveries that
// failed, so that every event behind the cursor is delivered or due for a
// retry. The webhook then stays busy for the given time. It reports whether the
// claim still held; if not, nothing is stored and the events go out again.
func (s *Store) RecordDeliveries(ctx context.Context, c *Claim, tried []*event.Delivery, busy time.Duration) (held bool, err error) {
	var delivered []string
	var failed []*event.Delivery
	for _, d := range tried {
		if d.Error == "" {
			delivered = append(delivered, d.EventID)
		} else {
			failed = append(failed, d)
		}
	}
	err = s.write(ctx, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			UPDATE webhooks SET cursor = $3, disabled = $4, busy_until = now() + $5 WHERE id = $1 AND claim = $2 RETURNING now()`,
			c.ID, toUUID(c.Token), toJSON(&c.Cursor), c.Disabled, busy).Scan(&c.Now)
		if held = err == nil; !held {
			return orElse(err, nil)
		}
		_, err = tx.Exec(ctx, `
			WITH delivered AS (DELETE FROM deliveries WHERE webhook = $1 AND event_id = ANY ($2))
			INSERT INTO deliveries (webhook, event_id, type, body, attempts, error, next_at)
			SELECT $1, * FROM unnest($3::text[], $4::text[], $5::bytea[], $6::int[], $7::text[], $8::timestamptz[])
			ON CONFLICT (webhook, event_id) DO UPDATE
			SET attempts = excluded.attempts, error = excluded.error, next_at = excluded.next_at, tried_at = now()`,
			c.ID, delivered,
			column(failed, func(d *event.Delivery) string { return d.EventID }),
			column(failed, func(d *event.Delivery) string { return string(d.Type) }),
			column(failed, func(d *event.Delivery) []byte { return d.Body }),
			column(failed, func(d *event.Delivery) int { return d.Attempts }),
			column(failed, func(d *event.Delivery) string { return d.Error }),
			column(failed, func(d *event.Delivery) pgtype.Timestamptz { return orNull(d.NextAt) }))
		return err
	})
	return held, err
}
