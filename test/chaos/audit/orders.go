package audit

import (
	"slices"
	"time"
)

// checkBalances compares the stored counts with the replay, and the stock with
// what the operator put in.
func (a *auditor) checkBalances() {
	offered := map[string]int{}
	for _, p := range a.Sale.Pools {
		offered[p.ID] = p.Stock
	}
	for _, sku := range a.Sale.SKUs {
		offered[sku.SKU] = sku.Stock
	}
	for _, phase := range a.Sale.Phases {
		offered[phase.ID] = phase.MaxUnits
	}
	for _, restock := range a.Restocks {
		offered[restock.Pool] += restock.Units
	}
	for _, p := range a.pools {
		left := a.left(counter{pool, p.Name}, len(a.steps))
		if p != (poolRow{p.Name, offered[p.Name], left, 0, offered[p.Name] - left}) {
			a.broke("P2: no unit is stranded", "%+v, but the orders leave %d of %d", p, left, offered[p.Name])
		}
	}

	var spent []string
	for c := range a.levels {
		if c.kind == code && a.left(c, len(a.steps)) < 1 {
			spent = append(spent, c.name)
		}
	}
	slices.Sort(spent)
	if slices.Sort(a.spent); !slices.Equal(spent, a.spent) {
		a.broke("a code is spent by its order alone", "%d uses are on record, the orders make %d", len(a.spent), len(spent))
	}
}

// checkOrders asks of every stored order where it came from.
func (a *auditor) checkOrders() {
	keys := map[[2]string]string{}
	for _, o := range a.orders {
		key := [2]string{o.Buyer, o.Key}
		if twin := keys[key]; twin != "" {
			a.broke("P4: one key, one order", "%s and %s", twin, o.ID)
		}
		keys[key] = o.ID
		if o.Status != o.replayed {
			a.broke("P1: each unit moves once", "order %s is %s, the ledger says %q", o.ID, o.Status, o.replayed)
		}
		if o.Number == 0 && a.Sale.Waitlist != nil {
			continue
		}
		switch by := o.attempt; {
		case by == nil || !o.isFor(by.Cart):
			a.broke("P3: an order is what was asked for", "%+v", o)
		case by.Refusal != "":
			a.broke("P3: a refusal is final", "attempt %d heard %s and became order %s", by.Number, by.Refusal, o.ID)
		case a.Sale.WaitingRoom != nil && by.Pass == "":
			a.broke("no order without a pass", "attempt %d", by.Number)
		case o.CreatedAt.Before(by.Sent.Truncate(time.Microsecond)) || o.CreatedAt.After(a.steps[o.reached["held"]].at):
			a.broke("only PostgreSQL's clock counts", "attempt %d was sent at %s, its order made at %s", by.Number, by.Sent, o.CreatedAt)
		}
		if i, ok := o.reached["expired"]; ok && a.steps[i].at.Sub(o.CreatedAt) < time.Duration(a.Sale.HoldSeconds)*time.Second {
			a.broke("a hold lasts its time", "order %s expired after %s", o.ID, a.steps[i].at.Sub(o.CreatedAt))
		}
	}
}

func (o *order) isFor(c *Cart) bool {
	return o.Buyer == c.Buyer && o.Key == c.Key && o.Code == c.Code && slices.Equal(o.Items, c.Items)
}

// checkSightings finds the step behind every status that a client was shown,
// and so learns how far the sale had certainly come at each moment.
func (a *auditor) checkSightings() {
	slices.SortFunc(a.Sightings, func(x, y Sighting) int { return x.At.Compare(y.At) })
	a.known = []milestone{{step: 0}} // The sale had been stocked.
	for _, seen := range a.Sightings {
		o := a.orders[seen.Order]
		if o == nil {
			a.broke("P3: an order is never lost", "%s was shown as %s", seen.Order, seen.Status)
			continue
		}
		if seen.Status == HoldExpired {
			if _, revived := o.reached["confirmed"]; revived {
				a.broke("P3: a refusal is final", "order %s was revived despite hold_expired", o.ID)
			}
			continue
		}
		switch i, ok := o.reached[seen.Status]; {
		case !ok || a.steps[i].at.After(seen.At):
			a.broke("P3: an answer follows its commit", "order %s was shown as %s before it was", o.ID, seen.Status)
		case i > a.known[len(a.known)-1].step:
			a.known = append(a.known, milestone{seen.At, i})
		}
	}
}
