package gateway

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

const publishTimeout = 2 * time.Second

// publisher packs intents into envelopes, and brings their verdicts back.
type publisher struct {
	id      sale.ID
	queue   *queue.Queue
	batches *batcher[int, *attempt, fate]
	// hurry turns every wait into a 202.
	hurry   context.CancelFunc
	hurried context.Context

	mu       sync.Mutex
	expected map[sale.ID]chan []sale.Verdict
}

// attempt is an intent, and how long its buyer will wait for the verdict.
type attempt struct {
	intent   sale.Intent
	deadline time.Time
}

// fate is a committed verdict or, failing that, the intent's place in the queue.
type fate struct {
	verdict *sale.Verdict
	ticket  ticket
}

type attemptCall = call[*attempt, fate]

func newPublisher(id sale.ID, q *queue.Queue) *publisher {
	p := &publisher{id: id, queue: q, expected: map[sale.ID]chan []sale.Verdict{}}
	p.hurried, p.hurry = context.WithCancel(context.Background())
	p.batches = newBatcher(queue.MaxEnvelopeWeight, func(a *attempt) int { return a.intent.Weight() }, p.publish)
	return p
}

func (p *publisher) publish(partition int, calls []*attemptCall) error {
	envelope := &queue.Envelope{ID: sale.NewID(), Gateway: p.id, Intents: make([]sale.Intent, len(calls))}
	for i, c := range calls {
		envelope.Intents[i] = c.in.intent
	}
	// The answer can overtake the acknowledgement.
	answer := make(chan []sale.Verdict, 1)
	p.mu.Lock()
	p.expected[envelope.ID] = answer
	p.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), publishTimeout)
	defer cancel()
	seq, err := p.queue.Publish(ctx, partition, envelope)
	if err != nil {
		p.forget(envelope.ID)
		return err
	}
	envelopeSize.Observe(float64(len(calls)))
	// From here on the intents are accepted: they get their verdicts whether or
	// not this process lives to hear them.
	go p.await(ticket{Partition: partition, Seq: seq, Envelope: envelope.ID}, calls, answer)
	return nil
}

// await keeps one timer for the whole envelope, instead of one per buyer.
func (p *publisher) await(place ticket, calls []*attemptCall, answer <-chan []sale.Verdict) {
	defer p.forget(place.Envelope)
	waiting := slices.Clone(calls)
	for i, c := range calls {
		place.Index = i
		c.out.ticket = place
	}
	for {
		var due []*attemptCall
		now, next := time.Now(), maxWait
		waiting = slices.DeleteFunc(waiting, func(c *attemptCall) bool {
			if left := c.in.deadline.Sub(now); left > 0 && p.hurried.Err() == nil {
				next = min(next, left)
				return false
			}
			due = append(due, c)
			return true
		})
		if release(due); len(waiting) == 0 {
			return
		}
		select {
		case verdicts := <-answer:
			if len(verdicts) == len(calls) {
				for _, c := range waiting {
					c.out.verdict = &verdicts[c.out.ticket.Index]
				}
				release(waiting)
				return
			}
		case <-time.After(next):
		case <-p.hurried.Done():
		}
	}
}

func (p *publisher) answered(answer *queue.Answer) {
	if waiting := p.forget(answer.Envelope); waiting != nil {
		waiting <- answer.Verdicts
	}
}

func (p *publisher) forget(envelope sale.ID) chan<- []sale.Verdict {
	p.mu.Lock()
	defer p.mu.Unlock()
	answer := p.expected[envelope]
	delete(p.expected, envelope)
	return answer
}
