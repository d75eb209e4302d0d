package sale

import (
	"maps"
	"slices"
	"time"
)

// Ref is the number by which the stores know a sale.
type Ref int32

// PoolRef names a pool across all sales: its sale's Ref in the millions, its
// place in the sale's Catalog.Pools below. One index thus finds both a pool
// and all pools of a sale.
type PoolRef int64

const poolsPerSale = 1_000_000

// Pools is the half-open range of PoolRefs that belongs to the sale.
func (r Ref) Pools() (from, to PoolRef) {
	return PoolRef(r) * poolsPerSale, PoolRef(r+1) * poolsPerSale
}

// Sale is the sale that the pool belongs to.
func (p PoolRef) Sale() Ref { return Ref(p / poolsPerSale) }

// Index is the pool's place among those of its sale.
func (p PoolRef) Index() int { return int(p % poolsPerSale) }

// PoolKind says what a pool counts.
type PoolKind string

// A phase's cap is a pool like any other: carts draw on it, returns refill it
// and the ledger records both.
const (
	OwnPool    PoolKind = "sku"
	SharedPool PoolKind = "pool"
	PhasePool  PoolKind = "phase"
)

// Pool is a count of stock, by name.
type Pool struct {
	Kind PoolKind `json:"kind"`
	Name string   `json:"name"`
}

// Counts say where a pool's units are.
type Counts struct {
	Stock     int64 `json:"stock"`
	Available int64 `json:"available"`
	Held      int64 `json:"held"`
	Sold      int64 `json:"sold"`
}

// Listing is a SKU as stored.
type Listing struct {
	SKU         string  `json:"sku"`
	Name        string  `json:"name,omitempty"`
	Pool        PoolRef `json:"pool"`
	Price       int64   `json:"price,omitzero"`
	MaxPerBuyer *int64  `json:"max_per_buyer,omitzero"`
}

// Header is a sale without its SKUs.
type Header struct {
	Ref       Ref
	ID        string
	Partition int
	// Revision rises whenever the rules change.
	Revision int64
	// ListedIn is the revision that last changed a SKU or added a pool.
	ListedIn int64
	Mode     Mode
	// LimitsSince is when a buyer limit was last tightened. Earlier orders
	// may rightly exceed it.
	LimitsSince time.Time
	Terms
}

// Catalog is one revision of everything that the rules need to know about a
// sale. It never changes once built, so goroutines share it freely.
type Catalog struct {
	Header
	Listings []Listing
	Pools    []Pool

	listings map[string]int
	pools    map[Pool]PoolRef
}

// NewCatalog indexes a sale's listings and pools.
func NewCatalog(header Header, listings []Listing, pools []Pool) *Catalog {
	c := &Catalog{
		Header:   header,
		listings: make(map[string]int, len(listings)),
		pools:    make(map[Pool]PoolRef, len(pools)),
	}
	for _, pool := range pools {
		c.ensurePool(pool)
	}
	for _, listing := range listings {
		c.list(listing)
	}
	return c
}

// Under returns the same SKUs and pools under another header.
func (c *Catalog) Under(header Header) *Catalog {
	other := *c
	other.Header = header
	return &other
}

// InMode returns the same rules under another mode.
func (c *Catalog) InMode(mode Mode) *Catalog {
	other := c.Under(c.Header)
	other.Mode = mode
	return other
}

func (c *Catalog) clone() *Catalog {
	return &Catalog{c.Header, slices.Clone(c.Listings), slices.Clone(c.Pools), maps.Clone(c.listings), maps.Clone(c.pools)}
}

// Listing returns the SKU, or nil if the sale has none of that name.
func (c *Catalog) Listing(sku string) *Listing {
	if i, ok := c.listings[sku]; ok {
		return &c.Listings[i]
	}
	return nil
}

// Pool names one of the sale's pools.
func (c *Catalog) Pool(ref PoolRef) Pool { return c.Pools[ref.Index()] }

func (c *Catalog) ensurePool(pool Pool) PoolRef {
	ref, ok := c.pools[pool]
	if !ok {
		first, _ := c.Ref.Pools()
		ref = first + PoolRef(len(c.Pools))
		c.pools[pool] = ref
		c.Pools = append(c.Pools, pool)
	}
	return ref
}

func (c *Catalog) list(listing Listing) {
	if old := c.Listing(listing.SKU); old != nil {
		*old = listing
		return
	}
	c.listings[listing.SKU] = len(c.Listings)
	c.Listings = append(c.Listings, listing)
}

// phasePool is the cap that an order placed in the phase draws on.
func (c *Catalog) phasePool(phase string) (PoolRef, bool) {
	if phase == "" {
		return 0, false
	}
	ref, ok := c.pools[Pool{PhasePool, phase}]
	return ref, ok
}
