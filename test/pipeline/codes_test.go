package pipeline

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

const presale = `"phases": [{"id": "fans", "requires_code": true}, {"id": "later", "requires_code": true, "starts_at": "2999-01-01T00:00:00Z"}],`

func buyWithCode(r *rig.Rig, saleID, buyerID, code string, quantity int64) (sale.Order, error) {
	cart := rig.Cart(buyerID, "t", quantity)
	cart.Code = code
	return rig.Place(context.Background(), r.Shop, rig.Attempt(saleID, sale.NewID().String(), cart))
}

func TestOneBuyerGetsAOneUseCode(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(100, presale))
	require.NoError(t, post(r, "/v1/sales/s/codes", `{"codes": ["fan 123"], "phase": "fans"}`))
	refusal(t, sale.SoldOut, errOf(buyWithCode(r, "s", "greedy", "FAN123", 101)))
	results := crowd(60, 60, func(i int) error { return errOf(buyWithCode(r, "s", buyer(i), " Fan1 23", 1)) })
	assert.Equal(t, map[sale.Reason]int{ok: 1, sale.CodeInvalid: 59}, results)
	r.RequireConsistent()
}

func TestAUseReturnsAndIsTakenAgain(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(100, presale))
	require.NoError(t, post(r, "/v1/sales/s/codes", `{"codes": ["C"]}`))
	buy := func(buyerID string) sale.Order { return must[sale.Order](t)(buyWithCode(r, "s", buyerID, "c", 1)) }
	require.NoError(t, errOf(r.Act(buy("cancels").ID, sale.Cancel, "")))
	first := buy("first")
	expire(r, first.ID)
	second := buy("second")
	expire(r, second.ID)
	require.NoError(t, errOf(r.Act(first.ID, sale.Confirm, "")))
	refusal(t, sale.HoldExpired, errOf(r.Act(second.ID, sale.Confirm, "")))
	refusal(t, sale.CodeInvalid, errOf(buyWithCode(r, "s", "third", "c", 1)))
	r.RequireConsistent()
}

func TestEveryBadCodeLooksAlikeAndGuessingIsThrottled(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(100, presale))
	require.NoError(t, post(r, "/v1/sales/s/codes", `{"codes": ["spent", "revoked", "good"], "phase": "fans"}`))
	require.NoError(t, post(r, "/v1/sales/s/codes", `{"codes": ["early"], "phase": "later"}`))
	require.NoError(t, post(r, "/v1/sales/s/codes/revoke", `{"codes": ["Revoked"]}`))
	require.NoError(t, errOf(buyWithCode(r, "s", "b", "spent", 1)))
	require.NoError(t, post(r, "/v1/sales/s/codes", `{"codes": ["spent", "revoked"], "phase": "fans"}`))
	refusal(t, sale.InvalidRequest, post(r, "/v1/sales/s/codes", `{"codes": ["x"], "phase": "fan"}`))
	missing := refusal(t, sale.CodeInvalid, errOf(buyWithCode(r, "s", "b", "", 1)))
	for _, code := range []string{"wrong", "spent", "revoked", "early"} {
		assert.Equal(t, missing, refusal(t, sale.CodeInvalid, errOf(buyWithCode(r, "s", "b", code, 1))))
	}

	results := crowd(20, 1, func(i int) error { return errOf(buyWithCode(r, "s", "guesser", fmt.Sprint(i), 1)) })
	assert.InDelta(t, 10, results[sale.RateLimited], 2)
	assert.NoError(t, errOf(buyWithCode(r, "s", "fan", "good", 1)))
}

func TestPhasesShareStockAndLimits(t *testing.T) {
	r := rig.New(t)
	define := func(general time.Time) {
		r.PutSale("s", tickets(6, fmt.Sprintf(`"max_per_buyer": 3, "phases": [
			{"id": "fans", "requires_code": true, "max_units": 4, "ends_at": %[1]q}, {"id": "general", "starts_at": %[1]q}],`, general.Format(time.RFC3339))))
	}
	define(time.Now().Add(time.Hour))
	require.NoError(t, post(r, "/v1/sales/s/codes", `{"codes": ["C"], "max_uses": 10}`))
	assert.Equal(t, "fans", must[sale.Order](t)(buyWithCode(r, "s", "a", "C", 3)).Phase)
	refusal(t, sale.SoldOut, errOf(buyWithCode(r, "s", "b", "C", 2)))
	require.NoError(t, errOf(r.Act(must[sale.Order](t)(buyWithCode(r, "s", "b", "C", 1)).ID, sale.Cancel, "")))
	require.NoError(t, errOf(buyWithCode(r, "s", "c", "C", 1)))

	define(time.Now().Add(-time.Minute))
	refusal(t, sale.LimitReached, errOf(r.Buy("s", "a", "t", 1)))
	refusal(t, sale.SoldOut, errOf(r.Buy("s", "d", "t", 3)))
	assert.Equal(t, "general", r.MustBuy("s", "d", "t", 2).Phase)
	r.RequireConsistent()
}

func TestHoldsPerBuyerCountEndedOnesToo(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(9, `"max_holds_per_buyer": 2,`))
	require.NoError(t, errOf(r.Act(r.MustBuy("s", "b", "t", 1).ID, sale.Cancel, "")))
	second := r.MustBuy("s", "b", "t", 1)
	expire(r, second.ID)
	assert.Len(t, refusal(t, sale.LimitReached, errOf(r.Buy("s", "b", "t", 1))).OrderIDs, 2)
	assert.NoError(t, errOf(r.Act(second.ID, sale.Confirm, "")), "a late payment is no new hold")
}
