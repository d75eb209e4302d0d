package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/event"
)

// ofWebhook is the start of a command about one webhook.
type ofWebhook struct {
	Webhook string `arg:"" help:"The webhook's id."`
	output
	remote
}

func (c *ofWebhook) path(rest string) string {
	return "/v1/webhooks/" + url.PathEscape(c.Webhook) + rest
}

type webhookPut struct {
	ofWebhook
	Receiver string       `arg:"" help:"The URL to send events to."`
	Events   []event.Type `placeholder:"TYPE" help:"Send only these: order.held, order.confirmed, order.cancelled, order.expired, order.refunded, waitlist.offered."`
}

func (*webhookPut) Help() string {
	return `The receiver checks signatures with the secret, which stays the same when a webhook is changed. This also enables a webhook that its receiver disabled with a 410.

Examples:

  onsale webhook put shop https://shop.example/hooks/onsale
  onsale webhook put mail https://shop.example/hooks/mail --events order.expired,waitlist.offered`
}

func (c *webhookPut) Run(ctx context.Context, out io.Writer) error {
	webhook, err := call[event.Webhook](ctx, &c.remote, client.Put(c.path(""), &event.Subscription{URL: c.Receiver, Events: c.Events}))
	if err != nil {
		return err
	}
	return show(out, c.output, webhook, func(p *screen.Page) {
		p.Field("Webhook", webhook.ID)
		p.Field("URL", webhook.URL)
		p.Field("Events", eventTypes(webhook))
		p.Field("Secret", webhook.Secret)
	})
}

func eventTypes(webhook event.Webhook) string {
	return cmp.Or(strings.Trim(fmt.Sprint(webhook.Events), "[]"), "all")
}
