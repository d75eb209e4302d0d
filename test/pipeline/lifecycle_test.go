package pipeline

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

func until(d time.Duration) string {
	return fmt.Sprintf(`{"until": %q}`, time.Now().Add(d).Format(time.RFC3339Nano))
}

func TestEveryTransition(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	r.PutSale("s", tickets(100, ""))
	const no = sale.Status("")
	actions := []sale.Action{sale.Confirm, sale.Cancel, sale.Extend, sale.Refund}
	for from, to := range map[sale.Status][4]sale.Status{
		sale.Held:      {sale.Confirmed, sale.Cancelled, sale.Held, no},
		sale.Confirmed: {sale.Confirmed, no, no, sale.Refunded},
		sale.Cancelled: {no, sale.Cancelled, no, no},
		sale.Expired:   {sale.Confirmed, sale.Cancelled, no, no},
		sale.Refunded:  {no, no, no, sale.Refunded},
	} {
		for i, action := range actions {
			id := r.MustBuy("s", "b", "t", 1).ID
			steps := map[sale.Status][]sale.Action{sale.Confirmed: {sale.Confirm}, sale.Cancelled: {sale.Cancel}, sale.Refunded: {sale.Confirm, sale.Refund}}
			for _, step := range steps[from] {
				require.NoError(t, errOf(r.Act(id, step, "")))
			}
			if from == sale.Expired {
				expire(r, id)
			}
			body := map[sale.Action]string{sale.Extend: until(time.Hour)}[action]
			order, err := r.Act(id, action, body)
			if to[i] == no {
				assert.Equal(t, sale.InvalidTransition, resultOf(err), "%s when %s", action, from)
				continue
			}
			assert.Equal(t, to[i], order.Status, "%s when %s: %v", action, from, err)
			assert.Equal(t, order, must[sale.Order](t)(r.Act(id, action, body)), "a repeat changes nothing")
		}
	}
	r.RequireConsistent()
}

func TestRacingCallsMoveEachUnitOnce(t *testing.T) {
	r := rig.New(t)
	second := r.Start("gateway", "writer")
	r.PutSale("s", tickets(60, `"hold_seconds": 1,`))
	orders := make([]sale.Order, 60)
	crowd(len(orders), 60, func(i int) (err error) {
		orders[i], err = r.Buy("s", buyer(i), "t", 1)
		return err
	})
	results := crowd(12*len(orders), 24, func(i int) error {
		action := []string{"confirm", "cancel", "refund", "confirm", "cancel"}[i%5]
		return errOf([]*client.Client{r.Shop, second.Shop}[i%2].Do(t.Context(), rig.Raw("POST", "/v1/orders/"+orders[i/12].ID.String()+"/"+action, "")))
	})
	assert.Equal(t, 12*len(orders), results[ok]+results[sale.InvalidTransition])
	sold := r.Number(`SELECT count(*) FROM orders WHERE status = 'confirmed'`)
	assertCounts(t, r, "s", "t", 60-sold, 0, sold)
	r.RequireConsistent()
}

func TestPaymentReferences(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(1, ""))
	id := r.MustBuy("s", "b", "t", 1).ID
	paid := must[sale.Order](t)(r.Act(id, sale.Confirm, `{"payment_reference": "one"}`))
	assert.Equal(t, "one", paid.PaymentReference)
	refusal(t, sale.AlreadyPaid, errOf(r.Act(id, sale.Confirm, `{"payment_reference": "two"}`)))
	assert.Equal(t, paid, must[sale.Order](t)(r.Act(id, sale.Confirm, "")))
}

