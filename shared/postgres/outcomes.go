package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

// Outcome returns what became of one intent of an envelope, or nil if the
// envelope has not been decided.
func (s *Store) Outcome(ctx context.Context, envelope sale.ID, index int) (*sale.Outcome, error) {
	var packed []byte
	err := s.pool.QueryRow(ctx, `SELECT packed FROM outcomes WHERE envelope = $1`, toUUID(envelope)).Scan(&packed)
	if err != nil {
		return nil, orElse(err, nil)
	}
	if packed == nil {
		return &sale.Outcome{Refusal: &sale.Problem{Code: sale.AttemptLost}}, nil
	}
	var outcomes sale.Outcomes
	if _, err := outcomes.UnmarshalMsg(packed); err != nil {
		return nil, err
	}
	if index >= len(outcomes) {
		return nil, errors.New("the envelope's outcome is shorter than the envelope")
	}
	return &outcomes[index], nil
}

// MarkLost records that the queue lost an envelope, unless it has been decided.
// A reserver may still have it in memory; this row makes that batch fail.
func (s *Store) MarkLost(ctx context.Context, envelope sale.ID) error {
	return s.write(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO outcomes (envelope) VALUES ($1) ON CONFLICT DO NOTHING`, toUUID(envelope))
		return err
	})
}

// Trim deletes some of the rows that nobody can ask for any more, and reports
// whether there were any. Outcomes outlive the links to them by a day.
func (s *Store) Trim(ctx context.Context) (more bool, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH outcomes AS (
			DELETE FROM outcomes WHERE envelope IN (
				SELECT envelope FROM outcomes WHERE decided_at < now() - $1::interval - interval '1 day'
				LIMIT 5000 FOR UPDATE SKIP LOCKED)
			RETURNING 1
		), deliveries AS (
			DELETE FROM deliveries WHERE (webhook, event_id) IN (
				SELECT webhook, event_id FROM deliveries WHERE next_at IS NULL AND tried_at < now() - interval '30 days'
				LIMIT 5000 FOR UPDATE SKIP LOCKED)
			RETURNING 1
		)
		SELECT EXISTS (SELECT FROM outcomes) OR EXISTS (SELECT FROM deliveries)`, sale.AttemptLifetime).Scan(&more)
	return more, err
}
