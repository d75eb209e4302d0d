package pipeline

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// TestThePipelineAgreesWithTheModel sends random carts in batches of random
// size, between random payments, expiries, restocks and wait-list entries.
func TestThePipelineAgreesWithTheModel(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	results := map[sale.Reason]int{}
	for seed := range uint64(8) {
		run := &trial{t: t, r: r, model: newModel(), rand: rand.New(rand.NewPCG(seed, 0)), sale: fmt.Sprint("seed-", seed), results: results, guesses: map[string]int{}}
		r.PutSale(run.sale, modelSale)
		require.NoError(t, post(r, "/v1/sales/"+run.sale+"/codes", `{"codes": ["X", "Y"], "max_uses": 2}`))
		for range 30 {
			[]func(){run.buy, run.buy, run.act, run.act, run.act, run.restock, run.wait}[run.rand.IntN(7)]()
			run.compare()
		}
	}
	r.RequireConsistent()
	for _, result := range []sale.Reason{ok, sale.SoldOut, sale.LimitReached, sale.KeyReused, sale.CodeInvalid, sale.InvalidTransition} {
		require.Positive(t, results[result], "the seeds never produced %s", result)
	}
}

type trial struct {
	t       *testing.T
	r       *rig.Rig
	model   *model
	rand    *rand.Rand
	sale    string
	ids     []sale.OrderID
	waiters int
	guesses map[string]int
	results map[sale.Reason]int
}

func (x *trial) pick(choices ...string) string { return choices[x.rand.IntN(len(choices))] }

func (x *trial) item() sale.Item {
	return sale.Item{SKU: x.pick("adult", "child", "poster"), Quantity: 1 + x.rand.Int64N(2)}
}

func (x *trial) buyer() string { return x.sale + x.pick("a", "b", "c", "d") }

func (x *trial) expect(want sale.Reason, err error) {
	x.t.Helper()
	x.results[want]++
	require.Equal(x.t, want, resultOf(err), x.sale)
}

// buy queues attempts behind a stalled commit, which makes one batch of them.
func (x *trial) buy() {
	type expectation struct {
		lookUp client.Request
		order  *modelOrder
		result sale.Reason
	}
	var batch []expectation
	release := stall(x.t, x.r, x.sale)
	for range 1 + x.rand.IntN(10) {
		intent := sale.Intent{BuyerID: x.buyer()}
		want := modelOrder{buyer: intent.BuyerID, key: x.pick("1", "2", "3", "4", "5", "6", "7", "8"), cart: map[string]int64{}}
		for range 1 + x.rand.IntN(2) {
			item := x.item()
			intent.Items = append(intent.Items, item)
			want.cart[item.SKU] += item.Quantity
		}
		if earlier := x.model.orders; len(earlier) > 0 && x.rand.IntN(5) == 0 && earlier[len(earlier)-1].key != "" {
			want, intent.Items = *earlier[len(earlier)-1], nil
			intent.BuyerID = want.buyer
			for sku, quantity := range want.cart {
				intent.Items = append(intent.Items, sale.Item{SKU: sku, Quantity: quantity})
			}
		} else if x.guesses[want.buyer] < 8 { // More would be throttled.
			want.code = x.pick("", "X", "Y")
			x.guesses[want.buyer] += len(want.code)
			intent.Code = want.code
		}
		e := expectation{lookUp: enqueue(x.t, x.r.Shop, rig.Attempt(x.sale, want.key, intent))}
		e.order, e.result = x.model.buy(want)
		batch = append(batch, e)
	}
	release()
	for _, e := range batch {
		order, err := rig.Place(x.t.Context(), x.r.Shop, e.lookUp)
		if x.expect(e.result, err); err == nil {
			require.Equal(x.t, e.order.status, order.Status)
		}
	}
}

func (x *trial) act() {
	if len(x.ids) == 0 {
		return
	}
	i := x.rand.IntN(len(x.ids))
	order, action := x.model.orders[i], sale.Action(x.pick("confirm", "cancel", "cancel", "refund", "expire"))
	if action != sale.Expire {
		x.expect(x.model.act(order, action), errOf(x.r.Act(x.ids[i], action, "")))
	} else if order.status == sale.Held {
		x.model.act(order, action)
		expire(x.r, x.ids[i])
	}
}

func (x *trial) restock() {
	sku, delta := x.item().SKU, []int64{-2, -1, 1, 3}[x.rand.IntN(4)]
	want := sale.StockInUse
	if x.model.available(poolOf[sku], &modelOrder{})+delta >= 0 {
		x.model.stock[poolOf[sku]] += delta
		x.model.offer()
		want = ok
	}
	x.expect(want, post(x.r, "/v1/sales/"+x.sale+"/stock", fmt.Sprintf(`{"sku": %q, "delta": %d}`, sku, delta)))
}

// wait enters each buyer once.
func (x *trial) wait() {
	if x.waiters == 4 {
		return
	}
	w := modelWaiter{buyer: x.sale + string(rune('a'+x.waiters)), item: x.item()}
	x.waiters++
	x.expect(x.model.wait(w), errOf(x.r.Buyer(w.buyer).Do(x.t.Context(), client.Put("/v1/sales/"+x.sale+"/waitlist/me", &w.item))))
}

// compare holds every order, in order, and every count against the model.
func (x *trial) compare() {
	orders := rig.Must[api.Orders](x.r, x.r.Shop, client.Get("/v1/sales/"+x.sale+"/orders", nil)).Orders
	require.Len(x.t, orders, len(x.model.orders), x.sale)
	x.ids = nil
	for i, order := range orders {
		want, cart := x.model.orders[i], map[string]int64{}
		for _, line := range order.Items {
			cart[line.SKU] = line.Quantity
		}
		require.Equal(x.t, fmt.Sprint(want.buyer, want.cart, want.status), fmt.Sprint(order.BuyerID, cart, order.Status), x.sale)
		x.ids = append(x.ids, order.ID)
	}
	for sku, pool := range poolOf {
		require.Equal(x.t, x.model.available(pool, &modelOrder{}), x.r.Counts(x.sale, sku).Available, x.sale)
	}
}
