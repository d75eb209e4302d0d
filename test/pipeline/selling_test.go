package pipeline

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

func TestExactlyTheStockIsSold(t *testing.T) {
	r := rig.New(t)
	for _, c := range []struct{ buyers, stock, connections int }{{3, 1, 3}, {100, 100, 100}, {150, 100, 150}, {2000, 1000, 50}} {
		id := fmt.Sprintf("%d-for-%d", c.buyers, c.stock)
		r.PutSale(id, tickets(c.stock, ""))
		results := crowd(c.buyers, c.connections, func(i int) error { return errOf(r.Buy(id, buyer(i), "t", 1)) })
		assert.Equal(t, c.stock, results[ok], id)
		assert.Equal(t, c.buyers-c.stock, results[sale.SoldOut], id)
		assert.EqualValues(t, c.stock, r.Number(`SELECT count(*) FROM orders JOIN sales ON ref = sale WHERE sales.id = $1`, id))
		assertCounts(t, r, id, "t", 0, int64(c.stock), 0)
	}
	r.RequireConsistent()
}

func TestAnOrderAsTheBuyerSeesIt(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", `{"currency": "eur", "hold_seconds": 90, "pools": [{"id": "floor", "stock": 5}],
		"skus": [{"sku": "adult", "pool": "floor", "price": 60}, {"sku": "child", "pool": "floor", "price": 30}, {"sku": "poster", "stock": 1, "price": 7}]}`)
	place := func(key, body string) (sale.Order, error) {
		return rig.Place(t.Context(), r.Buyer("b"), rig.Raw("POST", "/v1/sales/s/orders", body).With("Idempotency-Key", key))
	}
	order, err := place("k", `{"items": [{"sku": "adult", "quantity": 1}, {"sku": "child", "quantity": 1}, {"sku": "adult", "quantity": 2}], "metadata": {"cart": "<c-77>"}}`)
	require.NoError(t, err)
	assert.Equal(t, sale.Order{
		ID: order.ID, Sale: "s", BuyerID: "b", Status: sale.Held, Version: 1, Total: 210, Currency: "EUR",
		Items:     []sale.Line{{SKU: "adult", Quantity: 3, UnitPrice: 60}, {SKU: "child", Quantity: 1, UnitPrice: 30}},
		CreatedAt: order.CreatedAt, ExpiresAt: order.CreatedAt.Add(90 * time.Second), Metadata: `{"cart":"<c-77>"}`,
	}, order)
	assert.Equal(t, order, rig.Must[sale.Order](r, r.Buyer("b"), client.Get("/v1/orders/"+order.ID.String(), nil)))

	// Each line would fit the pool alone, and the poster is there.
	_, err = place("k2", `{"items": [{"sku": "poster", "quantity": 1}, {"sku": "adult", "quantity": 1}, {"sku": "child", "quantity": 1}]}`)
	assert.Equal(t, []string{"adult", "child"}, refusal(t, sale.SoldOut, err).SKUs)
	assertCounts(t, r, "s", "poster", 1, 0, 0)
	assertCounts(t, r, "s", "child", 1, 4, 0)
	_, err = place("k2", `{"items": [{"sku": "poster", "quantity": 1}]}`)
	assert.NoError(t, err, "a refusal leaves the key free")
}

func TestAWinnersRetryAlwaysReturnsTheOrder(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(1, ""))
	attempt := rig.Attempt("s", `"a \"key\""`, rig.Cart("b", "t", 1))
	order := must[sale.Order](t)(rig.Place(t.Context(), r.Shop, attempt))
	retry := func(when string, c *client.Client) {
		response, err := c.Do(t.Context(), rig.Attempt("s", `a "key"`, rig.Cart("b", "t", 1)).With("Prefer", "wait=30"))
		require.NoError(t, err, when)
		assert.Equal(t, http.StatusCreated, response.Status, when)
		assert.Equal(t, "true", response.Header.Get("Idempotent-Replayed"), when)
		assert.Contains(t, string(response.Body), order.ID.String(), when)
	}
	refusal(t, sale.SoldOut, errOf(r.Buy("s", "other", "t", 1)))
	retry("after sell-out", r.Shop)
	retry("from another gateway", r.Start("gateway").Buyer("b"))
	require.NoError(t, r.Stock.Drop(t.Context(), 0))
	retry("after Redis was wiped", r.Shop)
	refusal(t, sale.SoldOut, errOf(r.Buy("s", "other", "t", 1)))
	require.NoError(t, post(r, "/v1/sales/s/close", ""))
	retry("after the close", r.Shop)
	refusal(t, sale.KeyReused, errOf(rig.Place(t.Context(), r.Shop, rig.Attempt("s", `a "key"`, rig.Cart("b", "t", 2)))))
	assert.EqualValues(t, 1, r.Number(`SELECT count(*) FROM orders`))
}

func TestOneKeyRacingItselfMakesOneOrder(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	r.PutSale("s", tickets(100, ""))
	results := crowd(100, 100, func(int) error {
		return errOf(rig.Place(t.Context(), r.Shop, rig.Attempt("s", "k", rig.Cart("b", "t", 1))))
	})
	assert.Equal(t, map[sale.Reason]int{ok: 100}, results)
	assertCounts(t, r, "s", "t", 99, 1, 0)
}

func TestBuyerLimitsHoldUnderARace(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(100, `"max_per_buyer": 3, "auto_confirm": true,`))
	results := crowd(40, 40, func(int) error { return errOf(r.Buy("s", "b", "t", 1)) })
	assert.Equal(t, map[sale.Reason]int{ok: 3, sale.LimitReached: 37}, results)
	assert.Len(t, refusal(t, sale.LimitReached, errOf(r.Buy("s", "b", "t", 1))).OrderIDs, 3)
	assertCounts(t, r, "s", "t", 97, 0, 3)
}

func TestTheWindowGoesByWhenTheQueueAcceptedTheAttempt(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway", "writer")
	opens := time.Now().Add(2 * time.Second)
	r.PutSale("s", tickets(5, fmt.Sprintf(`"starts_at": %q,`, opens.Format(time.RFC3339Nano))))
	r.PutSale("over", tickets(5, `"ends_at": "2020-01-01T00:00:00+09:00",`))
	early := enqueue(t, r.Shop, rig.Attempt("s", "k", rig.Cart("b", "t", 1)))
	require.True(t, time.Now().Before(opens), "the machine is too slow for this test")
	r.Eventually(func(c *assert.CollectT) {
		assert.Equal(c, sale.Open, rig.Must[sale.View](r, r.Public, client.Get("/v1/sales/s", nil)).State)
	})
	r.Start("reserver")
	refusal(t, sale.NotOpen, errOf(rig.Place(t.Context(), r.Shop, early)))
	r.MustBuy("s", "b", "t", 1)
	refusal(t, sale.NotOpen, errOf(r.Buy("over", "b", "t", 1)))
}

func TestListingPagesAndFilters(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", `{"skus": [{"sku": "t", "stock": 9}, {"sku": "u", "stock": 9}]}`)
	r.PutSale("other", tickets(1, ""))
	r.MustBuy("other", buyer(0), "t", 1)
	var placed []sale.OrderID
	for i := range 6 {
		placed = append(placed, r.MustBuy("s", buyer(i%2), []string{"t", "t", "u"}[i%3], 1).ID)
	}
	require.NoError(t, errOf(r.Act(placed[4], sale.Confirm, `{"payment_reference": "pay 4"}`)))
	list := func(c *client.Client, query string) (ids []sale.OrderID) {
		for cursor := ""; ; {
			page := rig.Must[api.Orders](r, c, client.Get("/v1/sales/s/orders?limit=2&cursor="+cursor+query, nil))
			require.NotEmpty(t, page.Orders, "the last page must have no cursor")
			for _, order := range page.Orders {
				ids = append(ids, order.ID)
			}
			if cursor = page.NextCursor; cursor == "" {
				return ids
			}
		}
	}
	assert.Equal(t, placed, list(r.Shop, ""))
	assert.Equal(t, []sale.OrderID{placed[1], placed[3], placed[5]}, list(r.Shop, "&buyer_id=buyer-1"))
	assert.Equal(t, []sale.OrderID{placed[0], placed[2], placed[4]}, list(r.Buyer(buyer(0)), ""))
	assert.Equal(t, []sale.OrderID{placed[2], placed[5]}, list(r.Shop, "&sku=u"))
	assert.Equal(t, placed[4:5], list(r.Shop, "&status=confirmed"))
	assert.Equal(t, placed[4:5], list(r.Shop, "&payment_reference=pay+4"))
}
