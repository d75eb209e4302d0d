package sale

import (
	"slices"
	"time"
)

// Query picks a page of a sale's orders. Zero fields match every order.
type Query struct {
	BuyerID          string
	Status           Status
	PaymentReference string
	SKU              string
	CreatedAfter     time.Time
	CreatedBefore    time.Time
	After            OrderID
	Limit            int
}

// Check refuses a status that does not exist.
func (q *Query) Check() error {
	if q.Status != "" && !slices.Contains(Statuses, q.Status) {
		return Invalidf("status", "must be one of %v", Statuses)
	}
	return nil
}

// CheckPageSize accepts the limit parameter of a listing.
func CheckPageSize(limit int) error { return checkRange("limit", int64(limit), 1, MaxPageSize) }
