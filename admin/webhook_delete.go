package admin

import (
	"context"
	"io"
	"net/http"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

type webhookDelete struct{ ofWebhook }

func (*webhookDelete) Help() string {
	return `Its undelivered events go with it; GET /v1/events still has them.

Example:

  onsale webhook delete shop`
}

func (c *webhookDelete) Run(ctx context.Context, out io.Writer) error {
	if _, err := c.do(ctx, client.Request{Method: http.MethodDelete, Path: c.path("")}); err != nil {
		return err
	}
	return say(out, c.output, api.Changed{Changed: 1}, "Deleted webhook %s.", c.Webhook)
}
