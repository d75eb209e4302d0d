package shop

import (
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

const plenty = `{"skus": [{"sku": "a", "stock": 100000, "price": 100}]}`

// readFeed follows the feed from a cursor until it has caught up.
func readFeed(t *testing.T, r *rig.Rig, cursor string, limit int) (events []event.Event, next string) {
	for {
		page := rig.Must[api.Events](r, r.Shop, client.Get("/v1/events", url.Values{"cursor": {cursor}, "limit": {fmt.Sprint(limit)}}))
		require.LessOrEqual(t, len(page.Events), limit)
		if len(page.Events) == 0 {
			return events, page.NextCursor
		}
		events, cursor = append(events, page.Events...), page.NextCursor
	}
}

func typesOf(events []event.Event) (types []event.Type) {
	for _, e := range events {
		types = append(types, e.Type)
	}
	return types
}

func mustAct(t *testing.T, r *rig.Rig, id sale.OrderID, action sale.Action, body string) sale.Order {
	order, err := r.Act(id, action, body)
	require.NoError(t, err)
	return order
}

func TestFeedNeverSkipsOrRepeatsDuringASale(t *testing.T) {
	t.Parallel()
	const buyers = 400
	r := rig.New(t)
	for i := range rig.Partitions {
		r.PutSale(fmt.Sprint("sale", i), plenty)
	}
	require.EqualValues(t, rig.Partitions, r.Number(`SELECT count(DISTINCT partition) FROM sales`))

	var crowd errgroup.Group
	var left atomic.Int64
	left.Store(buyers)
	for lane := range 40 {
		crowd.Go(func() error {
			for n := left.Add(-1); n >= 0; n = left.Add(-1) {
				order, err := r.Buy(fmt.Sprint("sale", lane%rig.Partitions), fmt.Sprint("buyer", n), "a", 1)
				if err == nil {
					_, err = r.Act(order.ID, []sale.Action{sale.Confirm, sale.Cancel}[n%2], "")
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	var seen []event.Event
	var cursor string
	follow := func() {
		var events []event.Event
		events, cursor = readFeed(t, r, cursor, 7)
		seen = append(seen, events...)
	}
	r.Eventually(func(c *assert.CollectT) {
		follow()
		assert.Negative(c, left.Load())
	})
	require.NoError(t, crowd.Wait())
	follow()

	versions := map[sale.OrderID][]int32{}
	for _, e := range seen {
		versions[e.Data.ID] = append(versions[e.Data.ID], e.Data.Version)
	}
	require.Len(t, versions, buyers)
	for id, got := range versions {
		require.Equal(t, []int32{1, 2}, got, "order %s", id)
	}
	later, _ := readFeed(t, r, "", 1000)
	assert.ElementsMatch(t, idsOf(seen), idsOf(later))
}

func idsOf(events []event.Event) (ids []string) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestEventsShowTheOrderAsEachChangeLeftIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.PutSale("gig", plenty)
	held := r.MustBuy("gig", "ann", "a", 3)
	refundOne := func(key, more string) sale.Order {
		body := `{"items": [{"sku": "a", "quantity": 1}]` + more + `}`
		return rig.Must[sale.Order](r, r.Shop, rig.Raw(http.MethodPost, "/v1/orders/"+held.ID.String()+"/refund", body).With("Idempotency-Key", key))
	}
	replies := []sale.Order{
		held, mustAct(t, r, held.ID, sale.Confirm, `{"payment_reference": "pay-1"}`),
		refundOne("first", ""), refundOne("second", `, "restock": false`), mustAct(t, r, held.ID, sale.Refund, ""),
	}
	refundOne("first", "")

	events, _ := readFeed(t, r, "", 2)
	require.Equal(t, []event.Type{event.OrderHeld, event.OrderConfirmed, event.OrderRefunded, event.OrderRefunded, event.OrderRefunded}, typesOf(events))
	for i, e := range events {
		assert.Equal(t, replies[i], *e.Data)
	}
	assert.Equal(t, held.CreatedAt, events[0].Timestamp)
}

func TestExpiryRevivalAndAutoConfirmAreEvents(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.PutSale("brief", `{"hold_seconds": 1, "skus": [{"sku": "a", "stock": 1}]}`)
	order := r.MustBuy("brief", "ann", "a", 1)
	r.Await(order.ID, sale.Expired)
	mustAct(t, r, order.ID, sale.Confirm, "")
	events, cursor := readFeed(t, r, "", 10)
	assert.Equal(t, []event.Type{event.OrderHeld, event.OrderExpired, event.OrderConfirmed}, typesOf(events))

	r.PutSale("coupon", `{"auto_confirm": true, "skus": [{"sku": "a", "stock": 1}]}`)
	r.MustBuy("coupon", "ann", "a", 1)
	events, _ = readFeed(t, r, cursor, 10)
	assert.Equal(t, []event.Type{event.OrderConfirmed}, typesOf(events))
}

func TestAnOfferIsAHoldAndAnOffer(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.PutSale("drop", `{"waitlist": {}, "skus": [{"sku": "a", "stock": 2}]}`)
	order := r.MustBuy("drop", "ann", "a", 2)
	for _, buyer := range []string{"bob", "cat"} {
		rig.Must[sale.Waiter](r, r.Buyer(buyer), rig.Raw(http.MethodPut, "/v1/sales/drop/waitlist/me", `{"sku": "a", "quantity": 1}`))
	}
	mustAct(t, r, order.ID, sale.Cancel, "")

	// Each page size cuts the two offers' ledger entry somewhere else.
	for limit := 1; limit <= 6; limit++ {
		events, _ := readFeed(t, r, "", limit)
		var told []string
		for _, e := range events {
			told = append(told, e.Data.BuyerID+" "+string(e.Type))
		}
		assert.Equal(t, []string{
			"ann order.held", "ann order.cancelled", "bob order.held", "bob waitlist.offered", "cat order.held", "cat waitlist.offered",
		}, told, "limit %d", limit)
	}
}

func TestFeedSkipsRehearsalsAndStartsNow(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.PutSale("gig", plenty)
	r.PutSale("rehearsal", `{"rehearsal": true, "skus": [{"sku": "a", "stock": 9}]}`)
	r.MustBuy("gig", "early", "a", 1)
	past, cursor := readFeed(t, r, "now", 1)
	assert.Empty(t, past)

	for range 3 {
		mustAct(t, r, r.MustBuy("rehearsal", "actor", "a", 1).ID, sale.Confirm, "")
	}
	late := r.MustBuy("gig", "late", "a", 1)
	events, _ := readFeed(t, r, cursor, 1)
	require.Len(t, events, 1)
	assert.Equal(t, late, *events[0].Data)

	_, err := r.Shop.Do(t.Context(), client.Get("/v1/events", url.Values{"cursor": {"yesterday"}}))
	assert.ErrorContains(t, err, "cursor: is not one that this feed gave out")
}
