package admin

import (
	"errors"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/onsale/onsale/shared/sale"
)

// orderFilter is the flags that pick some of a sale's orders.
type orderFilter struct {
	Buyer         nonEmpty  `group:"Filters" placeholder:"ID" help:"Orders of this buyer."`
	SKU           nonEmpty  `group:"Filters" placeholder:"SKU" help:"Orders that include this SKU."`
	CreatedAfter  time.Time `group:"Filters" placeholder:"TIME" help:"Orders made from this time, such as 2027-03-01T10:00:00+09:00."`
	CreatedBefore time.Time `group:"Filters" placeholder:"TIME" help:"Orders made before this time."`
}

// nonEmpty is the text of a flag that narrows a command, so that --buyer "$UNSET"
// does not select everything.
type nonEmpty string

func (f *nonEmpty) Decode(ctx *kong.DecodeContext) error {
	if err := ctx.Scan.PopValueInto("text", (*string)(f)); err != nil {
		return err
	}
	if *f == "" {
		return errors.New("is empty")
	}
	return nil
}

func (f orderFilter) query() url.Values {
	return query(map[string]string{
		"buyer_id": string(f.Buyer), "sku": string(f.SKU),
		"created_after": timestamp(f.CreatedAfter), "created_before": timestamp(f.CreatedBefore),
	})
}

// orderSearch adds the filters that only make sense beyond held orders.
type orderSearch struct {
	orderFilter
	Status           nonEmpty `group:"Filters" placeholder:"STATUS" help:"held, confirmed, cancelled, expired or refunded."`
	PaymentReference nonEmpty `group:"Filters" placeholder:"REF" help:"Orders paid under this reference."`
}

func (s orderSearch) query() url.Values {
	q := s.orderFilter.query()
	maps.Copy(q, query(map[string]string{"status": string(s.Status), "payment_reference": string(s.PaymentReference)}))
	return q
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// cart is an order's lines in a few words.
func cart(o *sale.Order) string {
	lines := make([]string, len(o.Items))
	for i, line := range o.Items {
		lines[i] = decimal(line.Quantity) + " x " + line.SKU
	}
	return strings.Join(lines, ", ")
}
