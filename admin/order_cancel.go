package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

type orderCancel struct {
	ofOrder
	explained
}

func (*orderCancel) Help() string {
	return `Its units go back on sale. For a paid order, use order refund; for many orders, hold cancel.

Example:

  onsale order cancel ORDER --reason "the buyer phoned"`
}

func (c *orderCancel) Run(ctx context.Context, out io.Writer) error {
	return c.change(ctx, out, client.Post(c.path("/cancel"), &api.Cancellation{Reason: c.Reason}))
}
