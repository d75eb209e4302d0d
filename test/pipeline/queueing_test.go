package pipeline

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

func jetStream(t *testing.T, r *rig.Rig) jetstream.JetStream {
	conn := must[*nats.Conn](t)(nats.Connect(r.URLs.NATSURL))
	t.Cleanup(conn.Close)
	return must[jetstream.JetStream](t)(jetstream.New(conn))
}

func TestAcceptedAttemptsAreAnsweredInOrder(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway")
	r.PutSale("s", tickets(1, ""))
	first := enqueue(t, r.Buyer("first"), rig.Attempt("s", "k", rig.Cart("", "t", 1)))
	response, err := r.Shop.Do(t.Context(), rig.Attempt("s", "k", rig.Cart("second", "t", 1)).With("Prefer", "wait=1"))
	require.NoError(t, err)
	require.Equal(t, http.StatusAccepted, response.Status)
	second := client.Get(response.Header.Get("Location"), nil)
	assert.Equal(t, http.StatusAccepted, must[*client.Response](t)(r.Buyer("first").Do(t.Context(), first)).Status)
	refusal(t, sale.NotFound, errOf(r.Buyer("second").Do(t.Context(), first)))
	refusal(t, sale.NotFound, errOf(r.Shop.Do(t.Context(), client.Get(first.Path[:len(first.Path)-3]+"aaa", nil))))

	r.Start("reserver", "writer")
	order := must[sale.Order](t)(rig.Place(t.Context(), r.Buyer("first"), first))
	refusal(t, sale.SoldOut, errOf(rig.Place(t.Context(), r.Buyer("second"), second)))
	require.NoError(t, errOf(r.Act(order.ID, sale.Cancel, "")))
	refusal(t, sale.SoldOut, errOf(rig.Place(t.Context(), r.Shop, second)))
}

func TestPauseAppliesToQueuedAttempts(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway")
	r.PutSale("s", tickets(5, ""))
	queued := enqueue(t, r.Shop, rig.Attempt("s", "k", rig.Cart("b", "t", 1)))
	require.NoError(t, post(r, "/v1/sales/s/pause", ""))
	r.Start("reserver", "writer")
	refusal(t, sale.NotOpen, errOf(rig.Place(t.Context(), r.Shop, queued)))
	require.NoError(t, post(r, "/v1/sales/s/resume", ""))
	order := r.MustBuy("s", "b", "t", 1)
	require.NoError(t, post(r, "/v1/sales/s/close", ""))
	assert.NoError(t, errOf(r.Act(order.ID, sale.Confirm, "")))
	refusal(t, sale.InvalidTransition, post(r, "/v1/sales/s/resume", ""))
}

func TestALostAttemptSaysSoAndStaysLost(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway")
	r.PutSale("s", tickets(5, ""))
	lost := enqueue(t, r.Shop, rig.Attempt("s", "k", rig.Cart("b", "t", 1)))
	js := jetStream(t, r)
	stream := must[jetstream.Stream](t)(js.Stream(t.Context(), r.Queue.StreamName(0)))
	message := must[*jetstream.RawStreamMsg](t)(stream.GetMsg(t.Context(), 1))
	require.NoError(t, js.DeleteStream(t.Context(), r.Queue.StreamName(0)))
	refusal(t, sale.AttemptLost, errOf(r.Shop.Do(t.Context(), lost)))

	require.NoError(t, errOf(js.Publish(t.Context(), message.Subject, message.Data)))
	r.Start("reserver", "writer")
	r.MustBuy("s", "other", "t", 1)
	refusal(t, sale.AttemptLost, errOf(r.Shop.Do(t.Context(), lost)))
	assertCounts(t, r, "s", "t", 4, 1, 0)
}

func TestANewStreamIsReadFromItsStart(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway", "writer")
	r.PutSale("s", tickets(20, ""))
	js := jetStream(t, r)
	// One new stream is shorter than the old cursor, and one has grown past it.
	for _, attempts := range []int{3, 2, 5} {
		var queued []client.Request
		for range attempts {
			queued = append(queued, enqueue(t, r.Shop, rig.Attempt("s", sale.NewID().String(), rig.Cart("b", "t", 1))))
		}
		reserver := r.Start("reserver")
		for _, lookUp := range slices.Backward(queued) {
			require.NoError(t, errOf(rig.Place(t.Context(), r.Shop, lookUp)))
		}
		reserver.Stop()
		require.NoError(t, js.DeleteStream(t.Context(), r.Queue.StreamName(0)))
	}
	assertCounts(t, r, "s", "t", 10, 10, 0)
}

