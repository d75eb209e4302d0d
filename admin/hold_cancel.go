package admin

import (
	"context"
	"errors"
	"io"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

type holdCancel struct {
	ofHolds
	All bool `help:"Cancel every hold of the sale; needed if there is no filter."`
	explained
}

func (*holdCancel) Help() string {
	return `Their units go back on sale. An order that is paid meanwhile is left alone.

Examples:

  onsale hold cancel concert --sku poster --dry-run
  onsale hold cancel concert --created-before 2027-03-01T10:00:02+09:00 --reason bots`
}

func (c *holdCancel) Run(ctx context.Context, out io.Writer) error {
	if len(c.query()) == 0 && !c.All && !c.DryRun {
		return errors.New("give a filter, or --all to cancel every hold of the sale; --dry-run shows what would go")
	}
	if _, err := c.pin(ctx); err != nil {
		return err
	}
	return c.sweep(ctx, out, client.Post(c.path("/holds/cancel"), &api.Cancellation{Reason: c.Reason}), "cancelled")
}
