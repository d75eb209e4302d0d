package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

// outage is how long all gateways must be silent for holds to be put off.
const outage = 3 * time.Second

// GatewayAlive records that payments can be confirmed, and returns PostgreSQL's
// time. After an outage it gives running holds at least the grace period.
func (s *Store) GatewayAlive(ctx context.Context, grace time.Duration) (now time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT gateway_alive($1, $2)`, outage, grace).Scan(&now)
	return now, err
}

// DuePartitions lists the partitions that have a deadline to attend to.
func (s *Store) DuePartitions(ctx context.Context) ([]int, error) {
	return collect(ctx, s.pool, pgx.RowTo[int], `
		SELECT DISTINCT partition FROM sales WHERE ref = ANY (ARRAY(SELECT DISTINCT sale FROM due_deadlines))`)
}

type deadline struct {
	Sale        sale.Ref
	DueAt       time.Time
	First, Last pgtype.UUID
}

// expiryBatch is about how many orders one transaction looks at.
const expiryBatch = 4000

// Expire attends to some of a partition's deadlines. It returns how many holds
// it ended, and whether it found any deadline that no one else was on.
func (s *Store) Expire(ctx context.Context, partition int) (expired int, found bool, err error) {
	err = s.write(ctx, func(tx pgx.Tx) error {
		deadlines, err := collect(ctx, tx, pgx.RowToStructByPos[deadline],
			`SELECT sale, due_at, first_order, last_order FROM claim_deadlines($1, $2)`, partition, expiryBatch)
		if expired, found = 0, len(deadlines) > 0; err != nil || !found {
			return err
		}
		l, err := s.lock(ctx, tx, partition)
		if err != nil {
			return err
		}
		expired, err = l.expire(ctx, deadlines)
		return err
	})
	return expired, found, err
}

func (l *locked) expire(ctx context.Context, deadlines []deadline) (int, error) {
	overdue, err := collect(ctx, l, orderScanner(), `SELECT `+orderColumns+` FROM overdue_orders($1, $2, $3)`,
		column(deadlines, func(d deadline) pgtype.UUID { return d.First }),
		column(deadlines, func(d deadline) pgtype.UUID { return d.Last }),
		column(deadlines, func(d deadline) time.Time { return d.DueAt }))
	if err != nil {
		return 0, err
	}
	orders := make(map[sale.OrderID]*sale.Order, len(overdue))
	commands := column(overdue, func(o *sale.Order) *sale.Command {
		orders[o.ID] = o
		return &sale.Command{Order: o.ID, Action: sale.Expire, Role: sale.RoleSystem}
	})
	if _, err := l.apply(ctx, commands, orders); err != nil {
		return 0, err
	}
	for _, d := range deadlines {
		if d.First.Valid {
			continue
		}
		catalog, err := l.catalog(ctx, d.Sale)
		if err == nil {
			err = l.offer(ctx, catalog)
		}
		if err != nil {
			return 0, err
		}
	}
	return len(orders), nil
}