func TestAReserverWithoutRedisGivesWay(t *testing.T) {
	r := rig.New(t)
	own := must[*local.Server](t)(local.StartRedis(t.Context(), t.TempDir()))
	defer own.Kill()
	r.URLs.RedisURL = own.URL
	r.Start("reserver")
	r.Eventually(func(c *assert.CollectT) {
		assert.EqualValues(c, 2, r.Number(`SELECT count(DISTINCT owner) FROM partitions`))
	})
	own.Kill()
	for i := range rig.Partitions {
		r.PutSale(buyer(i), tickets(1, ""))
		r.MustBuy(buyer(i), "b", "t", 1)
	}
}

func TestNoMessageStallsAPartition(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(5, ""))
	r.Exec(`ALTER TABLE orders ADD CHECK (buyer_id <> 'cursed')`)
	release := stall(t, r, "s")
	r.Eventually(func(c *assert.CollectT) {
		assert.NoError(c, errOf(jetStream(t, r).Publish(t.Context(), r.Queue.StreamSubject(0), []byte("\xdd\xff\xff\xff\xffgarbage"))))
	})
	intent := func(ref sale.Ref, buyerID string, quantity int64) sale.Intent {
		return sale.Intent{Sale: ref, BuyerID: buyerID, Key: "k", Items: []sale.Item{{SKU: "t", Quantity: quantity}}}
	}
	envelope := &queue.Envelope{ID: sale.NewID(), Intents: []sale.Intent{
		intent(1, "nul\x00", 1), intent(1, "negative", -3), intent(99, "astray", 1), intent(1, "cursed", 1), intent(1, "sound", 1),
	}}
	for range 2 {
		require.NoError(t, errOf(r.Queue.Publish(t.Context(), 0, envelope)))
	}
	release()

	r.MustBuy("s", "b", "t", 1)
	for i := range 4 {
		assert.Equal(t, sale.Unprocessable, must[*sale.Outcome](t)(r.Postgres.Outcome(t.Context(), envelope.ID, i)).Refusal.Code)
	}
	assertCounts(t, r, "s", "t", 3, 2, 0)
}

func TestAFullQueueIsAQuick503(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway", "--stream-mb=1")
	r.PutSale("s", tickets(10_000, ""))
	results := crowd(1200, 50, func(i int) error {
		cart := rig.Cart(buyer(i), "t", 1)
		cart.Metadata = sale.Metadata(`{"a":"` + strings.Repeat("x", 1000) + `"}`)
		response, err := r.Shop.Do(t.Context(), rig.Attempt("s", "k", cart).With("Prefer", "respond-async"))
		if sale.CodeOf(err) == sale.Unavailable {
			assert.Equal(t, "1", response.Header.Get("Retry-After"))
		}
		return err
	})
	require.Positive(t, results[sale.Unavailable])
	require.Equal(t, 1200, results[ok]+results[sale.Unavailable])

	r.Start("reserver", "writer")
	r.Eventually(func(c *assert.CollectT) {
		assert.EqualValues(c, results[ok], r.Counts("s", "t").Held)
		stream := must[jetstream.Stream](t)(jetStream(t, r).Stream(t.Context(), r.Queue.StreamName(0)))
		assert.EqualValues(c, 1, stream.CachedInfo().State.Msgs, "only the cursor's envelope is kept")
	})
	r.MustBuy("s", "late", "t", 1)
}

func TestAStoppingGatewayAnswersThoseWhoWait(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway")
	r.PutSale("s", tickets(1, ""))
	answered := make(chan *client.Response)
	go func() {
		response, err := r.Shop.Do(t.Context(), rig.Attempt("s", "k", rig.Cart("b", "t", 1)).With("Prefer", "wait=30"))
		assert.NoError(t, err)
		answered <- response
	}()
	r.Eventually(func(c *assert.CollectT) {
		assert.EqualValues(c, 1, must[queue.Backlog](t)(r.Queue.Backlog(t.Context(), 0, sale.Cursor{})).Envelopes)
	})
	r.Stop()
	response := <-answered
	require.Equal(t, http.StatusAccepted, response.Status)
	assert.NoError(t, errOf(rig.Place(t.Context(), r.Start().Shop, client.Get(response.Header.Get("Location"), nil))))
}

func TestOldOutcomesAreTrimmed(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(5, ""))
	r.MustBuy("s", "b", "t", 1)
	r.Exec(`UPDATE outcomes SET decided_at = now() - interval '9 days'`)
	r.MustBuy("s", "b", "t", 1)
	r.Exec(`UPDATE outcomes SET decided_at = now() - interval '7 days' WHERE decided_at > now() - interval '1 day'`)
	r.Start("writer")
	r.Eventually(func(c *assert.CollectT) { assert.EqualValues(c, 1, r.Number(`SELECT count(*) FROM outcomes`)) })
}
