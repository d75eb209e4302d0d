package gateway

import (
	"context"
	"sync"
	"time"
)

const (
	// maxWaiting is how many calls a lane holds. It is below crowded, so that
	// one flooded sale leaves connections for the others.
	maxWaiting   = 12_000
	batchTimeout = 30 * time.Second
)

// batcher groups calls into batches, one at a time per lane. An idle lane sends
// at once; in a busy one, a batch is whatever arrived during the last.
type batcher[Lane comparable, In, Out any] struct {
	capacity int
	weigh    func(In) int
	send     sender[Lane, In, Out]

	mu    sync.Mutex
	lanes map[Lane]*lane[In, Out]
}

// sender must either fail, or see to it that each call is finished.
type sender[Lane comparable, In, Out any] func(Lane, []*call[In, Out]) error

type lane[In, Out any] struct {
	queued  []*call[In, Out]
	waiting int
	sending bool
}

type call[In, Out any] struct {
	in   In
	out  Out
	err  error
	done sync.WaitGroup
}

func (c *call[In, Out]) finish(out Out, err error) {
	c.out, c.err = out, err
	c.done.Done()
}

// newBatcher fills batches up to a total weight. With no weigh, each call is 1.
func newBatcher[Lane comparable, In, Out any](capacity int, weigh func(In) int, send sender[Lane, In, Out]) *batcher[Lane, In, Out] {
	if weigh == nil {
		weigh = func(In) int { return 1 }
	}
	return &batcher[Lane, In, Out]{capacity: capacity, weigh: weigh, send: send, lanes: map[Lane]*lane[In, Out]{}}
}

// eachCall makes a sender of a function that returns a result for each input.
func eachCall[Lane comparable, In, Out any](run func(context.Context, Lane, []In) ([]Out, error)) sender[Lane, In, Out] {
	return func(key Lane, calls []*call[In, Out]) error {
		ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
		defer cancel()
		ins := make([]In, len(calls))
		for i, c := range calls {
			ins[i] = c.in
		}
		outs, err := run(ctx, key, ins)
		if err != nil {
			return err
		}
		for i, c := range calls {
			c.finish(outs[i], nil)
		}
		return nil
	}
}

// do waits for the result of one call, or refuses at once if the lane is full.
func (b *batcher[Lane, In, Out]) do(key Lane, in In) (Out, error) {
	c := &call[In, Out]{in: in}
	c.done.Add(1)
	b.mu.Lock()
	l := b.lanes[key]
	if l == nil {
		l = new(lane[In, Out])
		b.lanes[key] = l
	}
	if l.waiting >= maxWaiting {
		b.mu.Unlock()
		return c.out, errBusy
	}
	l.waiting++
	l.queued = append(l.queued, c)
	if !l.sending {
		l.sending = true
		go b.drain(key, l)
	}
	b.mu.Unlock()

	c.done.Wait()
	b.mu.Lock()
	if l.waiting--; l.waiting == 0 {
		delete(b.lanes, key)
	}
	b.mu.Unlock()
	return c.out, c.err
}

func (b *batcher[Lane, In, Out]) drain(key Lane, l *lane[In, Out]) {
	for batch := b.next(l); len(batch) > 0; batch = b.next(l) {
		err := b.send(key, batch)
		if err == nil {
			continue
		}
		// Those behind would each wait out the same time-out in turn.
		b.mu.Lock()
		batch, l.queued = append(batch, l.queued...), nil
		b.mu.Unlock()
		for _, c := range batch {
			c.finish(c.out, err)
		}
	}
}

func (b *batcher[Lane, In, Out]) next(l *lane[In, Out]) (batch []*call[In, Out]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := 0
	for weight := 0; n < len(l.queued); n++ {
		if weight += b.weigh(l.queued[n].in); weight > b.capacity && n > 0 {
			break
		}
	}
	batch, l.queued, l.sending = l.queued[:n:n], l.queued[n:], n > 0
	return batch
}
