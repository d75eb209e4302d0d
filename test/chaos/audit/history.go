// Package audit holds what clients were told against PostgreSQL and the
// promises. It imports nothing of onsale, so that a mistake in the rules cannot
// vouch for itself.
//
// It compares the clients' times with PostgreSQL's, so both must share a clock.
package audit

import "time"

// Sale is the body of a PUT, and the terms that the auditor enforces.
type Sale struct {
	ID               string    `json:"id"`
	StartsAt         time.Time `json:"starts_at,omitzero"`
	HoldSeconds      int       `json:"hold_seconds"`
	MaxPerBuyer      int       `json:"max_per_buyer,omitzero"`
	MaxHoldsPerBuyer int       `json:"max_holds_per_buyer,omitzero"`
	Pools            []Pool    `json:"pools,omitzero"`
	SKUs             []SKU     `json:"skus"`
	// Phases has one at most, and each of its codes has one use.
	Phases      []Phase      `json:"phases,omitzero"`
	WaitingRoom *WaitingRoom `json:"waiting_room,omitzero"`
	Waitlist    *Waitlist    `json:"waitlist,omitzero"`
}

// The parts of a Sale.
type (
	Pool struct {
		ID    string `json:"id"`
		Stock int    `json:"stock"`
	}
	SKU struct {
		SKU   string `json:"sku"`
		Pool  string `json:"pool,omitzero"`
		Stock int    `json:"stock,omitzero"`
	}
	Phase struct {
		ID           string `json:"id"`
		RequiresCode bool   `json:"requires_code"`
		MaxUnits     int    `json:"max_units"`
	}
	WaitingRoom struct {
		AdmitPerMinute int `json:"admit_per_minute"`
	}
	Waitlist struct {
		OfferSeconds int `json:"offer_seconds"`
	}
)

// Item is a line of a cart or an order.
type Item struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

// Cart is what a buyer asks for under one idempotency key.
type Cart struct {
	Buyer, Key, Code string
	Items            []Item
	// Pass is the waiting room's, if the buyer has one.
	Pass string
}

// Attempt is one POST. Its Number travels in the metadata, which ties each order
// to the very attempt that made it.
type Attempt struct {
	*Cart
	Number int64
	// Accepted is when the POST got a 202 or a verdict, and Answered when the
	// verdict came. Both are zero if the outcome stayed unknown.
	Sent, Accepted, Answered time.Time
	// Ticket is the place in the stream that a 202 named.
	Ticket *Ticket
	// The verdict is an Order's id, or a Refusal's code.
	Order, Refusal string
	Short          []string
}

// Ticket is a place in a stream.
type Ticket struct{ Seq, Index int }

// Sighting is a reply that showed an order in some status, or refused to revive it.
type Sighting struct {
	Order, Status string
	At            time.Time
}

// HoldExpired is the Status of a Sighting that refused a late payment.
const HoldExpired = "hold_expired"

// Place is a reply of the waiting room. Position is 0 before the draw.
type Place struct {
	Buyer    string
	Position int
}

// Wish is a buyer's one entry in the wait-list, for a single unit.
type Wish struct {
	Buyer          string
	Sent, Accepted time.Time
}

// Restock is an adjustment that the operator was told had been made.
type Restock struct {
	Pool  string
	Units int
}

// History is everything that the clients of one sale were told.
type History struct {
	Sale      Sale
	Attempts  []*Attempt
	Sightings []Sighting
	Places    []Place
	Wishes    []Wish
	Restocks  []Restock
}

// Span is a stretch of time.
type Span struct{ From, To time.Time }

func (s Span) overlaps(from, to time.Time) bool { return !to.Before(s.From) && !from.After(s.To) }
