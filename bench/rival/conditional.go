package rival

import (
	"context"
	_ "embed"
)

var (
	//go:embed sql/conditional_line.sql
	conditionalLineSQL string
	//go:embed sql/conditional_cart.sql
	conditionalCartSQL string
)

// conditional lets the UPDATE decide. The row is still locked until the commit
// is on disk, but never across a round trip.
type conditional struct{ *stores }

func (s conditional) sell(ctx context.Context, o *order) (*order, error) {
	return s.sellAtOnce(ctx, o, conditionalLineSQL, conditionalCartSQL)
}
