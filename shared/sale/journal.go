package sale

import (
	"cmp"
	"slices"
	"time"
)

// Changes is everything that one transaction writes about orders and stock.
type Changes struct {
	Entries []Entry
	Placed  []*Order
	Codes   []CodeUse
	// Updated holds the last version of each existing order that changed.
	Updated map[OrderID]*Order `msg:"-"`
}

// CodeUse takes uses of a code or, if negative, returns them.
type CodeUse struct {
	Sale Ref
	Code string
	Uses int64
}

// Journal adds changes to orders up into as few ledger entries as tell them.
type Journal struct {
	Changes
	// Now is the time of every change, by PostgreSQL's clock.
	Now time.Time

	entries map[entryKey]*tally
	codes   map[CodeKey]int
	rank    int
	moves   []Move
}

type entryKey struct {
	sale   Ref
	kind   Kind
	role   Role
	reason string
}

// tally locates an entry, and its move for each pool.
type tally struct {
	entry int
	moves map[PoolRef]int
}

// NewJournal returns an empty journal.
func NewJournal(now time.Time) *Journal {
	j := &Journal{Now: now}
	j.Drain()
	return j
}

// Drain returns the changes so far and leaves the journal empty.
func (j *Journal) Drain() Changes {
	changes := j.Changes
	j.Changes = Changes{Updated: map[OrderID]*Order{}}
	j.entries, j.codes = map[entryKey]*tally{}, map[CodeKey]int{}
	return changes
}

// place turns a buyer's draft into an order.
func (j *Journal) place(c *Catalog, o *Order) {
	if c.AutoConfirm {
		o.Status = Confirmed
	} else {
		o.ExpiresAt = j.Now.Add(seconds(c.HoldSeconds))
	}
	j.create(c, o, entryKey{c.Ref, KindPlaced, RoleBuyer, ""})
}

func (j *Journal) create(c *Catalog, o *Order, key entryKey) {
	// The id has room for 65,536 ranks; further ones spill into its time.
	o.ID = newOrderID(c.Ref, j.Now.Add(time.Duration(j.rank>>16)*time.Microsecond), j.rank)
	o.CreatedAt = j.Now
	j.rank++
	j.Placed = append(j.Placed, o)
	j.record(c, key, &Order{}, o)
}

// update records a change to an order. Without a kind, it moves no units and
// is no event, so the ledger does not hear of it.
func (j *Journal) update(c *Catalog, key entryKey, before, after *Order) {
	if j.Updated[after.ID] != nil {
		// Fresh entries keep an order's events in the order they happened.
		clear(j.entries)
	}
	j.Updated[after.ID] = after
	if key.kind != "" {
		j.record(c, key, before, after)
	}
}

func (j *Journal) record(c *Catalog, key entryKey, before, after *Order) {
	t := j.entries[key]
	if t == nil {
		t = &tally{entry: len(j.Entries), moves: map[PoolRef]int{}}
		j.entries[key] = t
		j.Entries = append(j.Entries, Entry{Sale: key.sale, Kind: key.kind, Role: key.role, Reason: key.reason})
	}
	entry := &j.Entries[t.entry]
	entry.Orders, entry.Versions = append(entry.Orders, after.ID), append(entry.Versions, after.Version)

	add := func(o *Order, sign int64) {
		j.moves = c.Footprint(j.moves[:0], o)
		for _, move := range j.moves {
			i, ok := t.moves[move.Pool]
			if !ok {
				i = len(entry.Moves)
				t.moves[move.Pool] = i
				entry.Moves = append(entry.Moves, Move{Pool: move.Pool})
			}
			entry.Moves[i].add(move, sign)
		}
	}
	add(before, -1)
	add(after, +1)

	if uses := after.CodeUses() - before.CodeUses(); uses != 0 {
		i, ok := j.codes[CodeKey{c.Ref, after.Code}]
		if !ok {
			i = len(j.Codes)
			j.codes[CodeKey{c.Ref, after.Code}] = i
			j.Codes = append(j.Codes, CodeUse{Sale: c.Ref, Code: after.Code})
		}
		j.Codes[i].Uses += uses
	}
}

// Net sums the entries' moves, one per pool, in the order of the pools.
func (c *Changes) Net() []Move {
	var moves []Move
	for _, entry := range c.Entries {
		moves = append(moves, entry.Moves...)
	}
	slices.SortFunc(moves, func(a, b Move) int { return cmp.Compare(a.Pool, b.Pool) })
	net := moves[:0]
	for _, move := range moves {
		if n := len(net); n > 0 && net[n-1].Pool == move.Pool {
			net[n-1].add(move, 1)
		} else {
			net = append(net, move)
		}
	}
	return net
}

// Frees reports whether the changes return any unit or allowance of the sale.
func (c *Changes) Frees(sale Ref) bool {
	return slices.ContainsFunc(c.Entries, func(e Entry) bool {
		return e.Sale == sale && (e.Kind == KindCancelled || e.Kind == KindExpired || e.Kind == KindRefunded)
	})
}
