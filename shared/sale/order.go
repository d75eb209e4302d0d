package sale

import (
	"slices"
	"time"
)

// Status is where an order stands.
type Status string

// The statuses of an order.
const (
	Held      Status = "held"
	Confirmed Status = "confirmed"
	Cancelled Status = "cancelled"
	Expired   Status = "expired"
	Refunded  Status = "refunded"
)

// Statuses lists every Status.
var Statuses = []Status{Held, Confirmed, Cancelled, Expired, Refunded}

// Order is a buyer's claim on some units.
type Order struct {
	ID               OrderID   `json:"id"`
	Sale             string    `json:"sale"`
	BuyerID          string    `json:"buyer_id"`
	Status           Status    `json:"status"`
	Version          int32     `json:"version"`
	Items            []Line    `json:"items"`
	Total            int64     `json:"total"`
	Currency         string    `json:"currency"`
	CreatedAt        time.Time `json:"created_at"`
	ExpiresAt        time.Time `json:"expires_at,omitzero"`
	PaymentReference string    `json:"payment_reference,omitzero"`
	Phase            string    `json:"phase,omitzero"`
	Metadata         Metadata  `json:"metadata,omitzero"`
	Key              string    `json:"-"`
	Code             string    `json:"-"`
	// Changes is empty until the order first changes; see History.
	Changes []Change `json:"-" msg:"-"`
}

// Line is the part of an order that concerns one SKU.
type Line struct {
	SKU       string `json:"sku"`
	Quantity  int64  `json:"quantity"`
	UnitPrice int64  `json:"unit_price"`
	Refunded  int64  `json:"refunded_quantity"`
	// Unrestocked counts the refunded units that stay sold.
	Unrestocked int64 `json:"unrestocked_quantity,omitzero"`
}

// Total is the price of the lines as ordered.
func Total(lines []Line) (total int64) {
	for _, line := range lines {
		total += line.Quantity * line.UnitPrice
	}
	return total
}

func (o *Order) buyer() Buyer { return Buyer{o.ID.Sale(), o.BuyerID} }

// Footprint lists the units that the order keeps from each pool. Whatever
// happens to an order, stock moves by the difference of its footprints, so no
// transition has stock arithmetic of its own to get wrong.
func (c *Catalog) Footprint(moves []Move, o *Order) []Move {
	var all Move
	for _, line := range o.Items {
		move := Move{Pool: c.Listing(line.SKU).Pool}
		switch o.Status {
		case Held:
			move.Held = line.Quantity
		case Confirmed, Refunded:
			move.Sold = line.Quantity - line.Refunded + line.Unrestocked
		case Cancelled, Expired:
		}
		all.add(move, 1)
		moves = append(moves, move)
	}
	if pool, ok := c.phasePool(o.Phase); ok {
		all.Pool = pool
		moves = append(moves, all)
	}
	return moves
}

// CodeUses is 1 while the order keeps a use of its code, else 0.
func (o *Order) CodeUses() int64 {
	if o.Code == "" || o.Status == Cancelled || o.Status == Expired {
		return 0
	}
	return 1
}

// counted is how many units of the SKU count against the buyer's limit. An
// empty SKU means all of them.
func (o *Order) counted(sku string) (units int64) {
	if o.Status != Held && o.Status != Confirmed {
		return 0
	}
	for _, line := range o.Items {
		if sku == "" || sku == line.SKU {
			units += line.Quantity - line.Refunded
		}
	}
	return units
}

// sameCart reports whether the order was placed for these items.
func (o *Order) sameCart(items []Item) bool {
	for _, line := range o.Items {
		if !slices.Contains(items, Item{line.SKU, line.Quantity}) {
			return false
		}
	}
	return len(items) == len(o.Items)
}
