// Package load is a closed-loop HTTP load generator. It shares its cores with
// the servers that it measures, so it writes raw requests and allocates nothing
// per request.
package load

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

const (
	longestRun = 20 * time.Minute
	// lastReply is how long the requests in flight at the end may still take.
	lastReply = time.Minute
)

// A Plan describes a run, which ends at the first limit that it reaches.
type Plan struct {
	Request     Request
	Connections int

	Duration time.Duration   // zero: longestRun
	Requests int             // zero: no limit
	Until    <-chan struct{} // ends the run when closed

	// UntilSoldOut ends the run at the first sold_out.
	UntilSoldOut bool
	// Insist sends a request again until it is no longer turned away.
	Insist bool
}

// Run connects to addr, starts the clock, and keeps one request in flight on
// every connection. Requests under way at the end are awaited and counted. A
// reply that no Outcome describes is an error.
func Run(ctx context.Context, addr string, plan Plan) (Result, error) {
	g, ctx := errgroup.WithContext(ctx)
	ctx, abort := context.WithCancel(ctx)
	defer abort() // closes the connections

	r := &run{Plan: plan, addr: addr}
	clients := make([]client, plan.Connections)
	for i := range clients {
		clients[i] = client{run: r, source: sourceAddr(i)}
		if err := clients[i].dial(ctx); err != nil {
			return Result{}, fmt.Errorf("connection %d of %d: %w", i+1, len(clients), err)
		}
	}

	start := time.Now()
	go r.watch(ctx, abort)
	for i := range clients {
		g.Go(func() error { return clients[i].work(ctx) })
	}
	if err := g.Wait(); err != nil {
		return Result{}, err
	}
	return summarize(clients, time.Since(start)), nil
}

type run struct {
	Plan
	addr string
	sent atomic.Int64
	over atomic.Bool
}

// watch ends the run on time, and aborts it if the server then fails to answer.
func (r *run) watch(ctx context.Context, abort func()) {
	limit := longestRun
	if r.Duration > 0 {
		limit = r.Duration
	}
	select {
	case <-time.After(limit):
	case <-r.Until:
	case <-ctx.Done():
	}
	r.over.Store(true)
	select {
	case <-time.After(lastReply):
		abort()
	case <-ctx.Done():
	}
}

// next returns the number of the request to send, unless the run is over.
func (r *run) next() (n int, ok bool) {
	if r.over.Load() {
		return 0, false
	}
	n = int(r.sent.Add(1)) - 1
	return n, r.Requests == 0 || n < r.Requests
}

// sourceAddr spreads connections over many addresses as a real crowd is, so
// that a limit per address does not bind. Only Linux routes all of 127/8.
func sourceAddr(i int) net.Addr {
	if runtime.GOOS != "linux" {
		return nil
	}
	return &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(1+i%250))}
}

// A client is one connection and what it has seen.
type client struct {
	*run
	source net.Addr
	conn   net.Conn
	in     *bufio.Reader
	reply  fasthttp.Response

	counts    [outcomes]int
	latencies []time.Duration
}

func (c *client) dial(ctx context.Context) error {
	conn, err := (&net.Dialer{LocalAddr: c.source}).DialContext(ctx, "tcp", c.addr)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	c.conn, c.in = conn, bufio.NewReaderSize(conn, 2048)
	return nil
}

func (c *client) work(ctx context.Context) error {
	var request []byte
	for n, ok := c.next(); ok; n, ok = c.next() {
		request = c.Request(request[:0], n)
		outcome, err := c.send(ctx, request)
		for err == nil && outcome == TurnedAway && c.Insist && !c.over.Load() {
			outcome, err = c.send(ctx, request)
		}
		if err != nil {
			return err
		}
		if outcome == SoldOut && c.UntilSoldOut {
			c.over.Store(true)
		}
	}
	return nil
}

func (c *client) send(ctx context.Context, request []byte) (Outcome, error) {
	start := time.Now()
	_, err := c.conn.Write(request)
	if err == nil {
		err = c.reply.Read(c.in)
	}
	dropped := err != nil

	outcome := TurnedAway
	if !dropped {
		if outcome, err = classify(c.reply.StatusCode(), c.reply.Body()); err != nil {
			return outcome, err
		}
	}
	c.counts[outcome]++
	// Quick rejections would flatter the latency of a server that sheds load.
	if outcome != TurnedAway {
		c.latencies = append(c.latencies, time.Since(start))
	}

	if dropped || c.reply.ConnectionClose() {
		c.conn.Close()
		return outcome, c.dial(ctx)
	}
	return outcome, nil
}
