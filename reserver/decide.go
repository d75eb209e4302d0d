package reserver

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/stock"
)

// decision is a batch, and what to tell the gateways once it is committed.
type decision struct {
	batch      sale.Batch
	started    time.Time
	deliveries []queue.Delivery
	envelopes  []*queue.Envelope
	verdicts   [][]sale.Verdict
}

// decide gives every intent a verdict, and takes the winners' stock in Redis.
func (o *owner) decide(ctx context.Context, at *progress, deliveries []queue.Delivery) (*decision, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	started := time.Now()
	// Reading after the envelopes have arrived is what makes "sold out" true:
	// any unit returned before a buyer asked is in this snapshot.
	snap, catalogs, err := o.read(ctx, at, deliveries)
	if err != nil {
		return nil, err
	}
	// The batch before this one may still be with its writer. This one is sent
	// only if that one commits, so it can count on it.
	if ahead := at.ahead; ahead != nil && ahead.ID != snap.LastBatch {
		snap.Facts.Assume(&ahead.Changes)
		for _, decided := range ahead.Decided {
			snap.Decided = append(snap.Decided, decided.Envelope)
		}
	}

	d := &decision{started: started, deliveries: deliveries, batch: sale.Batch{
		ID: sale.NewID(), Partition: o.partition, Epoch: o.epoch,
		From: at.cursor, To: deliveries[len(deliveries)-1].At, Seen: snap.LedgerSeq, Revisions: snap.Revisions,
	}}
	round := sale.NewRound(snap.Facts, countIntents(deliveries))
	done := snap.Decided
	for _, delivery := range deliveries {
		envelope := delivery.Envelope
		if envelope == nil || slices.Contains(done, envelope.ID) {
			continue
		}
		done, d.envelopes = append(done, envelope.ID), append(d.envelopes, envelope)
		for i := range envelope.Intents {
			intent := &envelope.Intents[i]
			if catalog := catalogs[intent.Sale]; catalog == nil || o.poisoned[intentID{envelope.ID, i}] {
				round.Refuse(sale.Unprocessable)
			} else {
				round.Add(catalog, intent, time.Unix(0, delivery.At.UnixNano))
			}
		}
	}

	var shorts []int64
	if d.batch.Counts, shorts, err = o.reserve(ctx, at, snap, d.batch.ID, round.Demand()); err != nil {
		return nil, err
	}
	journal := sale.NewJournal(snap.Now)
	verdicts := round.Settle(shorts, journal)
	d.batch.Changes = journal.Changes
	for _, envelope := range d.envelopes {
		own := verdicts[:len(envelope.Intents)]
		verdicts, d.verdicts = verdicts[len(own):], append(d.verdicts, own)
		packed, err := sale.OutcomesOf(own).MarshalMsg(nil)
		if err != nil {
			return nil, err
		}
		d.batch.Decided = append(d.batch.Decided, sale.Decided{Envelope: envelope.ID, Outcomes: packed})
	}
	at.cursor, at.ahead = d.batch.To, &d.batch
	return d, nil
}

func countIntents(deliveries []queue.Delivery) (n int) {
	for _, delivery := range deliveries {
		if delivery.Envelope != nil {
			n += len(delivery.Envelope.Intents)
		}
	}
	return n
}

// reserve brings Redis up to the snapshot and serves the demand, in one call.
// It returns the counts that the writer must check, and the shortfalls.
func (o *owner) reserve(ctx context.Context, at *progress, snap *postgres.Snapshot, batch sale.ID, demand sale.Demand) ([]sale.PoolCount, []int64, error) {
	moved := at.counts.follow(snap.Moved)
	maps.Copy(at.counts, snap.Available)
	r := &stock.Reservation{
		Last: at.stamp, Next: stock.Stamp{Seen: snap.LedgerSeq, Batch: batch},
		Load: at.counts.handOver(demand.Pools), Moved: moved, Demand: demand,
	}
	at.stamp = r.Next
	check, shorts, err := o.Stock.Reserve(ctx, o.partition, r)
	// The counts just loaded are PostgreSQL's own. Were one too high after all,
	// the commit would fail, but nothing else would stop a false refusal.
	if slices.ContainsFunc(shorts, func(n int64) bool { return n > 0 }) {
		for pool, available := range r.Load {
			check = append(check, sale.PoolCount{Pool: pool, Available: available})
		}
	}
	return check, shorts, err
}
