package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/shared/sale"
)

type queueRate struct {
	ofSale
	PerMinute int64 `arg:"" help:"Buyers to let in each minute."`
}

func (*queueRate) Help() string {
	return `Takes effect at once. To let nobody in, pause the sale.

Example:

  onsale queue rate sneaker-drop 1200`
}

func (c *queueRate) Run(ctx context.Context, out io.Writer) error {
	view, err := c.amend(ctx, 1, func(def *sale.Definition) (bool, error) {
		if def.WaitingRoom == nil {
			return false, errNoRoom
		}
		def.WaitingRoom.AdmitPerMinute, def.Pools, def.SKUs = c.PerMinute, nil, nil
		return true, nil
	})
	if err != nil {
		return err
	}
	return c.printRoom(out, view)
}
