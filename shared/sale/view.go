package sale

import (
	"slices"
	"strings"
	"time"
)

// Availability is all that the public learns about stock.
type Availability string

// AllHeld means that units may yet come back.
const (
	Available Availability = "available"
	AllHeld   Availability = "all_held"
	AllSold   Availability = "sold_out"
)

// Availability sums the counts up in a word.
func (c Counts) Availability() Availability {
	switch {
	case c.Available > 0:
		return Available
	case c.Held > 0:
		return AllHeld
	default:
		return AllSold
	}
}

// View is a sale as the API shows it. Counts are nil in the public view.
type View struct {
	ID         string    `json:"id"`
	ServerTime time.Time `json:"server_time"`
	State      State     `json:"state"`
	// Version is the edit ETag without its quotes.
	Version int64 `json:"version,omitzero"`
	Terms
	Queue *RoomView  `json:"queue,omitzero"`
	Pools []PoolView `json:"pools,omitempty"`
	SKUs  []SKUView  `json:"skus"`
	// SKUCount is how many SKUs matched, before any offset and limit.
	SKUCount int `json:"sku_count"`
}

// Whereabouts are the counts that selling changes.
type Whereabouts struct {
	Available int64 `json:"available"`
	Held      int64 `json:"held"`
	Sold      int64 `json:"sold"`
}

// PoolView is a pool with its counts.
type PoolView struct {
	PoolSpec
	*Whereabouts
}

// SKUView is a SKU with the counts of the pool that it draws on.
type SKUView struct {
	SKUSpec
	*Whereabouts
	Availability Availability `json:"availability"`
}

// Summary is a sale's line in a list. Its counts cover all SKUs.
type Summary struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	State     State     `json:"state"`
	StartsAt  time.Time `json:"starts_at,omitzero"`
	EndsAt    time.Time `json:"ends_at,omitzero"`
	Partition int       `json:"partition"`
	Counts
}

// NewPoolView shows a pool with its counts.
func NewPoolView(pool Pool, c Counts) PoolView {
	return PoolView{PoolSpec{ID: pool.Name, Stock: &c.Stock}, &Whereabouts{c.Available, c.Held, c.Sold}}
}

// Selection narrows a View to some of the SKUs. The zero value keeps them all.
type Selection struct {
	SKUs []string
	// Search matches any part of a SKU or its name, in any case.
	Search string
	Offset uint
	Limit  uint
}

// Select returns the chosen listings, and how many matched before paging.
func (c *Catalog) Select(s Selection) (listings []Listing, matched int, err error) {
	if len(s.SKUs) == 0 {
		listings = c.Listings
	}
	for _, sku := range s.SKUs {
		listing := c.Listing(sku)
		if listing == nil {
			return nil, 0, &Problem{Code: UnknownSKU, SKUs: []string{sku}}
		}
		listings = append(listings, *listing)
	}
	if search := strings.ToLower(s.Search); search != "" {
		listings = slices.DeleteFunc(slices.Clone(listings), func(l Listing) bool {
			return !strings.Contains(strings.ToLower(l.SKU), search) && !strings.Contains(strings.ToLower(l.Name), search)
		})
	}
	matched = len(listings)
	listings = listings[min(s.Offset, uint(matched)):]
	if s.Limit > 0 {
		listings = listings[:min(s.Limit, uint(len(listings)))]
	}
	return listings, matched, nil
}

// View shows the given listings, and the shared pools among counts.
func (c *Catalog) View(listings []Listing, counts map[PoolRef]Counts, now time.Time) View {
	view := View{ID: c.ID, ServerTime: now, State: c.State(now), Terms: c.Terms, SKUs: make([]SKUView, len(listings))}
	for i, l := range listings {
		pool := NewPoolView(c.Pool(l.Pool), counts[l.Pool])
		spec := SKUSpec{SKU: l.SKU, Name: l.Name, Price: l.Price, MaxPerBuyer: l.MaxPerBuyer, Stock: pool.Stock}
		if c.Pool(l.Pool).Kind == SharedPool {
			spec.Pool, spec.Stock = pool.ID, nil
		}
		view.SKUs[i] = SKUView{spec, pool.Whereabouts, counts[l.Pool].Availability()}
	}
	var shared []PoolRef
	for ref := range counts {
		if c.Pool(ref).Kind == SharedPool {
			shared = append(shared, ref)
		}
	}
	slices.Sort(shared)
	for _, ref := range shared {
		view.Pools = append(view.Pools, NewPoolView(c.Pool(ref), counts[ref]))
	}
	return view
}

// Conceal removes every figure about stock, leaving the public view.
func (v *View) Conceal() {
	v.Version, v.Pools, v.Phases = 0, nil, slices.Clone(v.Phases)
	for i := range v.Phases {
		v.Phases[i].MaxUnits = nil
	}
	for i := range v.SKUs {
		v.SKUs[i].Stock, v.SKUs[i].Whereabouts = nil, nil
	}
}

// Definition is the part of the view that can be edited.
func (v *View) Definition() Definition {
	def := Definition{ID: v.ID, Terms: v.Terms, SKUs: make([]SKUSpec, len(v.SKUs))}
	for _, pool := range v.Pools {
		def.Pools = append(def.Pools, pool.PoolSpec)
	}
	for i, sku := range v.SKUs {
		def.SKUs[i] = sku.SKUSpec
	}
	return def
}
