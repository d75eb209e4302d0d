package admin

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

// extension is the flags that say how long holds are to last.
type extension struct {
	For   time.Duration `xor:"deadline" placeholder:"DURATION" help:"Hold for this long from now, such as 30m."`
	Until time.Time     `xor:"deadline" placeholder:"TIME" help:"Hold until this time, such as 2027-03-01T12:00:00+09:00."`
	explained
}

func (e extension) body(now time.Time) (*api.Extension, error) {
	until := cmp.Or(e.Until, now.Add(e.For))
	if !until.After(now) {
		return nil, errors.New("give --for or --until, with a deadline in the future")
	}
	return &api.Extension{Until: until, Reason: e.Reason}, nil
}

type orderExtend struct {
	ofOrder
	extension
}

func (*orderExtend) Help() string {
	return `A hold is never shortened. From now on the buyer cannot cancel it.

Example:

  onsale order extend ORDER --for 30m`
}

func (c *orderExtend) Run(ctx context.Context, out io.Writer) error {
	order, err := c.read(ctx)
	if err != nil {
		return err
	}
	// Holds run on the server's clock, and this machine's may be off.
	view, err := c.view(ctx, order.Sale, 1)
	if err != nil {
		return err
	}
	body, err := c.body(view.ServerTime)
	if err != nil {
		return err
	}
	return c.change(ctx, out, client.Post(c.path("/extend"), body))
}
