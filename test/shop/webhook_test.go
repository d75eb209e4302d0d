package shop

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

func onSale(t *testing.T) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	r.PutSale("gig", plenty)
	return r
}

func sell(t *testing.T, r *rig.Rig, orders int) {
	var crowd errgroup.Group
	crowd.SetLimit(32)
	for i := range orders {
		crowd.Go(func() error {
			_, err := r.Buy("gig", fmt.Sprint("buyer", i), "a", 1)
			return err
		})
	}
	require.NoError(t, crowd.Wait())
}

// awaitFailure returns the webhook's one undelivered event, once it is as wanted.
func awaitFailure(r *rig.Rig, id string, want func(*event.Delivery) bool) (failure *event.Delivery) {
	r.Eventually(func(c *assert.CollectT) {
		list := undelivered(r, id)
		require.Len(c, list, 1)
		failure = list[0]
		assert.True(c, want(failure), "%+v", failure)
	})
	return failure
}

func TestDeliveriesAreSignedFilteredAndTheSameAsTheFeed(t *testing.T) {
	r := onSale(t)
	r.MustBuy("gig", "before the webhook", "a", 1)
	_, cursor := readFeed(t, r, "now", 1)
	all, paid := newReceiver(t, answer(http.StatusOK)), newReceiver(t, answer(http.StatusNoContent))
	ours, theirs := subscribe(r, "all", all.URL), subscribe(r, "paid", paid.URL, event.OrderConfirmed)
	mustAct(t, r, r.MustBuy("gig", "<ann>", "a", 1).ID, sale.Confirm, "")
	awaitDelivered(r, "all")
	awaitDelivered(r, "paid")

	right, err := standardwebhooks.NewWebhook(ours.Secret)
	require.NoError(t, err)
	wrong, err := standardwebhooks.NewWebhook(theirs.Secret)
	require.NoError(t, err)
	var delivered []event.Event
	for _, request := range all.got() {
		assert.NoError(t, right.Verify(request.body, request.header))
		assert.Error(t, wrong.Verify(request.body, request.header))
		var e event.Event
		require.NoError(t, json.Unmarshal(request.body, &e))
		assert.Equal(t, e.ID, request.header.Get("Webhook-Id"))
		delivered = append(delivered, e)
	}
	feed, _ := readFeed(t, r, cursor, 10)
	require.Len(t, feed, 2)
	assert.ElementsMatch(t, feed, delivered)
	assert.Equal(t, []string{feed[1].ID}, paid.ids())

	assert.Equal(t, ours.Secret, subscribe(r, "all", paid.URL).Secret, "a change keeps the secret")
	assert.Empty(t, health(r, "all").Secret)
}

func TestAFilterTellsAHoldFromAnOfferAndAnAutoConfirm(t *testing.T) {
	r := onSale(t)
	shop := newReceiver(t, answer(http.StatusOK))
	subscribe(r, "shop", shop.URL, event.OrderConfirmed, event.WaitlistOffered)
	r.PutSale("coupon", `{"auto_confirm": true, "waitlist": {}, "skus": [{"sku": "a", "stock": 2}]}`)
	sell(t, r, 5)
	r.MustBuy("coupon", "ann", "a", 1)
	rig.Must[sale.Waiter](r, r.Buyer("bob"), rig.Raw(http.MethodPut, "/v1/sales/coupon/waitlist/me", `{"sku": "a", "quantity": 1}`))
	awaitDelivered(r, "shop")

	feed, _ := readFeed(t, r, "", 100)
	wanted := slices.DeleteFunc(feed, func(e event.Event) bool { return e.Type == event.OrderHeld })
	require.Equal(t, []event.Type{event.OrderConfirmed, event.WaitlistOffered}, typesOf(wanted))
	assert.ElementsMatch(t, idsOf(wanted), shop.ids())
}

