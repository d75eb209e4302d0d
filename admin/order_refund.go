package admin

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type orderRefund struct {
	ofOrder
	Item      []string `sep:"none" placeholder:"SKU=N" help:"Refund only this many of a SKU; may be repeated."`
	NoRestock bool     `help:"Keep the units off sale."`
	explained
	once
}

func (*orderRefund) Help() string {
	return `This moves stock, not money: pay the buyer back through your payment provider.

Examples:

  onsale order refund ORDER
  onsale order refund ORDER --item poster=1 --no-restock --reason "arrived torn"`
}

func (c *orderRefund) Run(ctx context.Context, out io.Writer) error {
	refund := api.Refund{Restock: new(!c.NoRestock), Reason: c.Reason}
	for _, item := range c.Item {
		// The SKU may contain = too.
		split := strings.LastIndex(item, "=")
		quantity, err := strconv.ParseInt(item[split+1:], 10, 64)
		if split < 0 || err != nil {
			return fmt.Errorf("--item %q: give a SKU and a quantity, as in poster=1", item)
		}
		refund.Items = append(refund.Items, sale.Item{SKU: item[:split], Quantity: quantity})
	}
	if err := c.change(ctx, out, c.mark(client.Post(c.path("/refund"), &refund))); err != nil {
		return c.advise(err)
	}
	return nil
}
