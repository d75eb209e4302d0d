package queue

import "github.com/onsale/onsale/shared/sale"

// Add fields at the end only: queued envelopes outlive their writer.
//
//msgp:vartuple Envelope Answer Receipt Spending Tallies Tally

// Sizes in the units of sale.Intent.Weight, which bounds bytes.
const (
	// MaxEnvelopeWeight leaves room for answers that replay larger orders.
	MaxEnvelopeWeight = 200 << 10
	// MaxBatchWeight keeps a batch within minPayload.
	MaxBatchWeight = 900 << 10

	minPayload = 1 << 20
)

// Envelope is the intents that waited together at one gateway.
type Envelope struct {
	ID sale.ID
	// Gateway is where the answer goes.
	Gateway sale.ID
	Intents []sale.Intent
}

// Answer has a verdict for each intent of an envelope.
type Answer struct {
	Envelope sale.ID
	Verdicts []sale.Verdict
}

// Receipt is a writer's reply. With neither field set, the batch is committed.
type Receipt struct {
	Rejection *sale.Rejection
	// Failure means that the writer does not know what became of the batch.
	Failure string
}

// Spending tells other gateways which rate limits were drawn on, by hash, once
// for each request.
type Spending struct {
	Gateway sale.ID
	Keys    []uint64
}

// Tallies count what one process answered since it last said.
type Tallies struct {
	Counts []Tally
}

// Tally counts one kind of answer for one sale.
type Tally struct {
	Sale   sale.Ref
	Result string
	Count  int64
}
