package sale

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"
)

// OrderID has the form of a UUID: four bytes of sale, seven of microseconds,
// two of rank within its batch, three of chance. A sale's orders are thus one
// stretch of the primary key, in the order they were decided, and neither
// listing nor expiry needs an index of its own.
type OrderID [16]byte

func newOrderID(sale Ref, at time.Time, rank int) OrderID {
	id := FirstOrderID(sale, at)
	binary.BigEndian.PutUint32(id[12:], rand.Uint32())
	binary.BigEndian.PutUint16(id[11:], uint16(rank))
	return id
}

// FirstOrderID sorts below the sale's orders created at or after the given
// time, and above its earlier ones.
func FirstOrderID(sale Ref, at time.Time) OrderID {
	var id OrderID
	binary.BigEndian.PutUint32(id[:], uint32(sale))
	binary.BigEndian.PutUint64(id[4:], uint64(min(max(at.UnixMicro(), 0), 1<<56-1))<<8)
	return id
}

// Orders is the half-open range of OrderIDs that belongs to the sale.
func (r Ref) Orders() (from, to OrderID) {
	return FirstOrderID(r, time.Time{}), FirstOrderID(r+1, time.Time{})
}

// ParseOrderID is the inverse of String.
func ParseOrderID(text string) (OrderID, error) {
	id, err := uuid.Parse(text)
	return OrderID(id), err
}

// Sale is the sale that the order belongs to.
func (id OrderID) Sale() Ref { return Ref(binary.BigEndian.Uint32(id[:])) }

func (id OrderID) String() string { return uuid.UUID(id).String() }

// MarshalText implements encoding.TextMarshaler.
func (id OrderID) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *OrderID) UnmarshalText(text []byte) error { return (*uuid.UUID)(id).UnmarshalText(text) }

// Compare sorts ids as PostgreSQL does: by sale, then by age.
func (id OrderID) Compare(other OrderID) int { return slices.Compare(id[:], other[:]) }
