package rival

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// noLock is the control. Everyone who reads before the last unit is taken
// gets it.
type noLock struct{ *stores }

func (s noLock) sell(ctx context.Context, o *order) (*order, error) {
	if r, err := read(ctx, s.db, new(pgx.Batch), findStock, o); err != nil || r.earlier != nil {
		return r.earlier, err
	}
	return o, s.db.SendBatch(ctx, writes(o)).Close()
}
