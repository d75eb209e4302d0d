package sale

import (
	"cmp"
	"slices"
	"time"
)

// Buyer names a buyer within one sale.
type Buyer struct {
	Sale Ref
	ID   string
}

// Facts are what PostgreSQL knew, at one instant, about the buyers, codes and
// pools that a Question named.
type Facts struct {
	Orders    map[Buyer][]*Order
	Codes     map[CodeKey]*Code
	Available map[PoolRef]int64
}

// Question lists the Facts that the rules will need, column by column.
type Question struct {
	Sales  []Ref
	Buyers []string
	// Keys narrows each buyer to one order. An empty key asks for them all.
	Keys      []string
	CodeSales []Ref
	Codes     []string
	Pools     []PoolRef
}

// NewQuestion returns an empty question with room for so many intents.
func NewQuestion(size int) Question {
	return Question{Sales: make([]Ref, 0, size), Buyers: make([]string, 0, size), Keys: make([]string, 0, size)}
}

// Ask adds what it takes to judge the intent, stock aside. A buyer's other orders
// are read only where a limit applies, as without one they can be any number.
func (q *Question) Ask(c *Catalog, in *Intent) {
	limited := c.MaxPerBuyer != nil || c.MaxHoldsPerBuyer != nil || slices.ContainsFunc(in.Items, func(item Item) bool {
		listing := c.Listing(item.SKU)
		return listing != nil && listing.MaxPerBuyer != nil
	})
	key := in.Key
	if limited {
		key = ""
	}
	q.Sales, q.Buyers, q.Keys = append(q.Sales, c.Ref), append(q.Buyers, in.BuyerID), append(q.Keys, key)
	if in.Code != "" && len(c.Phases) > 0 {
		q.CodeSales, q.Codes = append(q.CodeSales, c.Ref), append(q.Codes, in.Code)
	}
}

// AskWaiter adds what it takes to judge an offer to the waiter.
func (q *Question) AskWaiter(c *Catalog, w *Waiter) {
	q.Ask(c, w.Intent())
	if listing := c.Listing(w.SKU); listing != nil {
		q.Pools = append(q.Pools, listing.Pool)
	}
	for _, phase := range c.Phases {
		pool, _ := c.phasePool(phase.ID)
		q.Pools = append(q.Pools, pool)
	}
}

// AskRevival adds what it takes to judge a late payment for the order.
func (q *Question) AskRevival(c *Catalog, o *Order) {
	q.Ask(c, &Intent{BuyerID: o.BuyerID}) // With no key, it asks for all the buyer's orders.
	for _, move := range c.Footprint(nil, o) {
		q.Pools = append(q.Pools, move.Pool)
	}
	q.CodeSales, q.Codes = append(q.CodeSales, c.Ref), append(q.Codes, o.Code)
}

// Assume adds changes that are still on their way to PostgreSQL.
func (f *Facts) Assume(changes *Changes) {
	for _, order := range changes.Placed {
		f.Orders[order.buyer()] = append(f.Orders[order.buyer()], order)
	}
	for _, use := range changes.Codes {
		if code := f.Codes[CodeKey{use.Sale, use.Code}]; code != nil {
			code.Uses += use.Uses
		}
	}
}

// draft applies the rules that do not depend on what other carts get, and
// prices the order that the intent would become.
func (f *Facts) draft(o *Order, c *Catalog, in *Intent, at time.Time) *Problem {
	*o = Order{Sale: c.ID, BuyerID: in.BuyerID, Status: Held, Version: 1, Currency: c.Currency, Metadata: in.Metadata, Key: in.Key}
	var unknown []string
	for _, item := range in.Items {
		if listing := c.Listing(item.SKU); listing != nil {
			o.Items = append(o.Items, Line{SKU: item.SKU, Quantity: item.Quantity, UnitPrice: listing.Price})
		} else {
			unknown = append(unknown, item.SKU)
		}
	}
	switch {
	case unknown != nil:
		return &Problem{Code: UnknownSKU, SKUs: unknown}
	case c.State(at) != Open:
		return &Problem{Code: NotOpen}
	case c.WaitingRoom != nil && !in.Admitted:
		return &Problem{Code: AdmissionRequired}
	}
	o.Total = Total(o.Items)

	// Where phases overlap, a code is for a phase that takes one, and never falls
	// back on an open one: that would depend on which batch it came in.
	var open *Phase
	var tried bool
	for phase := range c.running(at) {
		switch {
		case !phase.RequiresCode:
			open = cmp.Or(open, phase)
		case f.Codes[CodeKey{c.Ref, in.Code}].opens(phase):
			o.Phase, o.Code = phase.ID, in.Code
			return nil
		default:
			tried = in.Code != ""
		}
	}
	if open == nil || tried {
		return &Problem{Code: CodeInvalid}
	}
	o.Phase = open.ID
	return nil
}

// counter names anything that a cart can run out of.
type counter struct {
	kind  counterKind
	pool  PoolRef
	buyer Buyer
	name  string
}

