// Package rehearsal sends a crowd at a throwaway sale, and audits what each
// buyer was told.
package rehearsal

import (
	"errors"
	"time"

	"github.com/onsale/onsale/shared/sale"
)

// Plan describes the crowd and what it is after. Each buyer wants one unit.
type Plan struct {
	Buyers      int           `default:"20000" help:"How many buyers come, up to 5,000,000."`
	Units       int64         `default:"1000" help:"How many units there are; each buyer wants one."`
	Rate        int           `default:"2500" help:"Buyers a second."`
	Abandon     int           `default:"10" help:"Percent of winners who do not pay: half cancel, half let the hold expire."`
	Repeat      int           `default:"10" help:"Percent of winners who send their order again."`
	Async       int           `default:"1" help:"Percent of buyers who ask for a 202 and poll."`
	Hold        time.Duration `default:"2s" help:"How long a hold lasts, in whole seconds."`
	Patience    time.Duration `default:"30s" help:"How long a buyer keeps retrying."`
	Connections int           `default:"512" help:"Connections to open at most."`
}

const (
	maxBuyers = 5_000_000
	// maxAtOnce bounds memory. Later buyers start late, and their latency shows it.
	maxAtOnce = 20_000
	sku       = "unit"
)

// Validate is called by the command line parser.
func (p Plan) Validate() error {
	switch {
	case p.Buyers < 1 || p.Buyers > maxBuyers:
		return errors.New("--buyers must be between 1 and 5,000,000")
	case p.Units < 1 || p.Rate < 1 || p.Connections < 1 || p.Patience <= 0:
		return errors.New("--units, --rate, --connections and --patience must be above 0")
	case min(p.Abandon, p.Repeat, p.Async) < 0 || max(p.Abandon, p.Repeat, p.Async) > 100:
		return errors.New("--abandon, --repeat and --async are percentages, from 0 to 100")
	case p.Hold < time.Second || p.Hold%time.Second != 0:
		return errors.New("--hold must be whole seconds, at least 1s")
	}
	return nil
}

// Sale is the sale to create before the crowd runs. It has no buyer limit,
// which would hide a second order for the same key.
func (c *Crowd) Sale() sale.Definition {
	return sale.Definition{
		ID:    c.saleID,
		Terms: sale.Terms{Name: "Rehearsal", HoldSeconds: int64(c.plan.Hold / time.Second), Rehearsal: true},
		SKUs:  []sale.SKUSpec{{SKU: sku, Stock: &c.plan.Units}},
	}
}

// due is when the nth buyer arrives, counting from the start.
func (p Plan) due(n int) time.Duration { return time.Duration(n) * time.Second / time.Duration(p.Rate) }
