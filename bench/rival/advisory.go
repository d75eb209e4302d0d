package rival

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// advisory takes a named lock per SKU, PostgreSQL's counterpart of MySQL's
// GET_LOCK. The commit releases it, which saves a round trip.
type advisory struct{ *stores }

func (s advisory) sell(ctx context.Context, o *order) (*order, error) {
	begin := new(pgx.Batch)
	begin.Queue("BEGIN")
	for _, it := range o.Items {
		begin.Queue(`SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))`, o.Sale, it.SKU)
	}
	return s.sellLocked(ctx, begin, findStock, o)
}
