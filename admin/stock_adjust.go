package admin

import (
	"context"
	"errors"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/sale"
)

type stockAdjust struct {
	ofSale
	SKU    string `xor:"target" placeholder:"SKU" help:"The SKU; if it draws on a pool, that pool changes."`
	Pool   string `xor:"target" placeholder:"POOL" help:"The pool."`
	Add    int64  `xor:"delta" placeholder:"N" help:"Units to add."`
	Remove int64  `xor:"delta" placeholder:"N" help:"Available units to take away."`
	Reason string `placeholder:"TEXT" help:"Why, for the ledger."`
	once
}

func (*stockAdjust) Help() string {
	return `Examples:

  onsale stock adjust concert --pool floor --add 200 --reason "balcony opened"
  onsale stock adjust concert --sku poster --remove 3 --reason "water damage"`
}

func (c *stockAdjust) Run(ctx context.Context, out io.Writer) error {
	if c.SKU+c.Pool == "" || max(c.Add, c.Remove) < 1 {
		return errors.New("give --sku or --pool, and --add or --remove with a number above 0")
	}
	adjustment := sale.Adjustment{SKU: c.SKU, Pool: c.Pool, Delta: c.Add - c.Remove, Reason: c.Reason}
	pool, err := call[sale.PoolView](ctx, &c.remote, c.mark(client.Post(c.path("/stock"), &adjustment)))
	if err != nil {
		return c.advise(err)
	}
	return show(out, c.output, pool, func(p *screen.Page) { describePools(p, pool) })
}
