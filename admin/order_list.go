package admin

import (
	"context"
	"io"
	"net/url"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type orderList struct {
	ofSale
	limited
	orderSearch
}

func (*orderList) Help() string {
	return `For all orders of a large sale, use order export.

Examples:

  onsale order list concert --status held
  onsale order list concert --buyer u-1842 --json`
}

func (c *orderList) Run(ctx context.Context, out io.Writer) error {
	return c.orders(c.query()).print(ctx, out, &c.remote, c.output, c.Limit)
}

func (c *ofSale) orders(q url.Values) listing[api.Orders, *sale.Order] {
	return listing[api.Orders, *sale.Order]{
		request: client.Get(c.path("/orders"), q),
		rows:    func(page api.Orders) []*sale.Order { return page.Orders },
		none:    "No orders match.",
		header:  "ORDER BUYER STATUS >TOTAL CREATED ITEMS",
		cells: func(o *sale.Order) []string {
			return []string{o.ID.String(), o.BuyerID, string(o.Status), money(o.Total, o.Currency), when(o.CreatedAt), cart(o)}
		},
	}
}
