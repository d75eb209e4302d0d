package pipeline

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/inspect"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

func TestReconcileFindsAndRepairs(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	rdb := redis.NewClient(must[*redis.Options](t)(redis.ParseURL(r.URLs.RedisURL)))
	defer func() { _ = rdb.Close() }()
	sql := func(statement string) func(postgres.Address) {
		return func(at postgres.Address) { r.Exec(statement, at.Ref) }
	}
	pool := func(set string) func(postgres.Address) {
		return sql(`UPDATE pools SET ` + set + ` WHERE sale = $1 AND kind = 'sku'`)
	}
	ledger := func(set string) func(postgres.Address) {
		return sql(`UPDATE ledger SET ` + set + ` WHERE sale = $1 AND kind = 'confirmed'`)
	}
	inRedis := func(value string) func(postgres.Address) {
		return func(at postgres.Address) {
			first, _ := at.Ref.Pools()
			require.NoError(t, rdb.HSet(t.Context(), r.Stock.Key(at.Partition), fmt.Sprint(first+1), value).Err())
		}
	}
	for i, c := range []struct {
		plant      func(postgres.Address)
		check      inspect.Check
		repairable bool
	}{
		{pool(`available = available + 1, held = held - 1`), inspect.CheckOrders, true},
		{pool(`available = available - 2, sold = sold + 2`), inspect.CheckOrders, true},
		{pool(`available = available + 3, stock = stock + 3`), inspect.CheckOrders, true},
		{pool(`available = available - 3, stock = stock - 3`), inspect.CheckOrders, true},
		{sql(`UPDATE orders SET status = 'cancelled' WHERE sale = $1 AND status = 'held'`), inspect.CheckOrders, true},
		{sql(`UPDATE orders SET status = 'confirmed' WHERE sale = $1 AND status = 'cancelled'`), inspect.CheckOrders, true},
		{ledger(`sold[1] = sold[1] + 1`), inspect.CheckLedger, true},
		{ledger(`held[1] = held[1] - 1`), inspect.CheckLedger, true},
		{inRedis("50"), inspect.CheckRedis, true},
		{inRedis("0"), inspect.CheckRedis, true},
		{inRedis("many"), inspect.CheckRedis, true},
		{sql(`UPDATE codes SET uses = uses + 1 WHERE sale = $1`), inspect.CheckCodes, true},
		{sql(`UPDATE codes SET uses = uses - 1 WHERE sale = $1`), inspect.CheckCodes, true},
		{sql(`WITH d AS (DELETE FROM deadlines WHERE sale = $1) UPDATE orders SET expires_at = now() WHERE sale = $1 AND status = 'held'`), inspect.CheckHolds, true},
		{sql(`UPDATE orders SET buyer_id = 'one', idempotency_key = id WHERE sale = $1`), inspect.CheckLimits, false},
		{sql(`UPDATE orders SET items = '[{"sku":"t","quantity":20}]' WHERE sale = $1 AND status = 'held'`), inspect.CheckOversold, false},
	} {
		id := fmt.Sprint(c.check, "-", i)
		r.PutSale(id, tickets(10, `"max_per_buyer": 3, "phases": [{"id": "p", "requires_code": true}],`))
		require.NoError(t, post(r, "/v1/sales/"+id+"/codes", `{"codes": ["C"], "max_uses": 99}`))
		buy := func(buyerID string, quantity int64) (sale.Order, error) {
			return buyWithCode(r, id, buyerID, "C", quantity)
		}
		require.NoError(t, errOf(r.Act(must[sale.Order](t)(buy("paid", 2)).ID, sale.Confirm, "")))
		require.NoError(t, errOf(r.Act(must[sale.Order](t)(buy("left", 1)).ID, sale.Cancel, "")))
		require.NoError(t, errOf(buy("holding", 2)))
		reconcile := func(repair bool) *inspect.Report {
			return must[*inspect.Report](t)(r.Reconcile(t.Context(), inspect.Options{Sale: id, Repair: repair}))
		}
		require.True(t, reconcile(false).Consistent)
		c.plant(must[postgres.Address](t)(r.Postgres.FindSale(t.Context(), id)))

		found := reconcile(false)
		var checks []inspect.Check
		for _, f := range found.Differences {
			checks = append(checks, f.Check)
		}
		require.Contains(t, checks, c.check, id)
		assert.Equal(t, found.Differences, reconcile(false).Differences, "looking changes nothing")
		repaired := reconcile(true)
		assert.Equal(t, c.repairable, repaired.Consistent, "%s: %v", id, repaired.Differences)
		assert.Equal(t, c.repairable, reconcile(false).Consistent, id)
		assert.EqualValues(t, 3, repaired.Orders, "no order is ever deleted")
		if !c.repairable {
			continue
		}
		assert.ElementsMatch(t, found.Differences, repaired.Repaired, id)
		entries := r.Number(`SELECT count(*) FROM ledger JOIN sales ON ref = sale WHERE id = $1 AND kind = 'repaired'`, id)
		assert.Equal(t, c.check != inspect.CheckRedis, entries > 0, id)
		left := int(r.Counts(id, "t").Available)
		assert.Equal(t, map[sale.Reason]int{ok: left, sale.SoldOut: 12 - left}, crowd(12, 4, func(i int) error { return errOf(buy(buyer(i), 1)) }), id)
	}
}