func TestRetriesLastADayThenFailAndReplay(t *testing.T) {
	r := onSale(t)
	shop := newReceiver(t, answer(http.StatusInternalServerError))
	subscribe(r, "shop", shop.URL)
	sell(t, r, 1)
	failure := awaitFailure(r, "shop", func(d *event.Delivery) bool { return d.Attempts >= 2 })
	assert.Equal(t, "the receiver answered 500", failure.Error)
	assert.EqualValues(t, 1, health(r, "shop").Retrying)

	var waited time.Duration
	for !failure.NextAt.IsZero() {
		waited += time.Until(failure.NextAt)
		attempts := failure.Attempts
		r.Exec(`WITH rested AS (UPDATE webhooks SET busy_until = now()) UPDATE deliveries SET next_at = now() WHERE attempts = $1`, attempts)
		failure = awaitFailure(r, "shop", func(d *event.Delivery) bool { return d.Attempts > attempts })
	}
	assert.Greater(t, waited, 24*time.Hour)
	assert.EqualValues(t, 1, health(r, "shop").Failed)

	shop.become(answer(http.StatusOK))
	replay := func(id string) int64 {
		return rig.Must[api.Changed](r, r.Admin, client.Post("/v1/webhooks/shop/replay", &api.Replay{EventID: id})).Changed
	}
	assert.Zero(t, replay("evt_other"))
	assert.EqualValues(t, 1, replay(failure.EventID))
	awaitDelivered(r, "shop")
	requests := shop.got()
	assert.Greater(t, len(requests), failure.Attempts)
	for _, request := range requests {
		assert.Equal(t, failure.EventID, request.header.Get("Webhook-Id"))
		assert.Equal(t, requests[0].body, request.body)
	}
}

func TestGoneDisablesAWebhookAndLosesNothing(t *testing.T) {
	r := onSale(t)
	shop, witness := newReceiver(t, answer(http.StatusGone)), newReceiver(t, answer(http.StatusOK))
	subscribe(r, "shop", shop.URL)
	subscribe(r, "witness", witness.URL)
	sell(t, r, 1)
	r.Eventually(func(c *assert.CollectT) { assert.True(c, health(r, "shop").Disabled) })
	sell(t, r, 3)
	awaitDelivered(r, "witness")
	assert.Len(t, shop.got(), 1)

	moved := newReceiver(t, answer(http.StatusOK))
	subscribe(r, "shop", moved.URL)
	awaitDelivered(r, "shop")
	assert.Len(t, moved.ids(), 4)
	assert.ElementsMatch(t, witness.ids(), moved.ids())
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	r := onSale(t)
	elsewhere := newReceiver(t, answer(http.StatusOK))
	subscribe(r, "shop", newReceiver(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP).URL)
	sell(t, r, 1)
	awaitFailure(r, "shop", func(d *event.Delivery) bool { return d.Error == "the receiver answered 307" })
	assert.Empty(t, elsewhere.got())
}

func TestTwoWritersDeliverEachEventOnce(t *testing.T) {
	r := onSale(t)
	r.Start("writer")
	receivers := map[string]*receiver{}
	for _, id := range []string{"a", "b", "c"} {
		receivers[id] = newReceiver(t, answer(http.StatusOK))
		subscribe(r, id, receivers[id].URL)
	}
	sell(t, r, 200)
	feed, _ := readFeed(t, r, "", 1000)
	require.Len(t, feed, 200)
	for id, shop := range receivers {
		awaitDelivered(r, id)
		assert.ElementsMatch(t, idsOf(feed), shop.ids())
	}
}

func TestDeadAndSlowReceiversHoldUpNoOther(t *testing.T) {
	r := onSale(t)
	wake := make(chan struct{})
	slow := newReceiver(t, func(http.ResponseWriter, *http.Request) {
		select {
		case <-wake:
		case <-t.Context().Done():
		}
	})
	dead := newReceiver(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	sound := newReceiver(t, answer(http.StatusOK))
	subscribe(r, "slow", slow.URL)
	subscribe(r, "dead", dead.URL+"/?token=hush")
	subscribe(r, "sound", sound.URL)
	sell(t, r, 100)
	awaitDelivered(r, "sound")
	assert.Len(t, sound.got(), 100)
	assert.Positive(t, health(r, "slow").Lag)

	r.Eventually(func(c *assert.CollectT) { assert.NotEmpty(c, undelivered(r, "dead")) })
	assert.NotContains(t, undelivered(r, "dead")[0].Error, "hush")
	close(wake)
	awaitDelivered(r, "slow")
	assert.Subset(t, slow.ids(), sound.ids())
}

func TestAnotherWriterFinishesAStoppedWritersDeliveries(t *testing.T) {
	t.Parallel()
	r := rig.New(t, "gateway", "reserver")
	first := r.Start("writer")
	r.PutSale("gig", plenty)
	shop := newReceiver(t, func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	subscribe(r, "shop", shop.URL)
	sell(t, r, 1)
	r.Eventually(func(c *assert.CollectT) { assert.NotEmpty(c, shop.got()) })
	first.Stop()
	failure := undelivered(r, "shop")[0]
	assert.Zero(t, failure.Attempts, "a stop is not the receiver's failure")

	shop.become(answer(http.StatusOK))
	r.Start("writer")
	awaitDelivered(r, "shop")
	assert.Equal(t, []string{failure.EventID, failure.EventID}, shop.ids())
}
