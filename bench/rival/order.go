package rival

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
)

const (
	unitPrice = 1900
	holdTime  = 10 * time.Minute
)

// An order is encoded as onsale's reply is, so that both write as many bytes.
type order struct {
	ID        uuid.UUID `json:"id"`
	Sale      string    `json:"sale"`
	Buyer     string    `json:"buyer_id"`
	Key       string    `json:"-"`
	Status    string    `json:"status"`
	Version   int       `json:"version"`
	Items     []item    `json:"items"`
	Total     int       `json:"total"`
	Currency  string    `json:"currency"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

type item struct {
	SKU       string `json:"sku"`
	Quantity  int    `json:"quantity"`
	UnitPrice int    `json:"unit_price"`
}

// newOrder sorts the items by SKU, which is the order that locks are taken in.
func newOrder(sale, buyer, key string, items []item) (*order, error) {
	if buyer == "" || key == "" || len(items) == 0 {
		return nil, errors.New("buyer_id, items and an Idempotency-Key are required")
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.SKU, b.SKU) })
	o := &order{
		ID: uuid.Must(uuid.NewV7()), Sale: sale, Buyer: buyer, Key: key,
		Status: "held", Version: 1, Items: items, Currency: "USD", CreatedAt: time.Now(),
	}
	o.ExpiresAt = o.CreatedAt.Add(holdTime)
	for i := range items {
		if items[i].Quantity < 1 || i > 0 && items[i].SKU == items[i-1].SKU {
			return nil, errors.New("items need distinct SKUs and positive quantities")
		}
		items[i].UnitPrice = unitPrice
		o.Total += unitPrice * items[i].Quantity
	}
	return o, nil
}

// earlier returns the stored order that o is a retry of.
func (o *order) earlier(id uuid.UUID, items []item, createdAt time.Time) *order {
	e := *o
	e.ID, e.Items, e.CreatedAt, e.ExpiresAt = id, items, createdAt, createdAt.Add(holdTime)
	return &e
}

// lines returns the items as columns, for unnest.
func (o *order) lines() (skus []string, quantities []int) {
	for _, it := range o.Items {
		skus, quantities = append(skus, it.SKU), append(quantities, it.Quantity)
	}
	return skus, quantities
}
