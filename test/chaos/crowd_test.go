package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/test/chaos/audit"
)

// codes is how many the presale has. Buyers race for a few at a time.
const codes = 20_000

// crowd is the buyers, the shop and the operator. They know only HTTP.
type crowd struct {
	t        *testing.T
	w        *world
	http     *http.Client
	gateways []string
	sales    []*stall
	// scale multiplies the stock, so that any rate of visits sells it out.
	scale int

	// arriving ends new visits; ctx ends those under way.
	arriving, ctx context.Context
	stopArrivals  context.CancelFunc
	running       sync.WaitGroup

	attempts atomic.Int64
	// By partition: when the last attempt to be decided was sent, and the 503s.
	decided, shed [rig.Partitions]atomic.Int64
}

// stall is a sale, and what its clients have been told.
type stall struct {
	partition int
	path      string
	mu        sync.Mutex
	audit.History
}

func record[T any](s *stall, list *[]T, told T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, told)
}

// sales starts with those that decide every attempt, one to each partition.
func sales(scale int) []audit.Sale {
	one := func(stock int) []audit.SKU { return []audit.SKU{{SKU: "a", Stock: stock * scale}} }
	return []audit.Sale{
		{ID: "plain", HoldSeconds: 4, SKUs: one(15)},
		{ID: "pooled", HoldSeconds: 3, Pools: []audit.Pool{{ID: "floor", Stock: 20 * scale}},
			SKUs: []audit.SKU{{SKU: "a", Pool: "floor"}, {SKU: "b", Pool: "floor"}, {SKU: "c", Stock: 8 * scale}}},
		{ID: "limited", HoldSeconds: 2, MaxPerBuyer: 3, MaxHoldsPerBuyer: 4, SKUs: one(12)},
		{ID: "brief", HoldSeconds: 1, SKUs: one(8)},
		{ID: "presale", HoldSeconds: 2, SKUs: one(100), Phases: []audit.Phase{{ID: "fans", RequiresCode: true, MaxUnits: 10}}},
		{ID: "waitlist", HoldSeconds: 2, SKUs: one(8), Waitlist: &audit.Waitlist{OfferSeconds: 1}},
		{ID: "room", HoldSeconds: 2, SKUs: one(15), StartsAt: time.Now().Add(3 * time.Second),
			WaitingRoom: &audit.WaitingRoom{AdmitPerMinute: 60_000}},
	}
}

// gather opens the sales and starts the visits.
func gather(w *world, perSecond int) *crowd {
	c := &crowd{t: w.t, w: w, scale: max(1, perSecond/250), http: &http.Client{
		Timeout: 4 * time.Second, Transport: &http.Transport{MaxConnsPerHost: 1000, MaxIdleConnsPerHost: 1000},
	}}
	for _, n := range w.nodes[gateway] {
		c.gateways = append(c.gateways, n.url)
	}
	var abort context.CancelFunc
	c.ctx, abort = context.WithCancel(context.Background())
	c.arriving, c.stopArrivals = context.WithCancel(c.ctx)
	w.t.Cleanup(func() {
		abort()
		c.running.Wait()
	})

	for _, sale := range sales(c.scale) {
		s := &stall{path: "/v1/sales/" + sale.ID, History: audit.History{Sale: sale}}
		c.operate(request{method: http.MethodPut, path: s.path, body: sale})
		require.NoError(w.t, w.DB.QueryRow(c.ctx, `SELECT partition FROM sales WHERE id = $1`, sale.ID).Scan(&s.partition))
		if c.sales = append(c.sales, s); sale.Phases == nil {
			c.running.Go(func() { c.restock(s) })
			continue
		}
		batch := codeBatch{Phase: sale.Phases[0].ID, MaxUses: 1}
		for i := range codes {
			batch.Codes = append(batch.Codes, codeNumber(i))
		}
		c.operate(request{method: http.MethodPost, path: s.path + "/codes", body: batch})
	}
	c.running.Go(func() { c.arrive(perSecond) })
	return c
}

func codeNumber(n int) string { return fmt.Sprintf("FAN-%06d", n%codes) }

// arrive starts visits at a steady rate, whatever becomes of the earlier ones,
// up to five seconds' worth at once.
func (c *crowd) arrive(perSecond int) {
	const beats = 40
	present := make(chan struct{}, 5*perSecond)
	for n, beat := 0, time.Tick(time.Second/beats); c.arriving.Err() == nil; <-beat {
		for range min(perSecond/beats, cap(present)-len(present)) {
			n++
			v := &visit{crowd: c, number: n, random: rand.New(rand.NewPCG(*seed, uint64(n)))}
			present <- struct{}{}
			c.running.Go(func() {
				v.run()
				<-present
			})
		}
	}
}

// restock makes up for some of what is sold for good.
func (c *crowd) restock(s *stall) {
	for n := 0; sleep(c.arriving, 500*time.Millisecond); n++ {
		sku := s.Sale.SKUs[n%len(s.Sale.SKUs)]
		body, pool := adjustment{SKU: sku.SKU, Delta: 2 * c.scale, Reason: "delivery"}, sku.SKU
		if sku.Pool != "" {
			body.SKU, body.Pool, pool = "", sku.Pool, sku.Pool
		}
		c.operate(request{method: http.MethodPost, path: s.path + "/stock", key: fmt.Sprint(n), body: body})
		record(s, &s.Restocks, audit.Restock{Pool: pool, Units: body.Delta})
	}
}

// disperse lets the visits finish, closes the sales and waits out the holds.
func (c *crowd) disperse() {
	c.stopArrivals()
	c.running.Wait()
	for _, s := range c.sales {
		c.operate(request{method: http.MethodPost, path: s.path + "/close"})
	}
	// The auditor reports any that stay as stranded.
	within(patience, func() bool { return c.w.exists(`SELECT FROM pools HAVING sum(held) = 0`) })
}

func (c *crowd) histories() (histories []*audit.History) {
	for _, s := range c.sales {
		histories = append(histories, &s.History)
	}
	return histories
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
