package rival

import (
	"context"
	_ "embed"
)

var (
	//go:embed sql/skiplocked_line.sql
	skipLockedLineSQL string
	//go:embed sql/skiplocked_cart.sql
	skipLockedCartSQL string
)

// skipLocked keeps a row per unit and takes any that nobody else is taking, so
// buyers never queue and their commits share a disk flush. The price: it can
// say "sold out" while the last units are locked by a cart that then fails.
type skipLocked struct{ *stores }

func (s skipLocked) stock(ctx context.Context, sale, sku string, units int) error {
	_, err := s.db.Exec(ctx, `INSERT INTO units SELECT $1, $2, generate_series(1, $3)`, sale, sku, units)
	return err
}

func (s skipLocked) sell(ctx context.Context, o *order) (*order, error) {
	return s.sellAtOnce(ctx, o, skipLockedLineSQL, skipLockedCartSQL)
}
