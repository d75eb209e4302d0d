package sale

import (
	"cmp"
	"slices"
	"time"
)

// Action is something that happens to an order.
type Action string

// The actions that a Command can ask for.
const (
	Confirm Action = "confirm"
	Cancel  Action = "cancel"
	Extend  Action = "extend"
	// Prolong is the operator's Extend: more time, with no payment under way.
	Prolong Action = "prolong"
	Refund  Action = "refund"
	Expire  Action = "expire"
)

// The actions that only appear in an order's history.
const (
	place         Action = "place"
	offer         Action = "offer"
	refusePayment Action = "refuse_payment"
)

type transition struct {
	from   Status
	action Action
}

type effect struct {
	to   Status
	kind Kind
}

// transitions is every way in which an order can change.
var transitions = map[transition]effect{
	{Held, Confirm}:     {Confirmed, KindConfirmed},
	{Held, Cancel}:      {Cancelled, KindCancelled},
	{Held, Expire}:      {Expired, KindExpired},
	{Held, Extend}:      {to: Held},
	{Held, Prolong}:     {to: Held},
	{Expired, Confirm}:  {Confirmed, KindRevived},
	{Expired, Cancel}:   {Cancelled, KindCancelled},
	{Confirmed, Refund}: {Refunded, KindRefunded},
}

// Command asks for an Action on one order.
type Command struct {
	Order  OrderID
	Action Action
	Role   Role
	// BuyerID is the caller, if the role is RoleBuyer.
	BuyerID string
	// Only, if set, is the one status in which the command applies.
	Only             Status
	Reason           string
	PaymentReference string
	Until            time.Time
	// Items and Key make a refund partial.
	Items     []Item
	Key       string
	NoRestock bool
}

// Normalize checks the command's arguments and adds up lines on the same SKU.
func (cmd *Command) Normalize() (err error) {
	if (cmd.Action == Extend || cmd.Action == Prolong) && cmd.Until.IsZero() {
		return Invalidf("until", "is required")
	}
	cmd.Until = cmd.Until.UTC().Truncate(time.Microsecond)
	if cmd.Items == nil {
		cmd.Key = ""
	} else {
		cmd.Items, err = mergeItems(cmd.Items)
		err = cmp.Or(err, CheckKey(cmd.Key))
	}
	return cmp.Or(err,
		CheckText("reason", cmd.Reason, MaxTextBytes),
		CheckText("payment_reference", cmd.PaymentReference, MaxTextBytes))
}

// Revives reports whether the command needs Facts to be applied to the order.
func (cmd *Command) Revives(o *Order) bool {
	return cmd.Action == Confirm && o.Status == Expired && !o.underwent(refusePayment)
}

// Apply carries out a command and returns the order as it then stands. Facts
// are needed only if the command Revives the order. A refusal may be journalled
// too, so commit the journal whatever the error.
func (j *Journal) Apply(c *Catalog, o *Order, cmd *Command, facts *Facts) (*Order, error) {
	if cmd.Role == RoleBuyer && cmd.BuyerID != o.BuyerID {
		return nil, ErrNoOrder
	}
	if repeat, err := cmd.repeats(o); repeat {
		return o, err
	}
	effect, ok := transitions[transition{o.Status, cmd.Action}]
	if !ok || cmd.Only != "" && cmd.Only != o.Status {
		return o, Problemf(InvalidTransition, "cannot %s an order that is %s", cmd.Action, o.Status)
	}

	next := *o
	next.Status = effect.to
	var err error
	switch cmd.Action {
	case Confirm:
		next.PaymentReference, next.ExpiresAt = cmd.PaymentReference, time.Time{}
		if o.Status == Expired {
			err = j.revive(c, o, &next, cmd, facts)
		}
	case Cancel:
		if cmd.Role == RoleBuyer && o.underwent(Extend) {
			err = Problemf(InvalidTransition, "a payment is under way, so only the shop can cancel this order")
		}
	case Extend, Prolong:
		if cmd.Until.After(j.Now.Add(MaxHold)) {
			err = Invalidf("until", "is more than %d days away", MaxHold/(24*time.Hour))
		} else if cmd.Until.After(o.ExpiresAt) {
			next.ExpiresAt = cmd.Until
		}
	case Refund:
		err = next.refund(cmd)
	}
	if err == nil && next.Status == o.Status && len(o.Changes) >= maxChanges {
		err = Problemf(TooLarge, "an order is extended or refunded in part at most %d times", maxChanges)
	}
	if err != nil {
		return cmp.Or(j.Updated[o.ID], o), err
	}
	next.log(o, cmd, j.Now)
	j.update(c, entryKey{c.Ref, effect.kind, cmd.Role, cmd.Reason}, o, &next)
	return &next, nil
}

