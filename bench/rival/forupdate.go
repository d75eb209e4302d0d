package rival

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// forUpdate locks the stock rows as it reads them, in SKU order and under the
// connection's lock_timeout. A row that is short is not locked, so refusals do
// not queue.
type forUpdate struct{ *stores }

func (s forUpdate) sell(ctx context.Context, o *order) (*order, error) {
	begin := new(pgx.Batch)
	begin.Queue("BEGIN")
	return s.sellLocked(ctx, begin, findStock+" FOR UPDATE", o)
}