func TestPartialRefunds(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(10, `"max_per_buyer": 5, "auto_confirm": true,`))
	id := r.MustBuy("s", "b", "t", 5).ID
	refund := func(key string, quantity int, more string) (sale.Order, error) {
		body := fmt.Sprintf(`{%s"items": [{"sku": "t", "quantity": %d}]}`, more, quantity)
		return client.Call[sale.Order](t.Context(), r.Shop, rig.Raw("POST", "/v1/orders/"+id.String()+"/refund", body).With("Idempotency-Key", key))
	}
	refusal(t, sale.InvalidRequest, errOf(refund("", 1, "")))
	refusal(t, sale.InvalidRequest, errOf(r.Act(id, sale.Refund, `{"items": []}`)))
	assert.Equal(t, map[sale.Reason]int{ok: 8}, crowd(8, 8, func(int) error { return errOf(refund("a", 2, "")) }))
	refusal(t, sale.KeyReused, errOf(refund("a", 1, "")))
	refusal(t, sale.InvalidTransition, errOf(refund("b", 4, "")))
	order := must[sale.Order](t)(refund("b", 1, `"restock": false,`))
	assert.Equal(t, sale.Confirmed, order.Status)
	assert.EqualValues(t, 3, order.Items[0].Refunded)
	assertCounts(t, r, "s", "t", 7, 0, 3)

	r.MustBuy("s", "b", "t", 3)
	refusal(t, sale.LimitReached, errOf(r.Buy("s", "b", "t", 1)))
	assert.Equal(t, sale.Refunded, must[sale.Order](t)(r.Act(id, sale.Refund, "")).Status)
	assert.NoError(t, errOf(refund("a", 2, "")), "a late repeat is still a repeat")
	assertCounts(t, r, "s", "t", 6, 0, 4)
	r.RequireConsistent()
}

func TestExtendingAHold(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(2, `"hold_seconds": 3,`))
	paying := r.MustBuy("s", "b", "t", 1)
	extended := must[sale.Order](t)(r.Act(paying.ID, sale.Extend, until(time.Hour)))
	idle := r.MustBuy("s", "b", "t", 1)
	assert.Equal(t, extended, must[sale.Order](t)(r.Act(paying.ID, sale.Extend, until(time.Minute))), "it never shortens")
	refusal(t, sale.InvalidRequest, errOf(r.Act(paying.ID, sale.Extend, "")))
	refusal(t, sale.InvalidRequest, errOf(r.Act(paying.ID, sale.Extend, until(1000*time.Hour))))
	refusal(t, sale.InvalidTransition, errOf(r.Buyer("b").Do(t.Context(), rig.Raw("POST", "/v1/orders/"+paying.ID.String()+"/cancel", ""))))

	r.Await(idle.ID, sale.Expired)
	require.NoError(t, errOf(r.Act(paying.ID, sale.Cancel, `{"reason": "card declined"}`)))
	var story []string
	for _, c := range rig.Must[api.History](r, r.Buyer("b"), client.Get("/v1/orders/"+paying.ID.String()+"/history", nil)).Changes {
		story = append(story, fmt.Sprint(c.Version, " ", c.Action, " ", c.Status, " ", c.Role, " ", c.Reason))
	}
	assert.Equal(t, []string{"1 place held buyer ", "2 extend held shop ", "3 cancel cancelled shop card declined"}, story)
}

func TestLatePayments(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(3, `"max_per_buyer": 1, "hold_seconds": 1,`))
	lucky, limited, outrun := r.MustBuy("s", "lucky", "t", 1), r.MustBuy("s", "limited", "t", 1), r.MustBuy("s", "outrun", "t", 1)
	r.Await(outrun.ID, sale.Expired)
	r.PutSale("s", tickets(3, `"max_per_buyer": 1,`))

	r.MustBuy("s", "limited", "t", 1)
	refusal(t, sale.HoldExpired, errOf(r.Act(limited.ID, sale.Confirm, "")))
	other := r.MustBuy("s", "other", "t", 1)
	require.NoError(t, post(r, "/v1/sales/s/close", ""))
	assert.Equal(t, sale.Confirmed, must[sale.Order](t)(r.Act(lucky.ID, sale.Confirm, "")).Status)
	refusal(t, sale.HoldExpired, errOf(r.Act(outrun.ID, sale.Confirm, "")))

	require.NoError(t, errOf(r.Act(other.ID, sale.Cancel, "")))
	refusal(t, sale.HoldExpired, errOf(r.Act(outrun.ID, sale.Confirm, "")))
	assertCounts(t, r, "s", "t", 1, 1, 1)
	r.RequireConsistent()
}

