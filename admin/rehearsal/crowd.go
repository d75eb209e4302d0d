package rehearsal

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
)

// Tally counts what has happened so far.
type Tally struct {
	Arrived    int64 `json:"arrived"`
	Ordered    int64 `json:"ordered"`
	Refused    int64 `json:"refused"`
	Unanswered int64 `json:"unanswered"`
	Paid       int64 `json:"paid"`
	Cancelled  int64 `json:"cancelled"`
	Repeated   int64 `json:"repeated"`
	Queued     int64 `json:"queued"`
	Retried    int64 `json:"retried"`
	// LastError is why the last buyer to give up did so.
	LastError string `json:"last_error,omitempty"`
}

// Crowd is one run of a Plan.
type Crowd struct {
	plan    Plan
	gateway *client.Client
	saleID  string
	start   time.Time
	// Each buyer is written by its own goroutine, and read after Run.
	buyers []buyer

	mu     sync.Mutex
	tally  Tally
	checks checks
}

// NewCrowd returns a crowd that orders with the gateway's key, and so is not
// limited as one address would be.
func NewCrowd(gateway *client.Client, plan Plan) *Crowd {
	own := client.New(gateway.URL, gateway.Credential)
	own.HTTP.Transport.(*http.Transport).MaxConnsPerHost = plan.Connections
	id := time.Now().UTC().Format("rehearsal-20060102-150405-") + strings.ToLower(rand.Text()[:4])
	return &Crowd{plan: plan, gateway: own, saleID: id, buyers: make([]buyer, plan.Buyers), checks: newChecks()}
}

// Run returns when every buyer is done, reporting ten times a second meanwhile.
func (c *Crowd) Run(ctx context.Context, report func(Tally)) {
	defer c.gateway.HTTP.CloseIdleConnections()
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.arrive(ctx)
	}()
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-done:
			return
		case <-ticks:
			c.mu.Lock()
			tally := c.tally
			c.mu.Unlock()
			report(tally)
		}
	}
}

func (c *Crowd) arrive(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(maxAtOnce)
	c.start = time.Now()
	for n := 0; n < len(c.buyers) && sleep(ctx, c.plan.due(n)-c.now()); n++ {
		group.Go(func() error {
			c.visit(ctx, n)
			return nil
		})
	}
	_ = group.Wait() // Buyers record their failures instead.
}

func (c *Crowd) now() time.Duration { return time.Since(c.start) }

// note runs a change to the tally or the checks.
func (c *Crowd) note(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *Crowd) count(counter *int64) { c.note(func() { *counter++ }) }

// sleep reports whether the context is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
