package sale

import (
	"cmp"
	"strconv"
	"time"
)

// offerKeyPrefix is outside ASCII, so no client's key can collide with an offer's.
const offerKeyPrefix = "§waitlist-"

// Wish is what a buyer waits for.
type Wish struct {
	Item
	Code string `json:"code,omitempty"`
}

// Normalize checks the wish and tidies its code.
func (w *Wish) Normalize() error {
	w.Code = NormalizeCode(w.Code)
	return cmp.Or(w.check(), CheckText("code", w.Code, MaxCodeBytes))
}

// WaiterState is where a wait-list entry stands.
type WaiterState string

// The states of a wait-list entry.
const (
	WaiterWaiting  WaiterState = "waiting"
	WaiterOffered  WaiterState = "offered"
	WaiterAccepted WaiterState = "accepted"
	WaiterEnded    WaiterState = "ended"
)

// Waiter is an entry of the wait-list.
type Waiter struct {
	Seq     int64       `json:"-"`
	BuyerID string      `json:"buyer_id"`
	State   WaiterState `json:"state"`
	Item
	Code     string    `json:"-"`
	JoinedAt time.Time `json:"joined_at"`
	// Position counts from 1 among those waiting for the same pool.
	Position int64   `json:"position,omitzero"`
	OrderID  OrderID `json:"order_id,omitzero"`
}

// WaiterStateOf derives an entry's state from the status of its offer, which
// is empty if none was made.
func WaiterStateOf(offer Status) WaiterState {
	switch offer {
	case "":
		return WaiterWaiting
	case Held:
		return WaiterOffered
	case Confirmed, Refunded:
		return WaiterAccepted
	default:
		return WaiterEnded
	}
}

// Intent is the attempt that an offer makes for the waiter.
func (w *Waiter) Intent() *Intent {
	key := offerKeyPrefix + strconv.FormatInt(w.Seq, 10)
	return &Intent{BuyerID: w.BuyerID, Key: key, Items: []Item{w.Item}, Code: w.Code}
}

// MayWait refuses a waiter whom anything but stock keeps from buying. It also
// reports whether the units are there to be offered at once.
func (f *Facts) MayWait(c *Catalog, w *Waiter, admitted bool, now time.Time) (inStock bool, err error) {
	switch _, refusal := f.judge(c, w, admitted, now); {
	case refusal == nil || refusal.Code == SoldOut:
		return refusal == nil, nil
	default:
		return false, refusal
	}
}

// Capped reports whether every running phase has reached its cap.
func (f *Facts) Capped(c *Catalog, now time.Time) bool {
	for phase := range c.running(now) {
		if pool, ok := c.phasePool(phase.ID); !ok || f.Available[pool] > 0 {
			return false
		}
	}
	return true
}

func (f *Facts) judge(c *Catalog, w *Waiter, admitted bool, now time.Time) (*Order, *Problem) {
	order, intent := new(Order), w.Intent()
	intent.Admitted = admitted
	if refusal := f.draft(order, c, intent, now); refusal != nil {
		return nil, refusal
	}
	return order, f.shortfall(c, order, true)
}

// Offer holds units for the waiter if the rules allow it, and reports whether
// they did.
func (j *Journal) Offer(c *Catalog, w *Waiter, facts *Facts) bool {
	order, refusal := facts.judge(c, w, true, j.Now)
	if refusal != nil {
		return false
	}
	order.ExpiresAt = j.Now.Add(seconds(*c.Waitlist.OfferSeconds))
	j.create(c, order, entryKey{c.Ref, KindOffered, RoleSystem, ""})
	facts.take(c, order)
	w.OrderID = order.ID
	return true
}
