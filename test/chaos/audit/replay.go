package audit

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// A counter is anything that must not go below zero.
type counter struct{ kind, name string }

const (
	pool  = "pool" // or a phase's cap
	code  = "code"
	units = "max_per_buyer"
	holds = "max_holds_per_buyer"
)

type move struct {
	counter
	by int
}

// step is one change to one order, or a restock.
type step struct {
	entry int
	kind  string
	at    time.Time
	order *order
	moves []move
	// lastSent is the latest that any attempt placed so far was sent.
	lastSent time.Time
}

func (s *step) moved(c counter) (by int) {
	for _, m := range s.moves {
		if m.counter == c {
			by += m.by
		}
	}
	return by
}

type level struct{ step, left int }

// timeline is the sale, step by step. The ledger gives the order of events; what
// each takes or returns is worked out here, from the orders' own lines.
type timeline struct {
	steps  []step
	levels map[counter][]level
	// known says how far clients knew the sale to have come, by time.
	known []milestone
}

type milestone struct {
	at   time.Time
	step int
}

type change struct{ from, kind string }

// changes are the legal ones. Each takes an order's units (-1) or returns them.
var changes = map[change]struct {
	to   string
	sign int
}{
	{"", "placed"}:            {"held", -1},
	{"", "offered"}:           {"held", -1},
	{"held", "confirmed"}:     {"confirmed", 0},
	{"held", "cancelled"}:     {"cancelled", +1},
	{"held", "expired"}:       {"expired", +1},
	{"expired", "cancelled"}:  {"cancelled", 0},
	{"expired", "revived"}:    {"confirmed", -1},
	{"confirmed", "refunded"}: {"refunded", +1},
}

func (a *auditor) replay() {
	a.timeline = &timeline{levels: map[counter][]level{}}
	attempts := map[int64]*Attempt{}
	for _, attempt := range a.Attempts {
		attempts[attempt.Number] = attempt
	}
	for n, e := range a.ledger {
		if e.Kind == "stocked" {
			s := step{entry: n, kind: e.Kind, at: e.At}
			for i, name := range e.Pools {
				s.moves = append(s.moves, move{counter{pool, name}, e.Stock[i]})
			}
			a.take(s)
		}
		for _, id := range e.Orders {
			o := a.orders[id]
			if o == nil {
				a.broke("P3: an order is never lost", "%s was %s and is gone", id, e.Kind)
				continue
			}
			effect, legal := changes[change{o.replayed, e.Kind}]
			if !legal {
				a.broke("P1: each unit moves once", "order %s was %s when %q", id, e.Kind, o.replayed)
				continue
			}
			o.attempt, o.replayed, o.reached[effect.to] = attempts[o.Number], effect.to, len(a.steps)
			a.take(step{entry: n, kind: e.Kind, at: e.At, order: o, moves: a.movesOf(o, e.Kind, effect.sign)})
			a.report.Seen["order "+e.Kind]++
		}
	}
}

func (a *auditor) movesOf(o *order, kind string, sign int) (moves []move) {
	for _, need := range a.needs(o.Buyer, o.Code, o.Items) {
		// A hold counts for ever, and a refund does not give the code back.
		isNew := kind == "placed" || kind == "offered"
		if need.kind == holds && !isNew || need.kind == code && kind == "refunded" {
			continue
		}
		moves = append(moves, move{need.counter, sign * need.by})
	}
	return moves
}

// needs lists what a cart takes, each counter once.
func (a *auditor) needs(buyer, withCode string, items []Item) (needs []move) {
	add := func(c counter, n int) {
		if i := slices.IndexFunc(needs, func(m move) bool { return m.counter == c }); i >= 0 {
			needs[i].by += n
		} else {
			needs = append(needs, move{c, n})
		}
	}
	for _, item := range items {
		add(a.poolOf(item.SKU), item.Quantity)
		for _, phase := range a.Sale.Phases {
			add(counter{pool, phase.ID}, item.Quantity)
		}
		if a.Sale.MaxPerBuyer > 0 {
			add(counter{units, buyer}, item.Quantity)
		}
	}
	if a.Sale.MaxHoldsPerBuyer > 0 {
		add(counter{holds, buyer}, 1)
	}
	if len(a.Sale.Phases) > 0 {
		add(counter{code, withCode}, 1)
	}
	return needs
}

func (a *auditor) poolOf(sku string) counter {
	i := slices.IndexFunc(a.Sale.SKUs, func(s SKU) bool { return s.SKU == sku })
	return counter{pool, cmp.Or(a.Sale.SKUs[i].Pool, sku)}
}

func (a *auditor) take(s step) {
	n := len(a.steps)
	if n > 0 {
		s.lastSent = a.steps[n-1].lastSent
	}
	if s.kind == "placed" && s.order.attempt != nil {
		s.lastSent = later(s.lastSent, s.order.attempt.Sent)
	}
	for _, m := range s.moves {
		left := a.left(m.counter, n) + m.by
		if a.levels[m.counter] = append(a.levels[m.counter], level{n, left}); left < 0 && m.by < 0 {
			a.broke("P1: no "+m.kind+" is exceeded", "%s has %d left at step %d", m.name, left, n)
		}
	}
	a.steps = append(a.steps, s)
}

// left is the counter's value after the given step.
func (a *auditor) left(c counter, step int) int {
	levels := a.levels[c]
	if i := sort.Search(len(levels), func(i int) bool { return levels[i].step > step }); i > 0 {
		return levels[i-1].left
	}
	switch c.kind {
	case code:
		return 1
	case units:
		return a.Sale.MaxPerBuyer
	case holds:
		return a.Sale.MaxHoldsPerBuyer
	default:
		return 0
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
