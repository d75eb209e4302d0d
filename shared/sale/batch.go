package sale

import "github.com/google/uuid"

// ID names an envelope or a batch.
type ID [16]byte

// NewID returns a random ID that sorts by time, which keeps indexes compact.
func NewID() ID { return ID(uuid.Must(uuid.NewV7())) }

func (id ID) String() string { return uuid.UUID(id).String() }

// Cursor is the last message of a partition's stream that has been decided.
// A stream reuses sequence numbers after a loss; the time tells such twins apart.
type Cursor struct {
	Seq      uint64
	UnixNano int64
}

// Batch is what the reserver proposes and the writer commits, whole or not at
// all. Besides the changes it carries everything that they rest on.
type Batch struct {
	// ID is new each time a batch is decided; only a resend repeats it.
	ID        ID
	Partition int
	Epoch     int64
	From, To  Cursor
	// Seen is the last ledger entry that the reserver knew of.
	Seen      int64
	Revisions []Revision
	// Counts are those of the batch's pools before it. One that it loaded into
	// Redis is left out, unless some cart fell short.
	Counts  []PoolCount
	Changes Changes
	Decided []Decided
}

// Decided is the record of one envelope.
type Decided struct {
	Envelope ID
	Outcomes []byte
}

// Guard names a check that keeps a batch from committing.
type Guard string

// The writer's guards.
const (
	// GuardEpoch fails if the partition has a newer owner.
	GuardEpoch Guard = "epoch"
	// GuardCursor fails if the batch does not follow the last one.
	GuardCursor Guard = "cursor"
	// GuardStale fails if a rule, or a buyer's orders, changed meanwhile.
	GuardStale Guard = "stale"
	// GuardDrift fails if Redis's counts are not PostgreSQL's.
	GuardDrift Guard = "drift"
	// GuardStock fails if a pool or a code has less left than the batch takes.
	GuardStock Guard = "stock"
	// GuardDuplicate fails if a key has an order, or an envelope an outcome.
	GuardDuplicate Guard = "duplicate"
	// GuardData fails if PostgreSQL will never accept some of the orders.
	GuardData Guard = "data"
)

// Rejection says why a batch was not committed, and never will be as it is.
type Rejection struct {
	Guard  Guard
	Detail string
	// Orders are the ones that failed GuardData.
	Orders []OrderID
}

func (r *Rejection) Error() string {
	return "batch failed the " + string(r.Guard) + " guard: " + r.Detail
}

// Revision is the revision of a sale that a batch was decided by.
type Revision struct {
	Sale     Ref
	Revision int64
}

// PoolCount is a number of available units.
type PoolCount struct {
	Pool      PoolRef
	Available int64
}
