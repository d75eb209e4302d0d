package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/onsale/onsale/admin/salefile"
	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/sale"
)

type saleShow struct {
	ofSale
	Search string `placeholder:"TEXT" help:"Show only SKUs with this in their SKU or name."`
	Limit  *uint  `placeholder:"N" help:"Show this many SKUs at most; 0 for all (default: 100 in a table, else all)."`
	YAML   bool   `help:"Print a file for sale apply."`
}

func (*saleShow) Help() string {
	return `Examples:

  onsale sale show concert
  onsale sale show concert --search poster --json
  onsale sale show concert --yaml > concert.yaml`
}

func (c *saleShow) Run(ctx context.Context, out io.Writer) error {
	var limit uint
	switch {
	case c.JSON && c.YAML:
		return errors.New("give --json or --yaml, not both")
	case c.Limit != nil:
		limit = *c.Limit
	case !c.JSON && !c.YAML:
		limit = 100
	}
	view, err := call[sale.View](ctx, &c.remote, client.Get(c.path(""), query(map[string]string{"search": c.Search, "limit": fmt.Sprint(limit)})))
	if err != nil {
		return err
	}
	if c.YAML {
		return writeSaleFile(out, view)
	}
	return show(out, c.output, view, func(p *screen.Page) {
		describeTerms(p, view)
		describeStock(p, view)
	})
}

func writeSaleFile(out io.Writer, view sale.View) error {
	text, err := salefile.Format(view.Definition())
	if err == nil {
		_, err = fmt.Fprintf(out, "# Version %d. Prices are in minor units.\n%s", view.Version, text)
	}
	return err
}

func describeTerms(p *screen.Page, v sale.View) {
	p.Field("Sale", v.ID)
	p.Field("Name", v.Name)
	p.Field("State", string(v.State)+flag(v.Rehearsal, " (rehearsal)"))
	p.Field("Version", screen.Number(v.Version))
	p.Field("Starts", when(v.StartsAt))
	p.Field("Ends", when(v.EndsAt))
	if v.AutoConfirm {
		p.Field("Hold", "none; orders are confirmed at once")
	} else {
		p.Field("Hold", seconds(v.HoldSeconds))
	}
	p.Field("Units a buyer", optional(v.MaxPerBuyer))
	p.Field("Holds a buyer", optional(v.MaxHoldsPerBuyer))
	if v.WaitingRoom != nil {
		p.Field("Waiting room", fmt.Sprintf("admits %s a minute", screen.Number(v.WaitingRoom.AdmitPerMinute)))
	}
	if v.Waitlist != nil {
		p.Field("Wait-list", "offers last "+seconds(*v.Waitlist.OfferSeconds))
	}
	if len(v.Phases) > 0 {
		screen.Table(p, "PHASE STARTS ENDS >CAP CODE", v.Phases, func(phase sale.Phase) []string {
			return []string{phase.ID, when(phase.StartsAt), when(phase.EndsAt), optional(phase.MaxUnits), flag(phase.RequiresCode, "required")}
		})
	}
}

func seconds(n int64) string { return (time.Duration(n) * time.Second).String() }

func describeStock(p *screen.Page, v sale.View) {
	if len(v.Pools) > 0 {
		describePools(p, v.Pools...)
	}
	screen.Table(p, "SKU POOL >PRICE >LIMIT >STOCK >AVAILABLE >HELD >SOLD NAME", v.SKUs, func(s sale.SKUView) []string {
		cells := []string{s.SKU, s.Pool, money(s.Price, v.Currency), optional(s.MaxPerBuyer)}
		return append(append(cells, counts(s.Stock, s.Whereabouts)...), s.Name)
	})
	if more := v.SKUCount - len(v.SKUs); more > 0 {
		p.Linef("... and %s", screen.Count(more, "more SKU"))
	}
}

func describePools(p *screen.Page, pools ...sale.PoolView) {
	screen.Table(p, "POOL >STOCK >AVAILABLE >HELD >SOLD", pools, func(pool sale.PoolView) []string {
		return append([]string{pool.ID}, counts(pool.Stock, pool.Whereabouts)...)
	})
}

// counts are blank for a SKU that draws on a pool, where they would look like
// the SKU's own.
func counts(stock *int64, w *sale.Whereabouts) []string {
	if stock == nil || w == nil {
		return make([]string, 4)
	}
	return []string{screen.Number(*stock), screen.Number(w.Available), screen.Number(w.Held), screen.Number(w.Sold)}
}
