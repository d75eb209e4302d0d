package rival

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
)

const versionTries = 5

// versioned writes only if the row's version is still the one it read. A buyer
// who loses that race versionTries times is turned away with stock left.
type versioned struct{ *stores }

func (s versioned) sell(ctx context.Context, o *order) (*order, error) {
	pause := &backoff.ExponentialBackOff{
		InitialInterval: time.Millisecond, Multiplier: 2, MaxInterval: 20 * time.Millisecond, RandomizationFactor: 1,
	}
	return backoff.Retry(ctx, func() (*order, error) {
		stored, err := s.try(ctx, o)
		if err != nil && !errors.Is(err, errBusy) {
			err = backoff.Permanent(err)
		}
		return stored, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(versionTries))
}

// try keeps one connection for both halves: queueing for the pool in between
// would make nearly every reading stale.
func (s versioned) try(ctx context.Context, o *order) (*order, error) {
	conn, err := s.db.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()

	r, err := read(ctx, conn, new(pgx.Batch), findStock, o)
	if err != nil || r.earlier != nil {
		return r.earlier, err
	}
	for i := range r.stamps {
		r.stamps[i]++
	}
	return o, writeStamped(ctx, conn, o, r.stamps)
}
