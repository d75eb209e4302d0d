package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type waitlistList struct {
	ofSale
	limited
}

func (*waitlistList) Help() string {
	return `Example:

  onsale waitlist list sneaker-drop`
}

func (c *waitlistList) Run(ctx context.Context, out io.Writer) error {
	return listing[api.Waitlist, *sale.Waiter]{
		request: client.Get(c.path("/waitlist"), query(nil)),
		rows:    func(page api.Waitlist) []*sale.Waiter { return page.Entries },
		none:    "Nobody is on the wait-list.",
		header:  "BUYER STATE SKU >QUANTITY JOINED OFFER",
		cells: func(w *sale.Waiter) []string {
			offer := flag(w.OrderID != sale.OrderID{}, w.OrderID.String())
			return []string{w.BuyerID, string(w.State), w.SKU, screen.Number(w.Quantity), when(w.JoinedAt), offer}
		},
	}.print(ctx, out, &c.remote, c.output, c.Limit)
}
