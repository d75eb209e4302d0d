package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

func join(n *rig.Node, buyerID string) (sale.Standing, error) {
	return client.Call[sale.Standing](context.Background(), n.Buyer(buyerID), rig.Raw("POST", "/v1/sales/s/queue", ""))
}

func poll(r *rig.Rig, n *rig.Node, buyerID string) sale.Standing {
	return rig.Must[sale.Standing](r, n.Shop, client.Get("/v1/sales/s/queue/me?buyer_id="+buyerID, nil))
}

func awaitState(r *rig.Rig, buyerID string, state sale.PlaceState) (standing sale.Standing) {
	r.Eventually(func(c *assert.CollectT) {
		standing = poll(r, r.Node, buyerID)
		assert.Equal(c, state, standing.State)
	})
	return standing
}

func roomOf(r *rig.Rig, c *client.Client) *sale.RoomView {
	return rig.Must[sale.View](r, c, client.Get("/v1/sales/s", nil)).Queue
}

func TestTheDrawCanBeVerifiedAndSurvivesEverything(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	gateways := []*rig.Node{r.Node, r.Start("gateway")}
	const room = `"waiting_room": {"admit_per_minute": 1},`
	r.PutSale("s", tickets(5, room))
	r.Eventually(func(c *assert.CollectT) { assert.NotEmpty(c, roomOf(r, r.Admin).Seed) })
	shown := roomOf(r, r.Admin).SeedHash
	r.PutSale("s", tickets(5, room+`"starts_at": "2999-01-01T00:00:00Z",`))
	const early = 200
	results := crowd(2*early, 40, func(i int) error { return errOf(join(gateways[i%2], buyer(i/2))) })
	require.Equal(t, map[sale.Reason]int{ok: 2 * early}, results)
	refusal(t, sale.NotFound, errOf(r.Buyer("stranger").Do(t.Context(), client.Get("/v1/sales/s/queue/me", nil))))
	assert.Zero(t, poll(r, r.Node, buyer(0)).Position)
	before := roomOf(r, r.Public)
	assert.NotEqual(t, shown, before.SeedHash, "a room that is put off needs a seed that nobody has seen")
	assert.Equal(t, &sale.RoomView{Joined: early, SeedHash: before.SeedHash}, before)

	r.PutSale("s", tickets(5, room))
	for i, buyerID := range []string{"late", "later"} {
		assert.EqualValues(t, early+1+i, must[sale.Standing](t)(join(gateways[i], buyerID)).Position)
	}
	seed := must[[]byte](t)(hex.DecodeString(roomOf(r, r.Admin).Seed))
	require.Equal(t, before.SeedHash, fmt.Sprintf("%x", sha256.Sum256(seed)))
	drawn := make([]string, early)
	for i := range drawn {
		drawn[i] = buyer(i)
	}
	lot := func(buyerID string) []byte {
		sum := sha256.Sum256(append(slices.Clone(seed), buyerID...))
		return sum[:]
	}
	slices.SortFunc(drawn, func(a, b string) int { return slices.Compare(lot(a), lot(b)) })
	verify := func(n *rig.Node) {
		for i, buyerID := range append(drawn, "late", "later") {
			require.EqualValues(t, i+1, must[sale.Standing](t)(join(n, buyerID)).Position)
		}
	}
	verify(gateways[1])

	r.Stop()
	gateways[1].Stop()
	require.NoError(t, r.Stock.Drop(t.Context(), 0))
	r.Node = r.Start()
	verify(r.Node)
	awaitState(r, drawn[0], sale.PlaceAdmitted)
	last := poll(r, r.Node, "later")
	assert.Equal(t, sale.Standing{State: sale.PlaceWaiting, Position: early + 2, Ahead: early, EstimatedWait: (early + 1) * 60, PollAfter: 30}, last)
}

