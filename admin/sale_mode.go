package admin

import (
	"context"
	"io"
	"net/http"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/sale"
)

type (
	salePause  struct{ ofSale }
	saleResume struct{ ofSale }
	saleClose  struct{ ofSale }
)

func (*salePause) Help() string {
	return `Queued attempts are refused too. Payments still confirm, and holds still expire.

Example:

  onsale sale pause concert`
}

func (*saleResume) Help() string {
	return `Example:

  onsale sale resume concert`
}

func (*saleClose) Help() string {
	return `This cannot be undone; to stop for a while, pause. Payments still confirm.

Example:

  onsale sale close concert`
}

func (c *salePause) Run(ctx context.Context, out io.Writer) error { return c.turn(ctx, out, "/pause") }

func (c *saleResume) Run(ctx context.Context, out io.Writer) error {
	return c.turn(ctx, out, "/resume")
}

func (c *saleClose) Run(ctx context.Context, out io.Writer) error { return c.turn(ctx, out, "/close") }

func (c *ofSale) turn(ctx context.Context, out io.Writer, action string) error {
	view, err := call[sale.View](ctx, &c.remote, client.Request{Method: http.MethodPost, Path: c.path(action)})
	if err != nil {
		return err
	}
	return say(out, c.output, view, "Sale %s is %s.", view.ID, view.State)
}
