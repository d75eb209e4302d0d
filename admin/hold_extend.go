package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/internal/client"
)

type holdExtend struct {
	ofHolds
	extension
}

func (*holdExtend) Help() string {
	return `For when the payment provider is down. No hold is shortened, and buyers can still cancel. Later orders get the sale's hold_seconds, so pause the sale or raise that too.

Example:

  onsale hold extend concert --for 1h --reason "card payments are down"`
}

func (c *holdExtend) Run(ctx context.Context, out io.Writer) error {
	now, err := c.pin(ctx)
	if err != nil {
		return err
	}
	body, err := c.body(now)
	if err != nil {
		return err
	}
	return c.sweep(ctx, out, client.Post(c.path("/holds/extend"), body), "extended")
}
