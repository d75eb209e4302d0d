package admin

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/admin/sheet"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type orderExport struct {
	ofSale
	Lines bool `help:"Write a row for each SKU of an order, with its unit price."`
	orderSearch
}

func (*orderExport) Help() string {
	return `Oldest first, with amounts in minor units and times in UTC. Text that a spreadsheet could take for a formula gets an apostrophe in front; --json writes one order a line, with all text exact.

Examples:

  onsale order export concert > orders.csv
  onsale order export concert --status confirmed --lines > to-ship.csv`
}

func (c *orderExport) Run(ctx context.Context, out io.Writer) error {
	if c.JSON {
		buffer := bufio.NewWriter(out)
		return cmp.Or(c.each(ctx, out, func(o *sale.Order) error { return screen.JSON(buffer, o) }), buffer.Flush())
	}
	csv := sheet.NewWriter(out)
	columns, write := "items quantity refunded_quantity total", writeOrder
	if c.Lines {
		columns, write = "sku quantity refunded_quantity unit_price", writeLines
	}
	header := strings.Fields("id sale buyer_id status " + columns + " currency created_at expires_at payment_reference phase metadata")
	if err := csv.Write(header...); err != nil {
		return err
	}
	if err := c.each(ctx, out, func(o *sale.Order) error { return write(csv, o) }); err != nil {
		return err
	}
	return csv.Flush()
}

func (c *orderExport) each(ctx context.Context, out io.Writer, write func(*sale.Order) error) error {
	var progress screen.Progress
	defer progress.Done()
	written := 0
	for page, err := range pages[api.Orders](ctx, &c.remote, client.Get(c.path("/orders"), c.query())) {
		for _, order := range page.Orders {
			err = cmp.Or(err, write(order))
		}
		if err != nil {
			return fmt.Errorf("%w%s", err, flag(written > 0, "; the export is incomplete"))
		}
		if written += len(page.Orders); !screen.IsTerminal(out) {
			progress.Tickf("Exported %s", screen.Count(written, "order"))
		}
	}
	return nil
}

func writeOrder(csv *sheet.Writer, o *sale.Order) error {
	var quantity, refunded int64
	for _, line := range o.Items {
		quantity, refunded = quantity+line.Quantity, refunded+line.Refunded
	}
	return writeRow(csv, o, cart(o), quantity, refunded, o.Total)
}

func writeLines(csv *sheet.Writer, o *sale.Order) (err error) {
	for _, line := range o.Items {
		err = cmp.Or(err, writeRow(csv, o, line.SKU, line.Quantity, line.Refunded, line.UnitPrice))
	}
	return err
}

func writeRow(csv *sheet.Writer, o *sale.Order, what string, quantity, refunded, amount int64) error {
	return csv.Write(o.ID.String(), o.Sale, o.BuyerID, string(o.Status), what, decimal(quantity), decimal(refunded), decimal(amount),
		o.Currency, timestamp(o.CreatedAt), timestamp(o.ExpiresAt), o.PaymentReference, o.Phase, screen.Clean(string(o.Metadata)))
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
