package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/token"
)

type console struct {
	output
	remote
}

func (*console) Help() string {
	return `For the next hour, anyone with the link can sign in as the operator.

Example:

  onsale console`
}

func (c *console) Run(ctx context.Context, out io.Writer) error {
	// A link made with the wrong key would only fail later, in the browser.
	if _, err := c.do(ctx, client.Get("/v1/webhooks", nil)); err != nil {
		return err
	}
	link, err := token.ConsoleLink(c.client.URL, c.client.Credential)
	if err != nil {
		return err
	}
	return say(out, c.output, struct {
		URL string `json:"url"`
	}{link}, "%s", link)
}
