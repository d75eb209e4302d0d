package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/shared/sale"
)

func TestPaymentsNeedOnlyPostgres(t *testing.T) {
	t.Parallel()
	nats, redis := startNATS(t, ""), startRedis(t, "redis-server", "")
	s := newSite(t, "ONSALE_NATS_URL="+nats.url(), "ONSALE_REDIS_URL="+redis.url())
	old, backend := s.gateway("gateway"), s.serve("reserver", "writer")
	c := s.newCrowd(old).arrive()
	s.PutSale("paid", `{"skus": [{"sku": "seat", "stock": 2}]}`)
	orders := []sale.Order{s.MustBuy("paid", "ada", "seat", 1), s.MustBuy("paid", "bo", "seat", 1)}

	nats.Kill()
	redis.Kill()
	late := s.serve("gateway")
	assert.Contains(t, late.Log(), "could not check the servers' settings")
	eventually(t, func(c *assert.CollectT) { assert.Error(c, backend.ready()) })
	for i, gateway := range []*member{old, late} {
		s.Node = gateway.Node
		require.NoError(t, gateway.ready())
		_, err := s.Buy("paid", "cy", "seat", 1)
		assert.Equal(t, sale.Unavailable, sale.CodeOf(err))
		order, err := s.Act(orders[i].ID, sale.Confirm, "")
		require.NoError(t, err)
		assert.Equal(t, sale.Confirmed, order.Status)
	}
	assert.Equal(t, sale.Whereabouts{Sold: 2}, s.Counts("paid", "seat"))

	// A gateway that has never seen NATS finds it, and hears its answers.
	c.route(late)
	nats.start(t)
	redis.start(t)
	c.awaitSelling()
	backend.awaitReady()
	c.sellOut()
}
