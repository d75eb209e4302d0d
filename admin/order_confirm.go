package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

// explained is the flag of a command that changes orders.
type explained struct {
	Reason string `placeholder:"TEXT" help:"Why, for the order's history."`
}

type orderConfirm struct {
	ofOrder
	PaymentReference string `placeholder:"REF" help:"The payment provider's reference."`
	explained
}

func (*orderConfirm) Help() string {
	return `An expired order is revived if stock and the buyer's limit allow.

Example:

  onsale order confirm ORDER --payment-reference pi_3Nx --reason "paid by bank transfer"`
}

func (c *orderConfirm) Run(ctx context.Context, out io.Writer) error {
	return c.change(ctx, out, client.Post(c.path("/confirm"), &api.Payment{PaymentReference: c.PaymentReference, Reason: c.Reason}))
}
