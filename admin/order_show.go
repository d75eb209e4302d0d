package admin

import (
	"context"
	"io"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// ofOrder is the start of a command about one order.
type ofOrder struct {
	Order string `arg:"" help:"The order's id."`
	output
	remote
}

func (c *ofOrder) path(rest string) string { return "/v1/orders/" + url.PathEscape(c.Order) + rest }

func (c *ofOrder) read(ctx context.Context) (sale.Order, error) {
	return call[sale.Order](ctx, &c.remote, client.Get(c.path(""), nil))
}

// change sends a request that answers with the order.
func (c *ofOrder) change(ctx context.Context, out io.Writer, request client.Request) error {
	order, err := call[sale.Order](ctx, &c.remote, request)
	if err != nil {
		return err
	}
	return show(out, c.output, &order, func(p *screen.Page) { describeOrder(p, &order) })
}

type orderShow struct{ ofOrder }

func (*orderShow) Help() string {
	return `Example:

  onsale order show 00000001-0664-2f1c-8a3b-400000a1b2c3`
}

func (c *orderShow) Run(ctx context.Context, out io.Writer) error {
	order, err := c.read(ctx)
	if err != nil {
		return err
	}
	history, err := call[api.History](ctx, &c.remote, client.Get(c.path("/history"), nil))
	if err != nil {
		return err
	}
	result := struct {
		Order   jsontext.Value `json:",embed"`
		History []sale.Change  `json:"history"`
	}{order.AppendJSON(nil), history.Changes}
	return show(out, c.output, &result, func(p *screen.Page) {
		describeOrder(p, &order)
		screen.Table(p, "AT ACTION STATUS BY REASON", history.Changes, func(change sale.Change) []string {
			return []string{when(change.At), string(change.Action), string(change.Status), string(change.Role), change.Reason}
		})
	})
}

func describeOrder(p *screen.Page, o *sale.Order) {
	p.Field("Order", o.ID.String())
	p.Field("Sale", o.Sale)
	p.Field("Phase", o.Phase)
	p.Field("Buyer", o.BuyerID)
	p.Field("Status", string(o.Status)+flag(o.Status == sale.Held, " until "+when(o.ExpiresAt)))
	p.Field("Total", money(o.Total, o.Currency))
	p.Field("Payment", o.PaymentReference)
	p.Field("Metadata", string(o.Metadata))
	screen.Table(p, "SKU >QUANTITY >PRICE >REFUNDED", o.Items, func(line sale.Line) []string {
		return []string{line.SKU, screen.Number(line.Quantity), money(line.UnitPrice, o.Currency), flag(line.Refunded > 0, screen.Number(line.Refunded))}
	})
}
