package pipeline

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

const waitlistPath = "/v1/sales/s/waitlist/me"

func wait(r *rig.Rig, buyerID string, quantity int64) (sale.Waiter, error) {
	return client.Call[sale.Waiter](context.Background(), r.Buyer(buyerID), client.Put(waitlistPath, &sale.Item{SKU: "t", Quantity: quantity}))
}

func entry(r *rig.Rig, buyerID string) sale.Waiter {
	return rig.Must[sale.Waiter](r, r.Shop, client.Get(waitlistPath+"?buyer_id="+buyerID, nil))
}

func assertStates(t *testing.T, r *rig.Rig, want map[string]sale.WaiterState) {
	t.Helper()
	for buyerID, state := range want {
		assert.Equal(t, state, entry(r, buyerID).State, buyerID)
	}
}

func TestReturnedUnitsGoToTheWaitlistFirst(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(2, `"waitlist": {"offer_seconds": 77}, "max_per_buyer": 3,`))
	cancels, late := r.MustBuy("s", "cancels", "t", 1), r.MustBuy("s", "late", "t", 1)
	for i, w := range []sale.Item{{SKU: "party", Quantity: 3}, {SKU: "leaves", Quantity: 1}, {SKU: "first", Quantity: 1}, {SKU: "second", Quantity: 1}, {SKU: "third", Quantity: 1}} {
		assert.EqualValues(t, i+1, must[sale.Waiter](t)(wait(r, w.SKU, w.Quantity)).Position)
	}
	assert.EqualValues(t, 1, must[sale.Waiter](t)(wait(r, "party", 3)).Position, "asking again keeps the place")
	refusal(t, sale.LimitReached, errOf(wait(r, "greedy", 4)))
	require.NoError(t, errOf(r.Buyer("leaves").Do(t.Context(), rig.Raw("DELETE", waitlistPath, ""))))

	require.NoError(t, errOf(r.Act(cancels.ID, sale.Cancel, "")))
	refusal(t, sale.SoldOut, errOf(r.Buy("s", "newcomer", "t", 1)))
	assertStates(t, r, map[string]sale.WaiterState{"party": sale.WaiterWaiting, "first": sale.WaiterOffered, "second": sale.WaiterWaiting})
	offer := rig.Must[sale.Order](r, r.Buyer("first"), client.Get("/v1/orders/"+entry(r, "first").OrderID.String(), nil))
	assert.Equal(t, 77*time.Second, offer.ExpiresAt.Sub(offer.CreatedAt))
	assert.Equal(t, offer.ID, must[sale.Waiter](t)(wait(r, "first", 3)).OrderID, "asking again keeps the offer")

	expire(r, late.ID)
	refusal(t, sale.HoldExpired, errOf(r.Act(late.ID, sale.Confirm, "")))
	require.NoError(t, errOf(r.Act(entry(r, "second").OrderID, sale.Confirm, "")))
	expire(r, offer.ID)
	assertStates(t, r, map[string]sale.WaiterState{"first": sale.WaiterEnded, "second": sale.WaiterAccepted, "third": sale.WaiterOffered})

	require.NoError(t, post(r, "/v1/sales/s/stock", `{"sku": "t", "delta": 4}`))
	assertStates(t, r, map[string]sale.WaiterState{"party": sale.WaiterOffered, "first": sale.WaiterEnded})
	assertCounts(t, r, "s", "t", 1, 4, 1)
	r.RequireConsistent()
}

func TestOffersObeyTheRules(t *testing.T) {
	r := rig.New(t)
	const skus = `"skus": [{"sku": "t", "stock": %d}, {"sku": "u", "stock": 1}]`
	define := func(stock int) { r.PutSale("s", fmt.Sprintf(`{"waitlist": {}, "max_per_buyer": 1, `+skus+`}`, stock)) }
	define(0)
	for _, buyerID := range []string{"bought", "next", "last"} {
		require.NoError(t, errOf(wait(r, buyerID, 1)))
	}
	r.MustBuy("s", "bought", "u", 1)

	require.NoError(t, post(r, "/v1/sales/s/pause", ""))
	define(1)
	assertStates(t, r, map[string]sale.WaiterState{"next": sale.WaiterWaiting})
	require.NoError(t, post(r, "/v1/sales/s/resume", ""))
	assertStates(t, r, map[string]sale.WaiterState{"bought": sale.WaiterWaiting, "next": sale.WaiterOffered})

	require.NoError(t, post(r, "/v1/sales/s/close", ""))
	require.NoError(t, errOf(r.Act(entry(r, "next").OrderID, sale.Cancel, "")))
	assertStates(t, r, map[string]sale.WaiterState{"last": sale.WaiterWaiting})
	refusal(t, sale.NotOpen, errOf(wait(r, "too-late", 1)))
}

func TestALatePaymentDuringAPauseWaitsItsTurn(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(1, `"waitlist": {},`))
	late := r.MustBuy("s", "late", "t", 1)
	require.NoError(t, errOf(wait(r, "waits", 1)))
	require.NoError(t, post(r, "/v1/sales/s/pause", ""))
	expire(r, late.ID)
	assertStates(t, r, map[string]sale.WaiterState{"waits": sale.WaiterWaiting})
	refusal(t, sale.HoldExpired, errOf(r.Act(late.ID, sale.Confirm, "")))
	assertStates(t, r, map[string]sale.WaiterState{"waits": sale.WaiterOffered})
}

func TestAPhaseOpeningServesTheWaitlist(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	r.PutSale("s", tickets(1, fmt.Sprintf(`"waitlist": {}, "phases": [{"id": "a", "max_units": 1, "ends_at": %[1]q}, {"id": "b", "starts_at": %[1]q}],`,
		time.Now().Add(3*time.Second).Format(time.RFC3339Nano))))
	r.MustBuy("s", "first", "t", 1)
	require.NoError(t, errOf(wait(r, "waits", 1)))
	require.NoError(t, post(r, "/v1/sales/s/stock", `{"sku": "t", "delta": 1}`))
	r.Eventually(func(c *assert.CollectT) { assert.Equal(c, sale.WaiterOffered, entry(r, "waits").State) })
	assert.EqualValues(t, 1, r.Number(`SELECT count(*) FROM orders WHERE phase = 'b'`))
}

func TestALargeRestockServesALongWaitlistInOrder(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(0, `"waitlist": {},`))
	require.Equal(t, map[sale.Reason]int{ok: 300}, crowd(300, 30, func(i int) error { return errOf(wait(r, buyer(i), 1)) }))
	require.NoError(t, post(r, "/v1/sales/s/stock", `{"sku": "t", "delta": 250}`))
	assertCounts(t, r, "s", "t", 0, 250, 0)
	assert.Less(t, r.Number(`SELECT max(seq) FROM waitlist WHERE order_id IS NOT NULL`), r.Number(`SELECT min(seq) FROM waitlist WHERE order_id IS NULL`))
}
