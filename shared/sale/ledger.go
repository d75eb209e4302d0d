package sale

import "time"

// Kind says what a ledger entry records.
type Kind string

// The kinds of ledger entry.
const (
	KindPlaced    Kind = "placed"
	KindOffered   Kind = "offered"
	KindConfirmed Kind = "confirmed"
	KindRevived   Kind = "revived"
	KindCancelled Kind = "cancelled"
	KindExpired   Kind = "expired"
	KindRefunded  Kind = "refunded"
	KindStocked   Kind = "stocked"
	KindRepaired  Kind = "repaired"
)

// Kinds lists every Kind.
var Kinds = []Kind{KindPlaced, KindOffered, KindConfirmed, KindRevived, KindCancelled, KindExpired, KindRefunded, KindStocked, KindRepaired}

// Role is who did something.
type Role string

// The roles. RoleSystem is onsale itself.
const (
	RoleBuyer  Role = "buyer"
	RoleShop   Role = "shop"
	RoleAdmin  Role = "admin"
	RoleSystem Role = "system"
)

// Move is a change to one pool's counts.
type Move struct {
	Pool              PoolRef
	Stock, Held, Sold int64
}

// Available is the change to the pool's available count.
func (m Move) Available() int64 { return m.Stock - m.Held - m.Sold }

func (m *Move) add(other Move, sign int64) {
	m.Stock += sign * other.Stock
	m.Held += sign * other.Held
	m.Sold += sign * other.Sold
}

// Entry is one row of the ledger: the same thing done to any number of a
// sale's orders, and the moves that it adds up to, one per pool.
type Entry struct {
	Sale   Ref
	Kind   Kind
	Role   Role
	Reason string
	// Key is the idempotency key of a stock adjustment.
	Key      string
	Moves    []Move
	Orders   []OrderID
	Versions []int32
}

// LedgerLine is one move of an entry, as the API shows it.
type LedgerLine struct {
	Seq       int64     `json:"seq"`
	At        time.Time `json:"at"`
	Kind      Kind      `json:"kind"`
	Role      Role      `json:"role"`
	Reason    string    `json:"reason,omitempty"`
	Orders    int       `json:"orders"`
	PoolRef   PoolRef   `json:"-"`
	Pool      Pool      `json:"pool"`
	Stock     int64     `json:"stock"`
	Available int64     `json:"available"`
	Held      int64     `json:"held"`
	Sold      int64     `json:"sold"`
}
