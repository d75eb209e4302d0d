// Package event tells the ledger as a feed of events, and describes the
// webhooks that receive them. It does no I/O.
package event

import (
	"encoding/base64"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/onsale/onsale/shared/sale"
)

// Type says what happened.
type Type string

// The types of event.
const (
	OrderHeld       Type = "order.held"
	OrderConfirmed  Type = "order.confirmed"
	OrderCancelled  Type = "order.cancelled"
	OrderExpired    Type = "order.expired"
	OrderRefunded   Type = "order.refunded"
	WaitlistOffered Type = "waitlist.offered"
)

// Types lists every Type.
var Types = []Type{OrderHeld, OrderConfirmed, OrderCancelled, OrderExpired, OrderRefunded, WaitlistOffered}

// Event is a change to an order, with the order as that change left it.
type Event struct {
	// ID is the same in the feed and in every delivery.
	ID        string      `json:"id"`
	Type      Type        `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      *sale.Order `json:"data"`
}

// TypesOf lists the events that a ledger entry has for each of its orders.
// holds says whether the entry put units on hold.
func TypesOf(kind sale.Kind, holds bool) []Type {
	switch kind {
	case sale.KindOffered:
		return []Type{OrderHeld, WaitlistOffered}
	case sale.KindPlaced, sale.KindConfirmed, sale.KindRevived:
		if holds {
			return []Type{OrderHeld}
		}
		return []Type{OrderConfirmed}
	case sale.KindCancelled:
		return []Type{OrderCancelled}
	case sale.KindExpired:
		return []Type{OrderExpired}
	case sale.KindRefunded:
		return []Type{OrderRefunded}
	default:
		return nil
	}
}

// New returns the nth event about a version of an order.
func New(t Type, order *sale.Order, version int32, nth int) Event {
	return Event{
		ID: fmt.Sprintf("evt_%x_%d_%d", order.ID[:], version, nth), Type: t,
		Timestamp: order.History()[version-1].At, Data: order.AsOf(version),
	}
}

// Position is the next event to read in one partition's ledger.
type Position struct {
	Seq    int64 `json:"s"`
	Offset int   `json:"o,omitzero"`
}

// Cursor holds a Position per partition. Each ledger is gapless and committed
// in order, so no event can turn up behind a cursor. The zero value is the
// beginning.
type Cursor map[int16]Position

func (c Cursor) String() string {
	text, _ := json.Marshal(c, json.Deterministic(true)) // Numbers always marshal.
	return base64.RawURLEncoding.EncodeToString(text)
}

// ParseCursor is the inverse of String. The empty string is the beginning.
func ParseCursor(text string) (Cursor, error) {
	cursor := Cursor{}
	if text == "" {
		return cursor, nil
	}
	bad := sale.Invalidf("cursor", "is not one that this feed gave out")
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || sale.Decode(data, &cursor) != nil || cursor == nil {
		return nil, bad
	}
	for _, position := range cursor {
		if position.Offset < 0 {
			return nil, bad
		}
	}
	return cursor, nil
}
