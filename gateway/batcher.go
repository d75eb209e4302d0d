package gateway

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// maxWaiting is how many calls a lane holds. It is below crowded, so that
	// one flooded sale leaves connections for the others.
	maxWaiting   = 12_000
	batchTimeout = 30 * time.Second
	worthwhile   = 160
	linger       = 20 * time.Millisecond
)

// batcher groups calls into batches, sent one at a time per lane. It follows
// Nagle's rule: an idle lane sends at once, but while earlier calls are
// unanswered, a batch waits until it is worthwhile, or for linger at most.
type batcher[Lane comparable, In, Out any] struct {
	capacity int
	weigh    func(In) int
	send     sender[Lane, In, Out]

	mu    sync.Mutex
	lanes map[Lane]*lane[In, Out]
}

// sender must either fail, or see to it that each call is released.
type sender[Lane comparable, In, Out any] func(Lane, []*call[In, Out]) error

type lane[In, Out any] struct {
	queued []*call[In, Out]
	// waiting counts the queued calls and the unanswered ones.
	waiting int
	sending bool
	// timer runs while the queued calls linger.
	timer *time.Timer
}

func (l *lane[In, Out]) ready() bool {
	return len(l.queued) >= worthwhile || len(l.queued) == l.waiting
}

type call[In, Out any] struct {
	in   In
	out  Out
	err  error
	done sync.WaitGroup
	next *call[In, Out]
}

// release lets calls return, once their results are set. Each wakes the next:
// Go looks at the network only when nothing is runnable, so hundreds woken at
// once would hold up the following batch until all had written their replies.
func release[In, Out any](calls []*call[In, Out]) {
	var first *call[In, Out]
	for _, c := range slices.Backward(calls) {
		c.next, first = first, c
	}
	first.wake()
}

func (c *call[In, Out]) wake() {
	if c != nil {
		c.done.Done()
	}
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
			c.out = outs[i]
		}
		release(calls)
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
	b.dispatch(key, l, false)
	b.mu.Unlock()

	c.done.Wait()
	c.next.wake()
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.waiting--; l.waiting == 0 {
		delete(b.lanes, key)
	}
	b.dispatch(key, l, false)
	return c.out, c.err
}

// dispatch sends the lane's next batch if its time has come. The caller holds mu.
func (b *batcher[Lane, In, Out]) dispatch(key Lane, l *lane[In, Out], overdue bool) {
	switch {
	case l.sending || len(l.queued) == 0:
	case overdue || l.ready():
		if l.timer != nil {
			l.timer.Stop()
		}
		l.sending, l.timer = true, nil
		go b.sendNext(key, l)
	case l.timer == nil:
		l.timer = time.AfterFunc(linger, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.dispatch(key, l, true)
		})
	}
}

func (b *batcher[Lane, In, Out]) sendNext(key Lane, l *lane[In, Out]) {
	b.mu.Lock()
	n := 1
	for weight := b.weigh(l.queued[0].in); n < len(l.queued); n++ {
		if weight += b.weigh(l.queued[n].in); weight > b.capacity {
			break
		}
	}
	batch := l.queued[:n:n]
	l.queued = l.queued[n:]
	b.mu.Unlock()

	err := b.send(key, batch)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		// Those behind would each wait out the same time-out in turn.
		batch, l.queued = append(batch, l.queued...), nil
		for _, c := range batch {
			c.err = err
		}
		release(batch)
	}
	l.sending = false
	b.dispatch(key, l, false)
}
