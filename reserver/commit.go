package reserver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

// finish commits a decision and answers it. A crash before the commit leaves
// it to be decided again; a crash after it leaves its buyers with a 202, whose
// look-up finds the stored outcome.
func (o *owner) finish(ctx context.Context, d *decision) error {
	if err := o.commit(ctx, &d.batch); err != nil {
		return err
	}
	o.answer(d)
	o.report(d.batch.From, d.deliveries)
	batchSeconds.Observe(time.Since(d.started).Seconds())
	batchSize.Observe(float64(countIntents(d.deliveries)))
	return nil
}

// commit sends the same batch until a writer says what became of it. Giving up
// is safe too, since the cursor admits only one successor; it merely costs the
// buyers their answers if the batch did commit.
func (o *owner) commit(ctx context.Context, batch *sale.Batch) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := o.committer.Commit(ctx, batch)
		if _, final := errors.AsType[*sale.Rejection](err); final {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(newBackOff()), backoff.WithMaxElapsedTime(10*time.Second))
	return err
}

// quarantine marks the intents behind orders that can never be stored, to be
// refused when they are decided again.
func (o *owner) quarantine(d *decision, cause error) {
	rejection, ok := errors.AsType[*sale.Rejection](cause)
	if !ok {
		return
	}
	for e, verdicts := range d.verdicts {
		for i, verdict := range verdicts {
			if verdict.Order != nil && slices.Contains(rejection.Orders, verdict.Order.ID) {
				o.poisoned[intentID{d.envelopes[e].ID, i}] = true
			}
		}
	}
}

func (o *owner) answer(d *decision) {
	results := map[queue.Tally]int64{}
	for e, envelope := range d.envelopes {
		if err := o.Queue.SendAnswer(envelope.Gateway, &queue.Answer{Envelope: envelope.ID, Verdicts: d.verdicts[e]}); err != nil {
			o.log.Warn("could not answer a gateway", "error", err)
		}
		for i, verdict := range d.verdicts[e] {
			results[queue.Tally{Sale: envelope.Intents[i].Sale, Result: resultOf(verdict)}]++
			if verdict.Refusal != nil && verdict.Refusal.Code == sale.Unprocessable {
				o.log.Error("refused an unprocessable intent", "envelope", envelope.ID, "index", i)
			}
		}
	}
	for tally, n := range results {
		attempts.WithLabelValues(tally.Result).Add(float64(n))
		o.score.Add(tally.Sale, tally.Result, n)
	}
}

func resultOf(v sale.Verdict) string {
	switch {
	case v.Refusal != nil:
		return string(v.Refusal.Code)
	case v.Replayed:
		return queue.Replayed
	default:
		return queue.Ordered
	}
}

// report raises the alarm about messages that were garbage or missing.
func (o *owner) report(last sale.Cursor, deliveries []queue.Delivery) {
	for _, delivery := range deliveries {
		if delivery.Envelope == nil {
			garbage.Inc()
			o.log.Error("skipped a message that is no envelope", "seq", delivery.At.Seq)
		}
		if delivery.At.Seq > last.Seq+1 {
			streamLosses.Inc()
			o.log.Error("the stream has a gap", "after", last.Seq, "before", delivery.At.Seq)
		}
		last = delivery.At
	}
}
