package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/onsale/onsale/shared/sale"
)

// CommitFunc stores a batch, without changing it. Its result is that of Committer.Commit.
type CommitFunc func(context.Context, *sale.Batch) error

// Committer sends one partition's batches to a writer: the one in this process,
// if there is one.
//
// It stays with a writer that has answered. Left to the queue group, a frozen
// writer would keep getting its share of the batches, each costing a time-out.
type Committer struct {
	queue      *Queue
	writer     string
	since      time.Time
	unanswered int
	buffer     []byte
}

const (
	helloTimeout  = 250 * time.Millisecond
	commitTimeout = 1500 * time.Millisecond
	// loyalty is how long it takes for a new writer to be given work.
	loyalty = 5 * time.Second

	anyWriter, allWriters = "writers.any", "writers.all"
)

// NewCommitter returns a Committer, for use by one goroutine.
func (q *Queue) NewCommitter() *Committer { return &Committer{queue: q} }

// Commit returns nil if the batch is committed and a *sale.Rejection if it
// never will be. Any other error leaves it open; sending it again is safe.
func (c *Committer) Commit(ctx context.Context, batch *sale.Batch) (err error) {
	if commit := c.queue.ownWriter.Load(); commit != nil {
		return (*commit)(ctx, batch)
	}
	if c.buffer, err = batch.MarshalMsg(c.buffer[:0]); err != nil {
		return err
	}
	if err := c.choose(ctx); err != nil {
		return err
	}
	var receipt Receipt
	reply, err := c.request(ctx, c.queue.subject("writer."+c.writer), c.buffer, commitTimeout)
	if err == nil {
		_, err = receipt.UnmarshalMsg(reply)
	}
	switch {
	case err != nil || receipt.Failure != "":
		c.writer = ""
		return fmt.Errorf("writer: %w", cmp.Or(err, errors.New(receipt.Failure)))
	case receipt.Rejection != nil:
		return receipt.Rejection
	default:
		return nil
	}
}

// choose asks for a writer when it has none, and now and then when it has. The
// server picks one at random. If that one is silent it may be frozen, and could be
// picked again and again, so all are asked, with more patience each time in case
// it is the link that is slow.
func (c *Committer) choose(ctx context.Context) error {
	if c.writer != "" && time.Since(c.since) < loyalty {
		return nil
	}
	whom := anyWriter
	if c.unanswered > 0 {
		whom = allWriters
	}
	name, err := c.request(ctx, c.queue.subject(whom), nil, min(helloTimeout*time.Duration(1+c.unanswered), commitTimeout))
	if c.since = time.Now(); err == nil {
		c.writer, c.unanswered = string(name), 0
	} else if c.writer == "" {
		c.unanswered++
		return fmt.Errorf("no writer answers: %w", err)
	}
	return nil
}

func (c *Committer) request(ctx context.Context, subject string, data []byte, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := c.queue.conn.RequestWithContext(ctx, subject, data)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

// ServeCommits offers commit to the reservers, several batches at a time, until
// ctx ends. It returns once those that came through NATS have been answered.
func (q *Queue) ServeCommits(ctx context.Context, commit CommitFunc) error {
	q.ownWriter.Store(&commit)
	defer q.ownWriter.Store(nil)
	name := sale.NewID().String()
	requests := make(chan *nats.Msg, 1024)
	hello, err := q.conn.ChanQueueSubscribe(q.subject(anyWriter), "writers", requests)
	if err != nil {
		return err
	}
	rollCall, err := q.conn.ChanSubscribe(q.subject(allWriters), requests)
	if err != nil {
		return errors.Join(err, hello.Unsubscribe())
	}
	batches, err := q.conn.ChanSubscribe(q.subject("writer."+name), requests)
	if err != nil {
		return errors.Join(err, hello.Unsubscribe(), rollCall.Unsubscribe())
	}
	var running sync.WaitGroup
	defer running.Wait()
	serve := func(msg *nats.Msg) {
		if msg.Sub != batches {
			respond(msg, []byte(name))
			return
		}
		running.Go(func() { respond(msg, receiptFor(context.WithoutCancel(ctx), msg.Data, commit)) })
	}
	for {
		select {
		case msg := <-requests:
			serve(msg)
		case <-ctx.Done():
			// Once the server has seen us leave, reservers turn elsewhere at once.
			// Unsubscribe would drop the batches that it has sent us meanwhile.
			if errors.Join(hello.Drain(), rollCall.Drain(), batches.Drain()) == nil {
				_ = q.conn.FlushTimeout(helloTimeout) // Without a server there is nothing to wait for.
			}
			for len(requests) > 0 {
				serve(<-requests)
			}
			return nil
		}
	}
}

func receiptFor(ctx context.Context, data []byte, commit CommitFunc) []byte {
	var batch sale.Batch
	_, err := batch.UnmarshalMsg(data)
	if err == nil {
		err = commit(ctx, &batch)
	}
	var receipt Receipt
	if !errors.As(err, &receipt.Rejection) && err != nil {
		receipt.Failure = err.Error()
	}
	reply, _ := receipt.MarshalMsg(nil) // Strings always marshal.
	return reply
}

// respond may fail: the reserver then times out and asks again.
func respond(msg *nats.Msg, data []byte) {
	if err := msg.Respond(data); err != nil {
		slog.Warn("could not reply to a reserver", "error", err)
	}
}
