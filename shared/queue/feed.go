package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/onsale/onsale/shared/sale"
)

// Delivery is one message of a stream.
type Delivery struct {
	At sale.Cursor
	// Envelope is nil if the message is garbage.
	Envelope *Envelope
	weight   int
}

// Feed reads a partition's stream in order. It never repairs itself: on any
// doubt it fails, and the reader starts again from the committed cursor.
//
// The consumer is private and takes no acknowledgements. A shared one would let
// a deposed owner's open pull steal messages, and the cursor in PostgreSQL
// already says what is done.
type Feed struct {
	// Rewound is set if the stream had lost the cursor's message, in which case
	// the feed starts at the first one that survives.
	Rewound bool

	queue      *Queue
	stream     jetstream.Stream
	consumer   jetstream.Consumer
	pull       jetstream.ConsumeContext
	reconnects uint64
	deliveries chan Delivery
	// spare did not fit in the last batch.
	spare   *Delivery
	taken   uint64
	overdue bool
	broken  context.Context
	fail    context.CancelCauseFunc
}

const (
	prefetch = 64
	// quiet is how long Next waits before it checks that silence is real.
	quiet = 500 * time.Millisecond
)

// Follow starts a feed behind the cursor.
func (q *Queue) Follow(ctx context.Context, partition int, cursor sale.Cursor) (_ *Feed, err error) {
	f := &Feed{queue: q, reconnects: q.conn.Stats().Reconnects, deliveries: make(chan Delivery, prefetch)}
	if f.stream, err = q.stream(ctx, partition); err != nil {
		return nil, err
	}
	ok, err := intact(ctx, f.stream, cursor)
	if err != nil {
		return nil, err
	}
	config := jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: max(cursor.Seq, 1),
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: 10 * time.Second,
	}
	if f.Rewound = !ok; f.Rewound {
		config.OptStartSeq, cursor = 1, sale.Cursor{}
	}
	// A new consumer reports everything before the first message as delivered.
	f.taken = max(cursor.Seq, max(f.stream.CachedInfo().State.FirstSeq, 1)-1)
	if f.consumer, err = f.stream.CreateConsumer(ctx, config); err != nil {
		return nil, err
	}
	f.broken, f.fail = context.WithCancelCause(context.Background())
	f.pull, err = f.consumer.Consume(f.receiver(cursor), jetstream.PullMaxMessages(prefetch),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { f.fail(err) }))
	if err != nil {
		f.fail(err)
		return nil, err
	}
	return f, nil
}

// receiver expects the cursor's own message first. That proves that the
// consumer reads the same stream that was checked a moment earlier.
func (f *Feed) receiver(cursor sale.Cursor) jetstream.MessageHandler {
	var received uint64
	return func(msg jetstream.Msg) {
		meta, err := msg.Metadata()
		if received++; err != nil || meta.Sequence.Consumer != received {
			f.fail(errors.Join(errors.New("a delivery went missing"), err))
		}
		if f.broken.Err() != nil {
			return
		}
		d := Delivery{At: sale.Cursor{Seq: meta.Sequence.Stream, UnixNano: meta.Timestamp.UnixNano()}}
		if received == 1 && cursor.Seq > 0 {
			if d.At != cursor {
				f.fail(errors.New("the stream changed under the cursor"))
			}
			return
		}
		if d.Envelope = decodeEnvelope(msg.Data()); d.Envelope != nil {
			d.weight = d.Envelope.Weight()
		}
		select {
		case f.deliveries <- d:
		case <-f.broken.Done():
		}
	}
}

// Next returns the deliveries that have arrived, up to a batch. It returns none
// after a while of silence.
func (f *Feed) Next(ctx context.Context) ([]Delivery, error) {
	if f.spare == nil {
		select {
		case d := <-f.deliveries:
			f.spare = &d
		case <-time.After(quiet):
			return nil, f.checkSilence(ctx)
		case <-f.broken.Done():
			return nil, context.Cause(f.broken)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	batch, weight := []Delivery{*f.spare}, f.spare.weight
	f.spare, f.overdue = nil, false
	for len(f.deliveries) > 0 && len(batch) < 4*prefetch {
		d := <-f.deliveries
		if weight += d.weight; weight > MaxBatchWeight {
			f.spare = &d
			break
		}
		batch = append(batch, d)
	}
	f.taken = batch[len(batch)-1].At.Seq
	return batch, nil
}

// checkSilence fails if the consumer is gone, or has had something for us
// through two checks.
func (f *Feed) checkSilence(ctx context.Context) error {
	if f.queue.conn.Stats().Reconnects != f.reconnects {
		return errors.New("reconnected to NATS")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	info, err := f.consumer.Info(ctx)
	if err != nil {
		return fmt.Errorf("consumer: %w", err)
	}
	waiting := info.NumPending > 0 || info.Delivered.Stream > f.taken
	if waiting && f.overdue {
		return errors.New("deliveries have stalled")
	}
	f.overdue = waiting
	return nil
}

// Trim deletes the messages below a committed cursor, keeping the cursor's own.
// It may run alongside Next.
func (f *Feed) Trim(ctx context.Context, cursor sale.Cursor) error {
	// Purging below 0 or 1, or by the cursor of an earlier stream, deletes everything.
	if cursor.Seq <= 1 {
		return nil
	}
	if ok, err := intact(ctx, f.stream, cursor); !ok {
		return err
	}
	return f.stream.Purge(ctx, jetstream.WithPurgeSequence(cursor.Seq))
}

// Close stops the feed. The server drops the consumer by itself.
func (f *Feed) Close() {
	f.fail(nil)
	f.pull.Stop()
}