type counterKind uint8

const (
	keyCounter counterKind = iota
	codeCounter
	holdCounter
	limitCounter
	poolCounter
)

// claim is what a cart needs of one counter, and what the Facts leave of it.
type claim struct {
	counter
	need, left int64
}

// claims lists everything that a held order takes, most telling refusal
// first. New orders, revivals and wait-list offers all pass through here.
func (f *Facts) claims(claims []claim, c *Catalog, o *Order, newHold bool) []claim {
	buyer := Buyer{c.Ref, o.BuyerID}
	others := f.Orders[buyer]
	if o.Code != "" {
		code := counter{kind: codeCounter, buyer: Buyer{Sale: c.Ref}, name: o.Code}
		claims = append(claims, claim{code, 1, f.Codes[CodeKey{c.Ref, o.Code}].left()})
	}
	if newHold && c.MaxHoldsPerBuyer != nil {
		claims = append(claims, claim{counter{kind: holdCounter, buyer: buyer}, 1, *c.MaxHoldsPerBuyer - int64(len(others))})
	}
	limit := func(sku string, most *int64) {
		if most == nil {
			return
		}
		left := *most
		for _, other := range others {
			left -= other.counted(sku)
		}
		claims = append(claims, claim{counter{kind: limitCounter, buyer: buyer, name: sku}, o.counted(sku), left})
	}
	limit("", c.MaxPerBuyer)
	for _, line := range o.Items {
		limit(line.SKU, c.Listing(line.SKU).MaxPerBuyer)
	}

	first := len(claims)
	for _, move := range c.Footprint(make([]Move, 0, 4), o) {
		if i := slices.IndexFunc(claims[first:], func(cl claim) bool { return cl.pool == move.Pool }); i >= 0 {
			claims[first+i].need += move.Held
		} else {
			claims = append(claims, claim{counter{kind: poolCounter, pool: move.Pool}, move.Held, f.Available[move.Pool]})
		}
	}
	return claims
}

// refusal explains the counters that a cart fell short of.
func (f *Facts) refusal(c *Catalog, o *Order, short []counter) *Problem {
	switch kind := short[0].kind; kind {
	case codeCounter:
		return &Problem{Code: CodeInvalid}
	case holdCounter, limitCounter:
		problem := &Problem{Code: LimitReached}
		for _, other := range f.Orders[Buyer{c.Ref, o.BuyerID}] {
			if kind == holdCounter || other.counted("") > 0 {
				problem.OrderIDs = append(problem.OrderIDs, other.ID)
			}
		}
		problem.OrderIDs = problem.OrderIDs[max(0, len(problem.OrderIDs)-maxRefusedOrders):]
		return problem
	default:
		problem := &Problem{Code: SoldOut}
		for _, line := range o.Items {
			pool := c.Listing(line.SKU).Pool
			if slices.ContainsFunc(short, func(s counter) bool { return s.pool == pool || c.Pool(s.pool).Kind == PhasePool }) {
				problem.SKUs = append(problem.SKUs, line.SKU)
			}
		}
		return problem
	}
}

// shortfall judges one cart against the Facts alone.
func (f *Facts) shortfall(c *Catalog, o *Order, newHold bool) *Problem {
	var short []counter
	for _, cl := range f.claims(nil, c, o, newHold) {
		if cl.need > cl.left {
			short = append(short, cl.counter)
		}
	}
	if short == nil {
		return nil
	}
	return f.refusal(c, o, short)
}

// take makes the Facts reflect an order that has just got its units.
func (f *Facts) take(c *Catalog, o *Order) {
	for _, move := range c.Footprint(nil, o) {
		f.Available[move.Pool] += move.Available()
	}
	if code := f.Codes[CodeKey{c.Ref, o.Code}]; code != nil {
		code.Uses += o.CodeUses()
	}
	others := slices.DeleteFunc(f.Orders[o.buyer()], func(other *Order) bool { return other.ID == o.ID })
	f.Orders[o.buyer()] = append(others, o)
}

// Limited reports whether the sale has any limit per buyer.
func (c *Catalog) Limited() bool {
	return c.MaxPerBuyer != nil || c.MaxHoldsPerBuyer != nil || slices.ContainsFunc(c.Listings, func(l Listing) bool { return l.MaxPerBuyer != nil })
}

// OverLimit reports whether one buyer's orders exceed the sale's limits.
func (c *Catalog) OverLimit(orders []*Order) bool {
	all := Order{Status: Held}
	for _, o := range orders {
		if o.counted("") > 0 {
			all.Items = append(all.Items, o.Items...)
		}
	}
	if c.MaxHoldsPerBuyer != nil && int64(len(orders)) > *c.MaxHoldsPerBuyer {
		return true
	}
	return slices.ContainsFunc(new(Facts).claims(nil, c, &all, false), func(cl claim) bool {
		return cl.kind == limitCounter && cl.need > cl.left
	})
}
