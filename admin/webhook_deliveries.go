package admin

import (
	"cmp"
	"context"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
)

type webhookDeliveries struct {
	ofWebhook
	limited
}

func (*webhookDeliveries) Help() string {
	return `Example:

  onsale webhook deliveries shop`
}

func (c *webhookDeliveries) Run(ctx context.Context, out io.Writer) error {
	return listing[api.Deliveries, *event.Delivery]{
		request: client.Get(c.path("/deliveries"), query(nil)),
		rows:    func(page api.Deliveries) []*event.Delivery { return page.Deliveries },
		none:    "No delivery has failed or awaits a retry.",
		header:  "EVENT TYPE >ATTEMPTS NEXT ERROR",
		cells: func(d *event.Delivery) []string {
			return []string{d.EventID, string(d.Type), screen.Number(d.Attempts), cmp.Or(when(d.NextAt), "given up"), d.Error}
		},
	}.print(ctx, out, &c.remote, c.output, c.Limit)
}
