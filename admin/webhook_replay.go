package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

type webhookReplay struct {
	ofWebhook
	Event nonEmpty `placeholder:"ID" help:"Send only this event."`
}

func (*webhookReplay) Help() string {
	return `Examples:

  onsale webhook replay shop
  onsale webhook replay shop --event evt_0000000106642f1c8a3b400000a1b2c3_2_0`
}

func (c *webhookReplay) Run(ctx context.Context, out io.Writer) error {
	result, err := call[api.Changed](ctx, &c.remote, client.Post(c.path("/replay"), &api.Replay{EventID: string(c.Event)}))
	if err != nil {
		return err
	}
	return say(out, c.output, result, "%s will be sent again.", screen.Count(result.Changed, "event"))
}