// The reserver read the sale's counts before one was put right behind its back.
func TestACorrectedCountIsNotRefused(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", `{"skus": [{"sku": "a", "stock": 1}, {"sku": "b", "stock": 1}]}`)
	r.Exec(`UPDATE pools SET available = 0, held = 1 WHERE name = 'b'`)
	r.MustBuy("s", "ann", "a", 1)
	r.Exec(`UPDATE pools SET available = 1, held = 0 WHERE name = 'b'`)
	r.MustBuy("s", "bob", "b", 1)
}

func TestReconcileEndsOverdueHoldsAndNamesAnOrphanedBacklog(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(2, ""))
	order := r.MustBuy("s", "b", "t", 1)
	r.Stop()
	r.Exec(`UPDATE orders SET expires_at = now() - interval '1 minute'; UPDATE deadlines SET due_at = now() - interval '1 minute'`)
	report := must[*inspect.Report](t)(r.Reconcile(t.Context(), inspect.Options{Repair: true}))
	require.Len(t, report.Repaired, 1)
	assert.Equal(t, inspect.CheckHolds, report.Repaired[0].Check)
	r.Await(order.ID, sale.Expired)

	enqueue(t, r.Start("gateway").Shop, rig.Attempt("s", "k", rig.Cart("b", "t", 1)))
	r.Eventually(func(c *assert.CollectT) {
		report := must[*inspect.Report](t)(r.Reconcile(t.Context(), inspect.Options{Repair: true}))
		require.Len(c, report.Differences, 1)
		assert.Equal(c, inspect.CheckPartition, report.Differences[0].Check)
	})
}

func TestReconcileRaisesNoFalseAlarmInMidSale(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(40, `"hold_seconds": 1, "max_per_buyer": 2,`))
	var buyers sync.WaitGroup
	var next atomic.Int64
	var stop atomic.Bool
	defer buyers.Wait()
	defer stop.Store(true)
	for range 8 {
		buyers.Go(func() {
			for !stop.Load() {
				i := int(next.Add(1))
				if order, err := r.Buy("s", buyer(i), "t", 1); err == nil && i%20 > 0 {
					assert.NoError(t, errOf(r.Act(order.ID, sale.Cancel, "")))
				}
			}
		})
	}
	for i := 0; i < 30 || r.Number(`SELECT count(*) FROM orders WHERE status = 'expired'`) == 0; i++ {
		report := must[*inspect.Report](t)(r.Reconcile(t.Context(), inspect.Options{Repair: i%2 == 0}))
		require.Empty(t, report.Differences)
		require.Empty(t, report.Repaired)
	}
}
