package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

// ample is stock that no test uses up, however slow the machine.
const ample = 100_000_000

var ampleSale = fmt.Sprintf(`{"hold_seconds": 7200, "skus": [{"sku": "seat", "stock": %d}]}`, ample)

func seat(saleID, buyerID string) client.Request {
	return rig.Attempt(saleID, "key", rig.Cart(buyerID, "seat", 1))
}

// crowd buys from several sales. Buyers arrive at a steady rate whether or not
// the last ones were served, and each retries until it has a final answer.
type crowd struct {
	*site
	stalls   []*stall
	gateways atomic.Pointer[[]*member]
	buyers   atomic.Int64
	disperse func()

	mu sync.Mutex
	// failures are the requests that had to be sent again.
	failures []error
}

// stall is what the buyers of one sale have been told. crowd.mu guards it.
type stall struct {
	id      string
	orders  map[sale.OrderID]bool
	soldOut int
	// newest is when the latest buyer to have got an order arrived.
	newest     time.Time
	lastOrder  time.Time
	longestGap time.Duration
}

// newCrowd creates a sale on each partition.
func (s *site) newCrowd(gateways ...*member) *crowd {
	c := &crowd{site: s}
	c.route(gateways...)
	for i := range rig.Partitions {
		st := &stall{id: fmt.Sprint("sale-", i), orders: map[sale.OrderID]bool{}}
		s.PutSale(st.id, ampleSale)
		c.stalls = append(c.stalls, st)
	}
	return c
}

// route plays the load balancer.
func (c *crowd) route(gateways ...*member) { c.gateways.Store(&gateways) }

// arrive returns once every sale is selling.
func (c *crowd) arrive() *crowd {
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	c.disperse = func() {
		cancel()
		running.Wait()
	}
	c.t.Cleanup(c.disperse)
	for _, st := range c.stalls {
		running.Go(func() {
			var waiting errgroup.Group
			waiting.SetLimit(*rate * 8)
			for arrivals := time.Tick(time.Second / time.Duration(*rate)); ctx.Err() == nil; <-arrivals {
				waiting.TryGo(func() error { return c.buy(st) })
			}
			if err := waiting.Wait(); c.t.Context().Err() == nil {
				assert.NoError(c.t, err)
			}
		})
	}
	c.awaitSelling()
	return c
}

// rush sends n buyers at a sale as fast as it takes them.
func (c *crowd) rush(st *stall, n int) {
	var waiting errgroup.Group
	waiting.SetLimit(512)
	for range n {
		waiting.Go(func() error { return c.buy(st) })
	}
	require.NoError(c.t, waiting.Wait())
}

func (c *crowd) buy(st *stall) error {
	ctx, cancel := context.WithTimeout(c.t.Context(), 2*patience)
	defer cancel()
	arrived, attempt := time.Now(), seat(st.id, fmt.Sprint("buyer-", c.buyers.Add(1)))
	for {
		gateways := *c.gateways.Load()
		order, err := rig.Place(ctx, gateways[rand.N(len(gateways))].Shop, attempt)
		switch code := sale.CodeOf(err); {
		case err == nil:
			c.note(func() { st.won(order.ID, arrived) })
			return nil
		case code == sale.SoldOut:
			c.note(func() { st.soldOut++ })
			return nil
		case ctx.Err() != nil, code != "" && code != sale.Unavailable:
			return err
		}
		c.note(func() { c.failures = append(c.failures, err) })
		time.Sleep(200*time.Millisecond + rand.N(400*time.Millisecond))
	}
}

func (c *crowd) note(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (st *stall) won(id sale.OrderID, arrived time.Time) {
	now := time.Now()
	st.orders[id] = true
	st.lastOrder, st.longestGap = now, max(st.longestGap, now.Sub(st.lastOrder))
	if arrived.After(st.newest) {
		st.newest = arrived
	}
}

// awaitSelling waits until each sale has served a buyer who is yet to arrive.
func (c *crowd) awaitSelling() {
	c.t.Helper()
	since := time.Now().Add(200 * time.Millisecond)
	eventually(c.t, func(check *assert.CollectT) {
		c.note(func() {
			for _, st := range c.stalls {
				assert.True(check, st.newest.After(since), "%s is not selling", st.id)
			}
		})
	})
}

// through waits for selling to resume after an event, and logs the longest
// time for which any sale went without an order.
func (c *crowd) through(what string, event func()) {
	c.t.Helper()
	c.awaitSelling()
	var gap time.Duration
	var failed int
	c.note(func() {
		failed = -len(c.failures)
		for _, st := range c.stalls {
			st.longestGap = 0
		}
	})
	event()
	c.awaitSelling()
	c.note(func() {
		failed += len(c.failures)
		for _, st := range c.stalls {
			gap = max(gap, st.longestGap)
		}
	})
	c.t.Logf("%s: longest gap in selling %.2f s, %d failed requests", what, gap.Seconds(), failed)
}

func (c *crowd) requireNoFailures() {
	c.t.Helper()
	c.note(func() { require.NoError(c.t, errors.Join(c.failures...)) })
}

// sellOut cuts each sale to a few more units and sends more buyers than that.
// The orders in PostgreSQL must then be the stock, and the ones buyers were told of.
func (c *crowd) sellOut() {
	c.t.Helper()
	const left, buyers = 30, 50
	c.disperse()
	for _, st := range c.stalls {
		stock := len(st.orders) + left
		cut := fmt.Sprintf(`{"sku": "seat", "delta": %d, "reason": "sell out"}`, stock-ample)
		eventually(c.t, func(check *assert.CollectT) {
			_, err := c.Admin.Do(c.t.Context(), rig.Raw(http.MethodPost, "/v1/sales/"+st.id+"/stock", cut).With("Idempotency-Key", "cut"))
			assert.NoError(check, err)
		})
		c.rush(st, buyers)

		require.Equal(c.t, stock, len(st.orders), "orders of %s that buyers were told of", st.id)
		require.Equal(c.t, buyers-left, st.soldOut)
		require.Equal(c.t, sale.Whereabouts{Held: int64(stock)}, c.Counts(st.id, "seat"))
		rows, _ := c.DB.Query(c.t.Context(), `SELECT o.id FROM orders o JOIN sales s ON s.ref = o.sale WHERE s.id = $1`, st.id)
		stored, err := pgx.CollectRows(rows, pgx.RowTo[[16]byte])
		require.NoError(c.t, err)
		require.Equal(c.t, stock, len(stored), "stored orders of %s", st.id)
		for _, id := range stored {
			require.True(c.t, st.orders[id], "nobody was told of order %s", sale.OrderID(id))
		}
	}
	c.reconcile()
}
