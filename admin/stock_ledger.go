package admin

import (
	"context"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type stockLedger struct {
	ofSale
	SKU  nonEmpty `placeholder:"SKU" help:"Only the pool that this SKU draws on."`
	Kind nonEmpty `placeholder:"KIND" help:"placed, offered, confirmed, revived, cancelled, expired, refunded, stocked or repaired."`
	limited
}

func (*stockLedger) Help() string {
	return `A line is a change to one pool's counts. Orders that were decided together share a line.

Examples:

  onsale stock ledger concert
  onsale stock ledger concert --sku poster --kind stocked`
}

func (c *stockLedger) Run(ctx context.Context, out io.Writer) error {
	return listing[api.Ledger, sale.LedgerLine]{
		request: client.Get(c.path("/ledger"), query(map[string]string{"sku": string(c.SKU), "kind": string(c.Kind)})),
		rows:    func(page api.Ledger) []sale.LedgerLine { return page.Lines },
		none:    "No stock moves match.",
		header:  ">ENTRY AT KIND BY POOL >ORDERS >STOCK >AVAILABLE >HELD >SOLD REASON",
		cells: func(l sale.LedgerLine) []string {
			cells := []string{
				decimal(l.Seq), when(l.At), string(l.Kind), string(l.Role),
				flag(l.Pool.Kind == sale.PhasePool, "phase ") + l.Pool.Name, flag(l.Orders > 0, screen.Number(l.Orders)),
			}
			for _, change := range []int64{l.Stock, l.Available, l.Held, l.Sold} {
				cells = append(cells, flag(change != 0, signed(change)))
			}
			return append(cells, l.Reason)
		},
	}.print(ctx, out, &c.remote, c.output, c.Limit)
}
