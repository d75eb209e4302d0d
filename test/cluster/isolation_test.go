package cluster

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

// gauges reads one partition's gauges, by name, from a metrics listener.
func gauges(t *testing.T, c require.TestingT, listener address, partition int) map[string]float64 {
	response, err := client.New("http://"+listener.String(), "").Do(t.Context(), client.Get("/metrics", nil))
	require.NoError(c, err)
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(string(response.Body)))
	require.NoError(c, err)
	values := map[string]float64{}
	for name, family := range families {
		name, ok := strings.CutPrefix(name, "onsale_partition_")
		for _, metric := range family.GetMetric() {
			if ok && metric.GetLabel()[0].GetValue() == fmt.Sprint(partition) {
				values[name] = metric.GetGauge().GetValue()
			}
		}
	}
	return values
}

func TestGaugesFollowOwnerAndBacklog(t *testing.T) {
	t.Parallel()
	s, metrics := newSite(t), freeAddress(t)
	s.gateway("gateway", "writer", "--metrics-listen", metrics.String())
	s.PutSale("drop", ampleSale)
	for i := range 3 {
		response, err := s.Shop.Do(t.Context(), seat("drop", fmt.Sprint(i)).With("Prefer", "respond-async"))
		require.NoError(t, err)
		require.Equal(t, http.StatusAccepted, response.Status)
	}
	waiting := gauges(t, t, metrics, s.partitionOf("drop"))
	assert.Positive(t, waiting["backlog_age_seconds"])
	delete(waiting, "backlog_age_seconds")
	assert.Equal(t, map[string]float64{"owned": 0, "epoch": 0, "backlog_envelopes": 3}, waiting)

	s.serve("reserver")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, map[string]float64{"owned": 1, "epoch": 1, "backlog_envelopes": 0, "backlog_age_seconds": 0},
			gauges(t, c, metrics, s.partitionOf("drop")))
	})
	assert.Equal(t, sale.Whereabouts{Available: ample - 3, Held: 3}, s.Counts("drop", "seat"))
	_, err := s.Admin.Do(t.Context(), client.Get("/metrics", nil))
	assert.Equal(t, sale.NotFound, sale.CodeOf(err), "metrics on the public listener")
	s.reconcile()
}

func heavySeat(saleID string) client.Request {
	body := fmt.Sprintf(`{"buyer_id": "%s", "items": [{"sku": "seat", "quantity": 1}], "metadata": {"note": %q}}`,
		sale.NewID(), strings.Repeat("x", 900))
	return rig.Raw(http.MethodPost, "/v1/sales/"+saleID+"/orders", body).With("Idempotency-Key", "key")
}

// flood queues heavy attempts until the partition refuses them, and returns the
// links of those it took.
func (s *site) flood(saleID string) (links []string) {
	for full := false; !full; {
		require.Less(s.t, len(links), 10_000, "the stream never fills")
		var wave errgroup.Group
		responses := make([]*client.Response, 100)
		for i := range responses {
			wave.Go(func() (err error) {
				responses[i], err = s.Shop.Do(s.t.Context(), heavySeat(saleID).With("Prefer", "respond-async"))
				if sale.CodeOf(err) == sale.Unavailable {
					return nil
				}
				return err
			})
		}
		require.NoError(s.t, wave.Wait())
		full = true
		for _, response := range responses {
			if response.Status == http.StatusAccepted {
				links, full = append(links, response.Header.Get("Location")), false
			} else {
				require.NotEmpty(s.t, response.Header.Get("Retry-After"))
			}
		}
	}
	return links
}

func TestAStalledAndFullPartitionLeavesOthersAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, "ONSALE_STREAM_MB=1", "ONSALE_PARTITIONS=5")
	c := s.newCrowd(s.gateway()).arrive()
	s.PutSale("flooded", `{"skus": [{"sku": "seat", "stock": 100}]}`)
	s.awaitShares(5)

	stall, err := s.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = stall.Rollback(t.Context()) }()
	_, err = stall.Exec(t.Context(), `SELECT FROM partitions WHERE id = $1 FOR NO KEY UPDATE`, s.partitionOf("flooded"))
	require.NoError(t, err)

	var links []string
	c.through("a flood at a stalled partition", func() {
		links = s.flood("flooded")
		started := time.Now()
		more := s.flood("flooded")
		t.Logf("%d attempts filled the stream; a flood then got %d more in and was refused within %s", len(links), len(more), time.Since(started))
		links = append(links, more...)
	})
	c.through("a stall that outlasts the lock time-out", func() {
		eventually(t, func(c *assert.CollectT) {
			partitions, err := s.Status(t.Context())
			require.NoError(c, err)
			assert.Greater(c, partitions[s.partitionOf("flooded")].BacklogAge, 4.0)
		})
	})
	require.NoError(t, stall.Rollback(t.Context()))

	results := map[sale.Reason]int{}
	for _, link := range links {
		_, err := rig.Place(t.Context(), s.Shop, client.Get(link, nil))
		if err != nil {
			require.Equal(t, sale.SoldOut, sale.CodeOf(err), "%v", err)
		}
		results[sale.CodeOf(err)]++
	}
	assert.Equal(t, map[sale.Reason]int{"": 100, sale.SoldOut: len(links) - 100}, results)
	// Trimming makes room again, with no operator.
	eventually(t, func(c *assert.CollectT) {
		_, err := rig.Place(t.Context(), s.Shop, heavySeat("flooded"))
		assert.Equal(c, sale.SoldOut, sale.CodeOf(err))
	})
	c.sellOut()
	c.requireNoFailures()
}
