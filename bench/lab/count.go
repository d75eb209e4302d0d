package lab

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// fromOrders selects the orders, as o, of the sales named in $1.
func (s *Shop) fromOrders() string {
	if s.IsOnsale() {
		return ` FROM (SELECT * FROM orders WHERE sale IN (SELECT ref FROM sales WHERE id = ANY ($1))) AS o `
	}
	return ` FROM (SELECT * FROM orders WHERE sale = ANY ($1)) AS o `
}

// AwaitOrders returns how many orders the sales have in PostgreSQL, once that
// is at least the number that buyers were told of. lag is how long a contender
// that answers before its commit needed to catch up.
func (s *Shop) AwaitOrders(ctx context.Context, sales []string, told int) (stored int, lag time.Duration, err error) {
	start := time.Now()
	err = Await(ctx, time.Minute, func() error {
		lag = time.Since(start)
		if err := s.db.QueryRow(ctx, "SELECT count(*)"+s.fromOrders(), sales).Scan(&stored); err != nil {
			return err
		}
		if stored < told {
			return fmt.Errorf("buyers were told of %d orders, but PostgreSQL has %d", told, stored)
		}
		return nil
	})
	return stored, lag, err
}

// UnitsSold counts from the orders' own lines, trusting no counter. It returns
// a number for each SKU that sold at all.
func (s *Shop) UnitsSold(ctx context.Context, sales []string) ([]int, error) {
	rows, _ := s.db.Query(ctx, "SELECT sum(quantity)"+s.fromOrders()+
		", json_to_recordset(o.items) AS line (sku text, quantity integer) GROUP BY o.sale, line.sku", sales)
	return pgx.CollectRows(rows, pgx.RowTo[int])
}

// OrderIDs lists a sale's orders, oldest first.
func (s *Shop) OrderIDs(ctx context.Context, sale string) ([]string, error) {
	rows, _ := s.db.Query(ctx, "SELECT id::text"+s.fromOrders()+"ORDER BY created_at", []string{sale})
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
