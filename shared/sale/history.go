package sale

import (
	"slices"
	"strings"
	"time"
)

// Change is a step in an order's history, with what it left behind.
type Change struct {
	Version          int32     `json:"version"`
	At               time.Time `json:"at"`
	Action           Action    `json:"action"`
	Status           Status    `json:"status"`
	Role             Role      `json:"role"`
	Reason           string    `json:"reason,omitzero"`
	ExpiresAt        time.Time `json:"expires_at,omitzero"`
	PaymentReference string    `json:"payment_reference,omitzero"`
	// Items, Key and NoRestock repeat the request of a refund.
	Items     []Item `json:"items,omitempty"`
	Key       string `json:"idempotency_key,omitzero"`
	NoRestock bool   `json:"no_restock,omitzero"`
}

// History lists the order's versions, oldest first. The first is stored only
// once there is a second, which keeps it off the path of a sale.
func (o *Order) History() []Change {
	if len(o.Changes) > 0 {
		return o.Changes
	}
	first := Change{Version: 1, At: o.CreatedAt, Action: place, Status: o.Status, Role: RoleBuyer, ExpiresAt: o.ExpiresAt}
	if strings.HasPrefix(o.Key, offerKeyPrefix) {
		first.Action, first.Role = offer, RoleSystem
	}
	return []Change{first}
}

// log makes o the version that follows before.
func (o *Order) log(before *Order, cmd *Command, now time.Time) {
	o.Version++
	o.Changes = append(slices.Clip(before.History()), Change{
		Version: o.Version, At: now, Action: cmd.Action, Status: o.Status, Role: cmd.Role, Reason: cmd.Reason,
		ExpiresAt: o.ExpiresAt, PaymentReference: cmd.PaymentReference,
		Items: cmd.Items, Key: cmd.Key, NoRestock: cmd.NoRestock,
	})
}

func (o *Order) underwent(action Action) bool {
	return slices.ContainsFunc(o.Changes, func(c Change) bool { return c.Action == action })
}

func (c *Change) sameRefund(cmd *Command) bool {
	missing := func(item Item) bool { return !slices.Contains(c.Items, item) }
	return c.NoRestock == cmd.NoRestock && len(c.Items) == len(cmd.Items) && !slices.ContainsFunc(cmd.Items, missing)
}

// AsOf replays the order's history up to an earlier version.
func (o *Order) AsOf(version int32) *Order {
	if version >= o.Version {
		return o
	}
	past := *o
	past.Changes, past.PaymentReference, past.Items = o.Changes[:version], "", nil
	for _, line := range o.Items {
		past.Items = append(past.Items, Line{SKU: line.SKU, Quantity: line.Quantity, UnitPrice: line.UnitPrice})
	}
	for _, change := range past.Changes {
		switch change.Action {
		case Confirm:
			past.PaymentReference = change.PaymentReference
		case Refund:
			_ = past.refund(&Command{Items: change.Items, NoRestock: change.NoRestock}) // It succeeded once.
		}
		past.Version, past.Status, past.ExpiresAt = change.Version, change.Status, change.ExpiresAt
	}
	return &past
}
