package admin

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// ofHolds is the start of a command about many held orders.
type ofHolds struct {
	ofSale
	DryRun bool `help:"Count the holds that match and show the first, without changing them."`
	orderFilter
}

// swept is the result of such a command.
type swept struct {
	Holds  int64 `json:"holds"`
	DryRun bool  `json:"dry_run"`
	// First are the first that match, in a dry run.
	First []*sale.Order `json:"first,omitempty"`
}

const previewed = 20

// pin leaves out the orders made from now on, or a busy sale could keep the
// command going for ever. It returns the server's time.
func (c *ofHolds) pin(ctx context.Context) (time.Time, error) {
	view, err := c.view(ctx, c.Sale, 1)
	if c.CreatedBefore.IsZero() || c.CreatedBefore.After(view.ServerTime) {
		c.CreatedBefore = view.ServerTime
	}
	return view.ServerTime, err
}

// sweep sends the request for every page of holds. Verb is in the past tense.
func (c *ofHolds) sweep(ctx context.Context, out io.Writer, request client.Request, verb string) error {
	if c.DryRun {
		return c.preview(ctx, out, verb)
	}
	var result swept
	var progress screen.Progress
	request.Query = c.query()
	for page, err := range pages[api.Changed](ctx, &c.remote, request) {
		if result.Holds += page.Changed; err != nil {
			progress.Done()
			return fmt.Errorf("%w%s", err, flag(result.Holds > 0, "; some holds have been "+verb+", and running this again does the rest"))
		}
		progress.Tickf("%s %s", screen.Count(result.Holds, "hold"), verb)
	}
	progress.Done()
	return say(out, c.output, result, "%s %s.", screen.Count(result.Holds, "hold"), verb)
}

func (c *ofHolds) preview(ctx context.Context, out io.Writer, verb string) error {
	result, held := swept{DryRun: true}, c.orders(c.query())
	held.request.Query.Set("status", string(sale.Held))
	var progress screen.Progress
	for page, err := range pages[api.Orders](ctx, &c.remote, held.request) {
		if result.Holds += int64(len(page.Orders)); err != nil {
			progress.Done()
			return err
		}
		result.First = append(result.First, page.Orders[:min(len(page.Orders), previewed-len(result.First))]...)
		progress.Tickf("Counted %s", screen.Count(result.Holds, "hold"))
	}
	progress.Done()
	return show(out, c.output, result, func(p *screen.Page) {
		p.Linef("%s would be %s.%s", screen.Count(result.Holds, "hold"), verb, flag(result.Holds > previewed, " These are the first:"))
		if result.Holds > 0 {
			screen.Table(p, held.header, result.First, held.cells)
		}
	})
}
