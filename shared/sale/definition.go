package sale

import (
	"cmp"
	"time"

	"golang.org/x/text/currency"
)

// Definition is a sale as its operator writes it.
type Definition struct {
	ID string `json:"id,omitempty"`
	Terms
	Pools []PoolSpec `json:"pools,omitempty"`
	SKUs  []SKUSpec  `json:"skus"`
}

// Terms are the rules that hold for a whole sale.
type Terms struct {
	Name             string       `json:"name"`
	Currency         string       `json:"currency"`
	StartsAt         time.Time    `json:"starts_at,omitzero"`
	EndsAt           time.Time    `json:"ends_at,omitzero"`
	HoldSeconds      int64        `json:"hold_seconds,omitzero"`
	MaxPerBuyer      *int64       `json:"max_per_buyer,omitzero"`
	MaxHoldsPerBuyer *int64       `json:"max_holds_per_buyer,omitzero"`
	AutoConfirm      bool         `json:"auto_confirm,omitzero"`
	Phases           []Phase      `json:"phases,omitempty"`
	WaitingRoom      *WaitingRoom `json:"waiting_room,omitzero"`
	Waitlist         *Waitlist    `json:"waitlist,omitzero"`
	// Rehearsal keeps the sale's orders out of events and webhooks.
	Rehearsal bool `json:"rehearsal,omitzero"`
}

// PoolSpec is stock that several SKUs share.
type PoolSpec struct {
	ID    string `json:"id"`
	Stock *int64 `json:"stock,omitzero"`
}

// SKUSpec is one thing on sale, with stock of its own or from a pool.
type SKUSpec struct {
	SKU         string `json:"sku"`
	Name        string `json:"name,omitempty"`
	Pool        string `json:"pool,omitempty"`
	Stock       *int64 `json:"stock,omitzero"`
	Price       int64  `json:"price"`
	MaxPerBuyer *int64 `json:"max_per_buyer,omitzero"`
}

// Phase is a stretch of a sale with its own door and its own cap.
type Phase struct {
	ID           string    `json:"id"`
	StartsAt     time.Time `json:"starts_at,omitzero"`
	EndsAt       time.Time `json:"ends_at,omitzero"`
	RequiresCode bool      `json:"requires_code,omitzero"`
	MaxUnits     *int64    `json:"max_units,omitzero"`
}

// WaitingRoom lets buyers in at a steady rate.
type WaitingRoom struct {
	AdmitPerMinute int64  `json:"admit_per_minute"`
	PassSeconds    *int64 `json:"pass_seconds,omitzero"`
	GraceSeconds   *int64 `json:"grace_seconds,omitzero"`
}

// Waitlist offers returned units to those who asked for them first.
type Waitlist struct {
	OfferSeconds *int64 `json:"offer_seconds,omitzero"`
}

const (
	defaultHoldSeconds  = 600
	defaultPassSeconds  = 600
	defaultGraceSeconds = 120
)

// ParseDefinition reads and checks a sale, filling in defaults. It takes a
// View too, so that a client can read a sale, edit it and send it back.
func ParseDefinition(data []byte) (Definition, error) {
	defaults := Terms{HoldSeconds: defaultHoldSeconds}
	def := Definition{Terms: defaults}
	if err := Decode(data, &def); err != nil {
		view := View{Terms: defaults}
		viewErr := Decode(data, &view)
		if view.ServerTime.IsZero() {
			return def, err
		}
		if viewErr != nil {
			return def, viewErr
		}
		def = view.Definition()
	}
	return def, def.check()
}

func (d *Definition) check() error {
	if d.SKUs == nil {
		return Invalidf("skus", "is required")
	}
	skus, pools := distinct{}, distinct{}
	return cmp.Or(
		d.Terms.check(),
		checkEach("pools", d.Pools, func(p *PoolSpec) error {
			return cmp.Or(RequireText("id", p.ID, MaxSKUBytes), pools.add("id", p.ID), checkStock(p.Stock))
		}),
		checkEach("skus", d.SKUs, func(s *SKUSpec) error { return cmp.Or(s.Check(), skus.add("sku", s.SKU)) }),
	)
}

// Check reports the first thing wrong with the SKU taken alone.
func (s *SKUSpec) Check() error {
	var source error
	switch {
	case s.Pool == "":
		source = checkStock(s.Stock)
	case s.Stock != nil:
		source = Invalidf("stock", "cannot be set on a SKU that draws on the pool %q", s.Pool)
	}
	return cmp.Or(
		RequireText("sku", s.SKU, MaxSKUBytes),
		CheckText("name", s.Name, MaxTextBytes),
		source,
		checkRange("price", s.Price, 0, MaxPrice),
		checkLimit("max_per_buyer", s.MaxPerBuyer),
	)
}

func checkStock(stock *int64) error {
	if stock == nil {
		return Invalidf("stock", "is required")
	}
	return checkRange("stock", *stock, 0, MaxStock)
}

func (t *Terms) check() error {
	if t.Currency != "" {
		unit, err := currency.ParseISO(t.Currency)
		if err != nil {
			return Invalidf("currency", "must be an ISO 4217 code, such as USD")
		}
		t.Currency = unit.String()
	}
	if len(t.Phases) > MaxPhases {
		return Invalidf("phases", "has more than %d entries", MaxPhases)
	}
	phases := distinct{}
	return cmp.Or(
		CheckText("name", t.Name, MaxTextBytes),
		checkWindow(t.StartsAt, t.EndsAt),
		checkRange("hold_seconds", t.HoldSeconds, 1, maxSeconds),
		checkLimit("max_per_buyer", t.MaxPerBuyer),
		checkLimit("max_holds_per_buyer", t.MaxHoldsPerBuyer),
		checkEach("phases", t.Phases, func(p *Phase) error { return cmp.Or(t.checkPhase(p), phases.add("id", p.ID)) }),
		t.WaitingRoom.check(),
		t.Waitlist.check(t.HoldSeconds),
	)
}

func (t *Terms) checkPhase(p *Phase) error {
	if !p.StartsAt.IsZero() && p.StartsAt.Before(t.StartsAt) {
		return Invalidf("starts_at", "is before the sale's; start the sale with its first phase and list the general sale as a phase too")
	}
	return cmp.Or(CheckID("id", p.ID), checkWindow(t.window(p)), checkLimit("max_units", p.MaxUnits))
}

func checkWindow(start, end time.Time) error {
	if !end.IsZero() && !end.After(start) {
		return Invalidf("ends_at", "must be after starts_at")
	}
	return nil
}

func (w *WaitingRoom) check() error {
	if w == nil {
		return nil
	}
	return cmp.Or(
		checkRange("waiting_room.admit_per_minute", w.AdmitPerMinute, 1, 60_000_000),
		checkSeconds("waiting_room.pass_seconds", &w.PassSeconds, defaultPassSeconds),
		checkSeconds("waiting_room.grace_seconds", &w.GraceSeconds, defaultGraceSeconds),
	)
}

func (w *Waitlist) check(holdSeconds int64) error {
	if w == nil {
		return nil
	}
	return checkSeconds("waitlist.offer_seconds", &w.OfferSeconds, holdSeconds)
}

func checkSeconds(field string, seconds **int64, fallback int64) error {
	*seconds = cmp.Or(*seconds, &fallback)
	return checkRange(field, **seconds, 1, maxSeconds)
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

type distinct map[string]bool

func (d distinct) add(field, name string) error {
	if d[name] {
		return Invalidf(field, "%q appears twice", name)
	}
	d[name] = true
	return nil
}
