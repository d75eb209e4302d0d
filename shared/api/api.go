// Package api holds the bodies of the HTTP API that are not domain types, for
// the gateway and its clients to agree on.
package api

import (
	"time"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/inspect"
	"github.com/onsale/onsale/shared/sale"
)

// Problem is an RFC 9457 error.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	sale.Problem
}

// Pending is the body of a 202.
type Pending struct {
	Status   string `json:"status"`
	Location string `json:"location"`
}

// Payment is the body of a confirm.
type Payment struct {
	PaymentReference string `json:"payment_reference,omitempty"`
	Reason           string `json:"reason,omitempty"`
}

// Cancellation is the body of a cancel.
type Cancellation struct {
	Reason string `json:"reason,omitempty"`
}

// Extension is the body of an extend.
type Extension struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason,omitempty"`
}

// Refund is the body of a refund. Without items it is for all that is left.
type Refund struct {
	Items   []sale.Item `json:"items,omitzero"`
	Restock *bool       `json:"restock,omitzero"`
	Reason  string      `json:"reason,omitempty"`
}

// History is an order's changes, oldest first.
type History struct {
	Changes []sale.Change `json:"changes"`
}

// Paged is part of every listing. NextCursor is empty on the last page.
type Paged struct {
	NextCursor string `json:"next_cursor,omitempty"`
}

// The listings.
type (
	// Sales is a page of sales, newest first.
	Sales struct {
		Sales []sale.Summary `json:"sales"`
		Paged
	}
	// Orders is a page of orders, oldest first.
	Orders struct {
		Orders []*sale.Order `json:"orders"`
		Paged
	}
	// Ledger is a page of stock moves, newest first.
	Ledger struct {
		Lines []sale.LedgerLine `json:"lines"`
		Paged
	}
	// Codes is a page of presale codes.
	Codes struct {
		Codes []sale.Code `json:"codes"`
		Paged
	}
	// Places is a page of a waiting room, in order of arrival.
	Places struct {
		Places []sale.Place `json:"places"`
		Paged
	}
	// Waitlist is a page of wait-list entries, in order.
	Waitlist struct {
		Entries []*sale.Waiter `json:"entries"`
		Paged
	}
	// Events is a page of the feed, which always has a next cursor.
	Events struct {
		Events []event.Event `json:"events"`
		Paged
	}
	// Deliveries is a page of the events that a webhook has not accepted.
	Deliveries struct {
		Deliveries []*event.Delivery `json:"deliveries"`
		Paged
	}
	// Webhooks is all of them.
	Webhooks struct {
		Webhooks []event.Webhook `json:"webhooks"`
	}
	// Status is the state of all partitions.
	Status struct {
		Partitions []inspect.PartitionStatus `json:"partitions"`
	}
)

// Changed reports on a call that changes many things. Where it has a next
// cursor, call again with it.
type Changed struct {
	Changed int64 `json:"changed"`
	Paged
}

// Replay is the body of a replay. Without an id it is for every failed event.
type Replay struct {
	EventID string `json:"event_id,omitempty"`
}

// Activity is a sale's last two minutes, across all gateways, oldest first.
type Activity struct {
	Seconds []Second `json:"seconds"`
}

// Second counts attempts by result: ordered, replayed or a problem's code.
type Second struct {
	At      time.Time        `json:"at"`
	Results map[string]int64 `json:"results"`
}