func TestHoldsOutlastAnOutage(t *testing.T) {
	r := rig.Bare(t)
	r.Start("reserver", "writer")
	r.Node = r.Start("gateway")
	r.PutSale("s", tickets(3, `"hold_seconds": 2,`))
	paid, abandoned := r.MustBuy("s", "a", "t", 1), r.MustBuy("s", "b", "t", 1)
	r.Stop()
	r.Eventually(func(c *assert.CollectT) {
		assert.EqualValues(c, 1, r.Number(`SELECT count(*) FROM installation WHERE confirmable_at < now() - interval '3.5 seconds'`))
	})

	r.Node = r.Start("gateway", "--outage-grace=6s")
	r.Await(r.MustBuy("s", "after", "t", 1).ID, sale.Expired)
	assert.EqualValues(t, 2, must[sale.Order](t)(r.Act(paid.ID, sale.Confirm, "")).Version, "it was still held")
	r.Await(abandoned.ID, sale.Expired)
}

func TestEmergencyCallsOnAllHolds(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(10, ""))
	var orders []sale.Order
	for i := range 6 {
		orders = append(orders, r.MustBuy("s", buyer(i%2), "t", 1))
	}
	require.NoError(t, errOf(r.Act(orders[0].ID, sale.Confirm, "")))
	extended := rig.Must[api.Changed](r, r.Admin, rig.Raw("POST", "/v1/sales/s/holds/extend", until(time.Hour)))
	assert.Equal(t, api.Changed{Changed: 5}, extended)
	assert.NoError(t, errOf(r.Buyer(buyer(1)).Do(t.Context(), rig.Raw("POST", "/v1/orders/"+orders[1].ID.String()+"/cancel", ""))), "no payment is under way")
	cancelled := rig.Must[api.Changed](r, r.Admin, rig.Raw("POST", "/v1/sales/s/holds/cancel?buyer_id=buyer-0", ""))
	assert.Equal(t, api.Changed{Changed: 2}, cancelled)
	assertCounts(t, r, "s", "t", 7, 2, 1)
}

func TestLockWaitsAreBounded(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(1, ""))
	r.PutSale("elsewhere", tickets(1, ""))
	order := r.MustBuy("s", "b", "t", 1)
	release := stall(t, r, "s")
	refusal(t, sale.Unavailable, errOf(r.Act(order.ID, sale.Confirm, "")))
	assert.NoError(t, errOf(r.Act(r.MustBuy("elsewhere", "b", "t", 1).ID, sale.Confirm, "")))
	release()
	assert.NoError(t, errOf(r.Act(order.ID, sale.Confirm, "")))
}

func TestSerializationFailuresAreRetriedAFewTimes(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(2, ""))
	first, second := r.MustBuy("s", "b", "t", 1), r.MustBuy("s", "b", "t", 1)
	r.Exec(`CREATE SEQUENCE tries;
		CREATE FUNCTION flaky() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('tries') <> 3 THEN RAISE deadlock_detected; END IF; RETURN NEW; END $$;
		CREATE TRIGGER flaky BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION flaky()`)
	assert.NoError(t, errOf(r.Act(first.ID, sale.Confirm, "")))
	refusal(t, sale.Unavailable, errOf(r.Act(second.ID, sale.Confirm, "")))
	assert.EqualValues(t, 3+4, r.Number(`SELECT last_value FROM tries`))
	assertCounts(t, r, "s", "t", 0, 1, 1)
}

func TestKeysKeepTheirCapacityWhileBuyersUseUpTheirs(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(2, `"waitlist": {},`))
	order := r.MustBuy("s", "b", "t", 1)
	tx := must[pgx.Tx](t)(r.DB.Begin(t.Context()))
	defer func() { _ = tx.Rollback(t.Context()) }() // Or a failure would hang the clean-up.
	require.NoError(t, errOf(tx.Exec(t.Context(), `LOCK TABLE waitlist`)))
	stuck := make(chan map[sale.Reason]int, 1)
	go func() {
		stuck <- crowd(50, 50, func(i int) error {
			return errOf(r.Buyer(buyer(i)).Do(t.Context(), rig.Raw("DELETE", waitlistPath, "")))
		})
	}()
	r.Eventually(func(c *assert.CollectT) {
		assert.GreaterOrEqual(c, r.Number(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`), int64(6))
	})
	assert.NoError(t, errOf(r.Act(order.ID, sale.Confirm, "")))
	assert.NoError(t, post(r, "/v1/sales/s/pause", ""))
	require.NoError(t, tx.Rollback(t.Context()))
	assert.Equal(t, map[sale.Reason]int{"ok": 50}, <-stuck, "the buyers were waiting all along")
}
