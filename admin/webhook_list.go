package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
)

type webhookList struct {
	output
	remote
}

func (*webhookList) Help() string {
	return `The lag is the age of the oldest event that has not been attempted.

Example:

  onsale webhook list`
}

func (c *webhookList) Run(ctx context.Context, out io.Writer) error {
	return listing[api.Webhooks, event.Webhook]{
		request: client.Get("/v1/webhooks", query(nil)),
		rows:    func(page api.Webhooks) []event.Webhook { return page.Webhooks },
		none:    "No webhooks yet; add one with `onsale webhook put`.",
		header:  "WEBHOOK STATE >LAG >RETRYING >FAILED URL EVENTS",
		cells: func(w event.Webhook) []string {
			return []string{
				w.ID, cmp.Or(flag(w.Disabled, "disabled"), "enabled"), fmt.Sprintf("%.1fs", w.Lag),
				screen.Number(w.Retrying), screen.Number(w.Failed), w.URL, eventTypes(w),
			}
		},
	}.print(ctx, out, &c.remote, c.output, 0)
}
