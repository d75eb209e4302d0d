package cluster

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/sale"
)

// The default limit of one buyer.
const buyerRate, buyerBurst = 10, 50

// hammer has one buyer call all the gateways at once, as fast as they answer.
// It returns how many calls were served, and how many one gateway alone would
// allow in the same time.
func hammer(t *testing.T, buyerID string, gateways []*member) (served, limit float64) {
	const enough = 40 // refusals from each gateway
	var count atomic.Int64
	var calls errgroup.Group
	started := time.Now()
	for _, gateway := range gateways {
		buyer := gateway.Buyer(buyerID)
		calls.Go(func() error {
			for refused := 0; refused < enough || time.Since(started) < time.Second; {
				switch _, err := buyer.Do(t.Context(), client.Get("/v1/sales/sale-0", nil)); {
				case sale.CodeOf(err) == sale.RateLimited:
					refused++
					time.Sleep(5 * time.Millisecond)
				case err != nil:
					return err
				case count.Add(1) > 10_000:
					return fmt.Errorf("%s does not limit the buyer", gateway.URL)
				}
			}
			return nil
		})
	}
	require.NoError(t, calls.Wait())
	return float64(count.Load()), buyerBurst + buyerRate*time.Since(started).Seconds()
}

func TestGatewaysShareABuyersLimit(t *testing.T) {
	t.Parallel()
	nats := startNATS(t, "")
	s := newSite(t, "ONSALE_NATS_URL="+nats.url())
	gateways := []*member{s.gateway()}
	c := s.newCrowd(gateways...).arrive()
	for _, n := range []int{2, 4, 8} {
		for len(gateways) < n {
			gateways = append(gateways, s.serve("gateway"))
		}
		c.route(gateways...)
		c.awaitSelling()
		served, limit := hammer(t, fmt.Sprint("greedy-", n), gateways)
		t.Logf("%d gateways served %.0f calls, %.2f times the limit", n, served, served/limit)
		assert.LessOrEqual(t, served, 2*limit)
		assert.GreaterOrEqual(t, served, float64(2*buyerBurst/n-1))
	}
	c.sellOut()
	c.requireNoFailures()

	nats.Kill()
	for i, gateway := range gateways[:2] {
		served, limit := hammer(t, fmt.Sprint("alone-", i), []*member{gateway})
		assert.Positive(t, served)
		assert.LessOrEqual(t, served, limit, "without NATS")
	}
}