func TestPasses(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	const room = `"waiting_room": {"admit_per_minute": 6000, "pass_seconds": 3, "grace_seconds": 3}, "waitlist": {},`
	r.PutSale("s", tickets(5, room))
	r.PutSale("other", tickets(5, room))
	for _, buyerID := range []string{"asleep", "b"} {
		require.NoError(t, errOf(join(r.Node, buyerID)))
	}
	second := r.Start("gateway")
	admitted := awaitState(r, "b", sale.PlaceAdmitted)
	buy := func(c *client.Client, saleID, buyerID, key, pass string) (sale.Order, error) {
		return rig.Place(t.Context(), c, rig.Attempt(saleID, key, rig.Cart(buyerID, "t", 1)).With("Admission-Pass", pass))
	}
	order := must[sale.Order](t)(buy(r.Shop, "s", "b", "k", admitted.Pass))
	refusal(t, sale.AdmissionRequired, errOf(buy(r.Shop, "s", "b", "k2", "")))
	refusal(t, sale.AdmissionRequired, errOf(buy(r.Shop, "s", "b", "k2", r.Buyer("b").Credential)))
	refusal(t, sale.AdmissionRequired, errOf(buy(r.Shop, "s", "thief", "k", admitted.Pass)))
	refusal(t, sale.AdmissionRequired, errOf(buy(r.Shop, "other", "b", "k", admitted.Pass)))
	refusal(t, sale.Unauthorized, errOf(buy(r.Public.As(admitted.Pass), "s", "b", "k2", admitted.Pass)))
	refusal(t, sale.AdmissionRequired, errOf(wait(r, "thief", 1)))
	assert.NoError(t, errOf(buy(r.Admin, "s", "guest", "k", "")))

	awaitState(r, "b", sale.PlaceExpired)
	assert.Equal(t, admitted.PassExpiresAt, poll(r, second, "b").PassExpiresAt, "another gateway starts no new clock")
	refusal(t, sale.AdmissionRequired, errOf(buy(r.Shop, "s", "b", "k2", admitted.Pass)))
	assert.Equal(t, order, must[sale.Order](t)(buy(r.Shop, "s", "b", "k", admitted.Pass)))
	assert.Equal(t, sale.PlaceExpired, must[sale.Standing](t)(join(r.Node, "asleep")).State, "the grace period has passed")
}

func TestAdmissionKnowsTheStock(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	r.PutSale("s", tickets(1, `"waiting_room": {"admit_per_minute": 6000}, "waitlist": {},`))
	take := func() sale.Order {
		return must[sale.Order](t)(rig.Place(t.Context(), r.Admin, rig.Attempt("s", sale.NewID().String(), rig.Cart("guest", "t", 1))))
	}
	held := take()
	joined := time.Now()
	require.NoError(t, errOf(join(r.Node, "b")))
	require.Never(t, func() bool { return r.Number(`SELECT serving FROM rooms`) > 0 }, time.Second, 100*time.Millisecond, "everything is held")
	require.NoError(t, errOf(r.Act(held.ID, sale.Cancel, "")))
	assert.Greater(t, awaitState(r, "b", sale.PlaceAdmitted).PassExpiresAt.Sub(joined), 601*time.Second, "the clock starts at collection")

	held = take()
	require.NoError(t, errOf(join(r.Node, "c")))
	refusal(t, sale.AdmissionRequired, errOf(wait(r, "c", 1)))
	require.NoError(t, errOf(r.Act(held.ID, sale.Confirm, "")))
	awaitState(r, "c", sale.PlaceSoldOut)
	assert.NoError(t, errOf(wait(r, "c", 1)), "once the room is told sold out, the wait-list needs no pass")
	require.NoError(t, post(r, "/v1/sales/s/close", ""))
	refusal(t, sale.NotOpen, errOf(join(r.Node, "d")))
}

func TestAdmissionKeepsItsRateAcrossWriters(t *testing.T) {
	r := rig.New(t)
	r.Start("writer")
	r.Start("writer")
	define := func(perMinute int) {
		r.PutSale("s", tickets(1, fmt.Sprintf(`"waiting_room": {"admit_per_minute": %d},`, perMinute)))
	}
	started := time.Now()
	define(600)
	crowd(500, 50, func(i int) error { return errOf(join(r.Node, buyer(i))) })
	r.Eventually(func(c *assert.CollectT) { assert.Greater(c, roomOf(r, r.Public).NowServing, int64(25)) })
	assert.LessOrEqual(t, float64(roomOf(r, r.Admin).NowServing), 10*(time.Since(started).Seconds()+1))
	define(600_000)
	r.Eventually(func(c *assert.CollectT) { assert.EqualValues(c, 500, roomOf(r, r.Public).NowServing) })
}

func TestPollsAreAnsweredFromMemory(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	r.PutSale("s", tickets(1, `"waiting_room": {"admit_per_minute": 1}, "starts_at": "2999-01-01T00:00:00Z",`))
	require.NoError(t, errOf(join(r.Node, "b")))
	tx := must[pgx.Tx](t)(r.DB.Begin(t.Context()))
	defer func() { _ = tx.Rollback(t.Context()) }()
	require.NoError(t, errOf(tx.Exec(t.Context(), `LOCK TABLE places, admissions`)))
	assert.Equal(t, map[sale.Reason]int{ok: 500}, crowd(500, 10, func(int) error {
		return errOf(r.Buyer("b").Do(t.Context(), client.Get("/v1/sales/s/queue/me", nil)))
	}))
}
