package queue

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/onsale/onsale/shared/sale"
)

// Publish returns the envelope's sequence number once JetStream has stored it.
// After an error it may have been stored all the same.
func (q *Queue) Publish(ctx context.Context, partition int, envelope *Envelope) (uint64, error) {
	data, err := envelope.MarshalMsg(nil)
	if err != nil {
		return 0, err
	}
	ack, err := q.js.Publish(ctx, q.StreamSubject(partition), data, jetstream.WithRetryAttempts(0))
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		// Nobody took the message, so sending it again cannot double it.
		if _, err = q.stream(ctx, partition); err == nil {
			ack, err = q.js.Publish(ctx, q.StreamSubject(partition), data)
		}
	}
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// Holds reports whether the envelope is still in its place in the stream.
func (q *Queue) Holds(ctx context.Context, partition int, seq uint64, id sale.ID) (bool, error) {
	stream, err := q.stream(ctx, partition)
	if err != nil {
		return false, err
	}
	msg, err := messageAt(ctx, stream, seq)
	if msg == nil {
		return false, err
	}
	envelope := decodeEnvelope(msg.Data)
	return envelope != nil && envelope.ID == id, nil
}

// messageAt returns nil if there is none.
func messageAt(ctx context.Context, stream jetstream.Stream, seq uint64) (*jetstream.RawStreamMsg, error) {
	msg, err := stream.GetMsg(ctx, seq)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return msg, err
}

// intact reports whether the cursor's own message is still under the cursor.
// If not, the stream lost its tail or was made anew, and its numbers now mean
// other messages.
func intact(ctx context.Context, stream jetstream.Stream, cursor sale.Cursor) (bool, error) {
	if cursor.Seq == 0 {
		return true, nil
	}
	msg, err := messageAt(ctx, stream, cursor.Seq)
	return msg != nil && msg.Time.UnixNano() == cursor.UnixNano, err
}

// Backlog is what waits in a stream behind a cursor.
type Backlog struct {
	Envelopes uint64
	// Age is how long the first of them has waited, by JetStream's clock.
	Age time.Duration
	// Rewound is set while the stream lacks the cursor's message.
	Rewound bool
}

// Backlog measures a partition's stream without changing it.
func (q *Queue) Backlog(ctx context.Context, partition int, cursor sale.Cursor) (b Backlog, err error) {
	stream, err := q.js.Stream(ctx, q.StreamName(partition))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return Backlog{Rewound: cursor.Seq > 0}, nil
	} else if err != nil {
		return b, err
	}
	ok, err := intact(ctx, stream, cursor)
	if err != nil {
		return b, err
	}
	info := stream.CachedInfo()
	next := max(info.State.FirstSeq, 1)
	if b.Rewound = !ok; ok {
		next = max(next, cursor.Seq+1)
	}
	if info.State.Msgs == 0 || next > info.State.LastSeq {
		return b, nil
	}
	b.Envelopes = info.State.LastSeq - next + 1
	first, err := messageAt(ctx, stream, next)
	if first != nil {
		b.Age = max(info.TimeStamp.Sub(first.Time), 0)
	}
	return b, err
}
