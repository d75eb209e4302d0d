package sale

import (
	"time"
)

// Round decides a batch of intents as if one by one, with a single visit to
// the stock: Add each intent, have the Demand served, then Settle.
//
// Carts in a batch compete for more than stock: for a buyer's limit, a code's
// uses, an idempotency key. Each of these becomes a counter beside the pools,
// so that a cart uses them up only if it gets its units too.
type Round struct {
	facts    *Facts
	attempts []attempt
	claims   []claim
	counters []counter // by their number in the Demand
}

type attempt struct {
	catalog *Catalog
	intent  *Intent
	order   Order
	refusal *Problem
	claims  int
}

// Demand is what a batch asks of the stock. Counters are numbered from zero:
// the pools first, then the allowances.
type Demand struct {
	Pools []PoolRef
	// Allowances are the starting values of counters that last for this batch.
	Allowances []int64
	// Carts has, for each cart, its number of claims, then for each claim a
	// counter and an amount.
	Carts []int64
}

// NewRound starts a round of about the given size.
func NewRound(facts *Facts, size int) *Round {
	return &Round{facts: facts, attempts: make([]attempt, 0, size), claims: make([]claim, 0, 2*size)}
}

// Add puts a normalized intent, which the queue accepted at the given time,
// behind those added before.
func (r *Round) Add(c *Catalog, in *Intent, at time.Time) {
	r.attempts = append(r.attempts, attempt{catalog: c, intent: in})
	a := &r.attempts[len(r.attempts)-1]
	buyer := Buyer{c.Ref, in.BuyerID}
	if r.facts.known(buyer, in.Key) != nil {
		return
	}
	if a.refusal = r.facts.draft(&a.order, c, in, at); a.refusal != nil {
		return
	}
	before := len(r.claims)
	r.claims = append(r.claims, claim{counter{kind: keyCounter, buyer: buyer, name: in.Key}, 1, 1})
	r.claims = r.facts.claims(r.claims, c, &a.order, true)
	a.claims = len(r.claims) - before
}

// Refuse gives the next place in the round to an intent that cannot be judged.
func (r *Round) Refuse(reason Reason) {
	r.attempts = append(r.attempts, attempt{refusal: &Problem{Code: reason}})
}

func (f *Facts) known(buyer Buyer, key string) *Order {
	for _, order := range f.Orders[buyer] {
		if order.Key == key {
			return order
		}
	}
	return nil
}

// Demand lists the claims of every cart that is still in the running. It
// leaves out allowances that are enough for everyone, as nearly all are.
func (r *Round) Demand() Demand {
	var d Demand
	numbers := map[counter]int64{}
	number := func(c counter) bool {
		_, seen := numbers[c]
		if !seen {
			numbers[c] = int64(len(r.counters))
			r.counters = append(r.counters, c)
		}
		return !seen
	}
	wanted := make(map[counter]int64, len(r.attempts))
	var scarce []claim
	for _, cl := range r.claims {
		if cl.kind == poolCounter {
			if number(cl.counter) {
				d.Pools = append(d.Pools, cl.pool)
			}
		} else if wanted[cl.counter] += cl.need; wanted[cl.counter] > cl.left {
			scarce = append(scarce, cl)
		}
	}
	for _, cl := range scarce {
		if number(cl.counter) {
			d.Allowances = append(d.Allowances, cl.left)
		}
	}

	d.Carts = make([]int64, 0, 3*len(r.attempts))
	claims := r.claims
	for i := range r.attempts {
		n := r.attempts[i].claims
		if n == 0 {
			continue
		}
		head := len(d.Carts)
		d.Carts = append(d.Carts, 0)
		for _, cl := range claims[:n] {
			if number, ok := numbers[cl.counter]; ok {
				d.Carts = append(d.Carts, number, cl.need)
				d.Carts[head]++
			}
		}
		claims = claims[n:]
	}
	return d
}

// Settle gives each intent its verdict, and records the new orders. shorts has,
// for each cart of the Demand, how many counters it fell short of, then those.
func (r *Round) Settle(shorts []int64, journal *Journal) []Verdict {
	verdicts := make([]Verdict, len(r.attempts))
	var short []counter
	for i := range r.attempts {
		a := &r.attempts[i]
		short = short[:0]
		if a.claims > 0 {
			for _, number := range shorts[1 : 1+shorts[0]] {
				short = append(short, r.counters[number])
			}
			shorts = shorts[1+len(short):]
		}
		verdicts[i] = r.settle(a, short, journal)
	}
	return verdicts
}

func (r *Round) settle(a *attempt, short []counter, journal *Journal) Verdict {
	if a.intent == nil {
		return Verdict{Refusal: a.refusal}
	}
	buyer := Buyer{a.catalog.Ref, a.intent.BuyerID}
	switch known := r.facts.known(buyer, a.intent.Key); {
	case known != nil && known.sameCart(a.intent.Items):
		return Verdict{Order: known, Replayed: true}
	case known != nil:
		return Verdict{Refusal: &Problem{Code: KeyReused}}
	case a.refusal != nil:
		return Verdict{Refusal: a.refusal}
	case len(short) > 0:
		return Verdict{Refusal: r.facts.refusal(a.catalog, &a.order, short)}
	}
	journal.place(a.catalog, &a.order)
	r.facts.Orders[buyer] = append(r.facts.Orders[buyer], &a.order)
	return Verdict{Order: &a.order}
}
