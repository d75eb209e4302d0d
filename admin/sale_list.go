package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type saleList struct {
	limited
	output
	remote
}

func (*saleList) Help() string {
	return `Examples:

  onsale sale list
  onsale sale list --limit 0 --json`
}

func (c *saleList) Run(ctx context.Context, out io.Writer) error {
	return listing[api.Sales, sale.Summary]{
		request: client.Get("/v1/sales", query(nil)),
		rows:    func(page api.Sales) []sale.Summary { return page.Sales },
		none:    "No sales yet; create one with `onsale sale apply FILE`.",
		header:  "SALE STATE >STOCK >AVAILABLE >HELD >SOLD STARTS ENDS NAME",
		cells: func(s sale.Summary) []string {
			return []string{
				s.ID, string(s.State), screen.Number(s.Stock), screen.Number(s.Available), screen.Number(s.Held), screen.Number(s.Sold),
				when(s.StartsAt), when(s.EndsAt), s.Name,
			}
		},
	}.print(ctx, out, &c.remote, c.output, c.Limit)
}
