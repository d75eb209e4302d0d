package admin

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

type waitlistRemove struct {
	ofSale
	Buyer string `arg:"" help:"The buyer's id."`
}

func (*waitlistRemove) Help() string {
	return `An offer that has been made is an order; withdraw it with order cancel.

Example:

  onsale waitlist remove sneaker-drop u-1842`
}

func (c *waitlistRemove) Run(ctx context.Context, out io.Writer) error {
	request := client.Request{Method: http.MethodDelete, Path: c.path("/waitlist/me"), Query: url.Values{"buyer_id": {c.Buyer}}}
	result, err := call[api.Changed](ctx, &c.remote, request)
	if err != nil {
		return err
	}
	if result.Changed == 0 {
		return fmt.Errorf("buyer %q is not waiting", c.Buyer)
	}
	return say(out, c.output, result, "Removed %s from the wait-list.", c.Buyer)
}