// ErrNoOrder also answers a buyer who asks for someone else's order.
var ErrNoOrder = Problemf(NotFound, "no such order")

// repeats recognises a command that has been carried out before, and says how
// to answer it.
func (cmd *Command) repeats(o *Order) (bool, error) {
	switch cmd.Action {
	case Confirm:
		if o.Status == Confirmed && cmd.PaymentReference != "" && cmd.PaymentReference != o.PaymentReference {
			return true, Problemf(AlreadyPaid, "the order was paid under another reference; refund this payment")
		}
		return o.Status == Confirmed, nil
	case Cancel:
		return o.Status == Cancelled, nil
	case Extend, Prolong:
		return o.Status == Held && !cmd.Until.After(o.ExpiresAt) && (cmd.Action == Prolong || o.underwent(Extend)), nil
	case Refund:
		if cmd.Key == "" {
			return o.Status == Refunded, nil
		}
		i := slices.IndexFunc(o.Changes, func(c Change) bool { return c.Key == cmd.Key })
		if i >= 0 && !o.Changes[i].sameRefund(cmd) {
			return true, Problemf(KeyReused, "this Idempotency-Key made another refund")
		}
		return i >= 0, nil
	default:
		return false, nil
	}
}

// revive takes an expired order's units back for a late payment. A refusal is
// final and goes on record: the shop will refund that payment, so no repeat of
// the call may succeed.
func (j *Journal) revive(c *Catalog, o, next *Order, cmd *Command, facts *Facts) error {
	refusal := Problemf(HoldExpired, "the hold expired and its units cannot be had again; refund this payment")
	if o.underwent(refusePayment) {
		return refusal
	}
	held := *o
	held.Status = Held
	short := facts.shortfall(c, &held, false)
	if short == nil {
		facts.take(c, next)
		return nil
	}
	lapsed := *o
	lapsed.log(o, &Command{Action: refusePayment, Role: cmd.Role, Reason: string(short.Code), PaymentReference: cmd.PaymentReference}, j.Now)
	j.update(c, entryKey{}, o, &lapsed)
	return refusal
}

// refund marks the command's items, or all that is left, as refunded.
func (o *Order) refund(cmd *Command) error {
	items := cmd.Items
	if items == nil {
		for _, line := range o.Items {
			items = append(items, Item{line.SKU, line.Quantity - line.Refunded})
		}
	}
	o.Items = slices.Clone(o.Items)
	for _, item := range items {
		i := slices.IndexFunc(o.Items, func(line Line) bool { return line.SKU == item.SKU })
		if i < 0 {
			return Problemf(UnknownSKU, "the order has no SKU %q", item.SKU)
		}
		line := &o.Items[i]
		if left := line.Quantity - line.Refunded; item.Quantity > left {
			return Problemf(InvalidTransition, "only %d of %q are left to refund", left, item.SKU)
		}
		line.Refunded += item.Quantity
		if cmd.NoRestock {
			line.Unrestocked += item.Quantity
		}
	}
	if slices.ContainsFunc(o.Items, func(line Line) bool { return line.Refunded < line.Quantity }) {
		o.Status = Confirmed
	}
	return nil
}
