package shop

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// tour visits every operation, with a referee watching.
type tour struct {
	*rig.Rig
	t *testing.T
}

func TestOpenAPIDescribesRealTraffic(t *testing.T) {
	t.Parallel()
	r := rig.New(t, "--buyer-rate", "0")
	referee := watch(t, r)
	visit := tour{r, t}
	hook := newReceiver(t, answer(http.StatusInternalServerError))
	visit.call(201, r.Admin, "PUT /v1/webhooks/shop", `{"url": "`+hook.URL+`", "events": ["order.held"]}`)

	visit.sales()
	visit.orders()
	visit.fairAccess()
	visit.events(hook.URL)
	visit.operations()
	referee.requireCoverage(r.Public.As("not-a-key"))
}

// call sends "METHOD path", a body, and headers as "Name: value".
func (v tour) call(status int, c *client.Client, line, body string, headers ...string) *client.Response {
	v.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request := rig.Raw(method, path, body)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request = request.With(name, value)
	}
	response, err := c.Do(v.t.Context(), request)
	require.NotNil(v.t, response, "%s: %v", line, err)
	assert.Equal(v.t, status, response.Status, "%s: %s", line, response.Body)
	return response
}

func (v tour) sales() {
	const gig = `{"name": "Gig", "currency": "USD", "hold_seconds": 600, "max_per_buyer": 4, "max_holds_per_buyer": 9,
		"starts_at": "2020-01-01T10:00:00+09:00", "ends_at": "2999-01-01T00:00:00Z", "pools": [{"id": "floor", "stock": 50}],
		"skus": [{"sku": "adult", "pool": "floor", "price": 6000}, {"sku": "poster", "name": "Poster", "stock": 1, "max_per_buyer": 1}]}`
	v.call(201, v.Admin, "PUT /v1/sales/gig", gig)
	v.call(428, v.Admin, "PUT /v1/sales/gig", gig)
	v.call(412, v.Admin, "PUT /v1/sales/gig", gig, `If-Match: "99"`)
	v.call(403, v.Shop, "PUT /v1/sales/gig", gig)
	read := v.call(200, v.Shop, "GET /v1/sales/gig", "")
	v.call(200, v.Admin, "PUT /v1/sales/gig", string(read.Body), "If-Match: "+read.Header.Get("ETag"))
	v.call(201, v.Admin, "PUT /v1/sales/bare", `{"skus": [{"sku": "a", "stock": 1}], "auto_confirm": true, "rehearsal": true}`)
	for _, bad := range []string{`{}`, `{"skus": [], "colour": 1}`, `{"skus": [{"sku": "a", "stock": -1}]}`, `{"skus": [], "hold_seconds": 0}`} {
		v.call(400, v.Admin, "PUT /v1/sales/bad", bad)
	}

	v.call(200, v.Public, "GET /v1/sales/gig?sku=adult&sku=poster", "")
	v.call(200, v.Shop, "GET /v1/sales/gig?search=t&offset=1&limit=1", "")
	v.call(422, v.Public, "GET /v1/sales/gig?sku=none", "")
	v.call(404, v.Public, "GET /v1/sales/none", "")
	v.call(200, v.Shop, "GET /v1/sales?limit=1", "")
	v.call(400, v.Shop, "GET /v1/sales?limit=1001", "")
	for _, mode := range []string{"pause", "resume", "close"} {
		v.call(200, v.Admin, "POST /v1/sales/bare/"+mode, "")
	}
	v.call(200, v.Admin, "POST /v1/sales/gig/stock", `{"pool": "floor", "delta": 5, "reason": "more room"}`, "Idempotency-Key: s1")
	v.call(422, v.Admin, "POST /v1/sales/gig/stock", `{"pool": "floor", "delta": 6}`, "Idempotency-Key: s1")
	v.call(409, v.Admin, "POST /v1/sales/gig/stock", `{"sku": "poster", "delta": -2}`, "Idempotency-Key: s2")
}

func (v tour) orders() {
	const place = "POST /v1/sales/gig/orders"
	cart := func(sku string, n int) string {
		return fmt.Sprintf(`{"items": [{"sku": %q, "quantity": %d}], "metadata": {"cart": 7}}`, sku, n)
	}
	ann, bob := v.Buyer("ann"), v.Buyer("bob")
	v.call(201, ann, place, cart("adult", 3), "Idempotency-Key: k1", "Prefer: wait=30")
	order := v.call(201, ann, place, cart("adult", 3), "Idempotency-Key: k1", "Prefer: wait=30").Header.Get("Location")
	v.call(422, ann, place, cart("adult", 1), "Idempotency-Key: k1", "Prefer: wait=30")
	v.call(409, ann, place, cart("adult", 2), "Idempotency-Key: k2", "Prefer: wait=30")
	v.call(400, ann, place, cart("adult", 0), "Idempotency-Key: k2")
	v.call(400, ann, place, cart("adult", 1))
	v.call(413, ann, place, cart(strings.Repeat("x", 40_000), 1), "Idempotency-Key: k2")
	for buyer, want := range []sale.Reason{"", sale.SoldOut} {
		attempt := rig.Attempt("gig", "k", rig.Cart(fmt.Sprint(buyer), "poster", 1)).With("Prefer", "respond-async")
		_, err := rig.Place(v.t.Context(), v.Shop, attempt)
		assert.Equal(v.t, want, sale.CodeOf(err))
	}

	until := fmt.Sprintf(`{"until": %q, "reason": "paying"}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	v.call(200, ann, "GET "+order, "")
	v.call(404, bob, "GET "+order, "")
	v.call(409, v.Shop, "POST "+order+"/refund", "")
	v.call(400, v.Shop, "POST "+order+"/extend", "{}")
	v.call(200, v.Shop, "POST "+order+"/extend", until)
	v.call(200, v.Shop, "POST "+order+"/confirm", `{"payment_reference": "pay-1"}`)
	v.call(409, v.Shop, "POST "+order+"/confirm", `{"payment_reference": "pay-2"}`)
	v.call(409, v.Shop, "POST "+order+"/cancel", "")
	v.call(200, v.Shop, "POST "+order+"/refund", `{"items": [{"sku": "adult", "quantity": 1}], "restock": false}`, "Idempotency-Key: r1")
	v.call(200, v.Shop, "POST "+order+"/refund", "")
	v.call(200, ann, "GET "+order+"/history", "")
	v.call(200, bob, "POST /v1/orders/"+v.MustBuy("gig", "bob", "adult", 1).ID.String()+"/cancel", `{"reason": "changed my mind"}`)

	v.call(200, v.Shop, "GET /v1/sales/gig/orders?limit=1", "")
	v.call(200, v.Shop, "GET /v1/sales/gig/orders?status=refunded&buyer_id=ann&sku=adult&payment_reference=pay-1"+
		"&created_after=2020-01-01T00:00:00Z&created_before=2999-01-01T00:00:00Z", "")
	v.call(400, v.Shop, "GET /v1/sales/gig/orders?status=paid", "")
	v.call(200, v.Admin, "POST /v1/sales/gig/holds/extend?sku=poster", until)
	v.call(200, v.Admin, "POST /v1/sales/gig/holds/cancel?buyer_id=0", "")
	v.call(200, v.Shop, "GET /v1/sales/gig/ledger", "")
	v.call(200, v.Shop, "GET /v1/sales/gig/ledger?sku=adult&kind=placed&limit=1", "")
	v.call(200, v.Shop, "GET /v1/sales/gig/activity", "")
}

func (v tour) fairAccess() {
	v.call(201, v.Admin, "PUT /v1/sales/drop", `{"skus": [{"sku": "shoe", "stock": 1}], "waitlist": {"offer_seconds": 600},
		"waiting_room": {"admit_per_minute": 6000}, "phases": [{"id": "fans", "requires_code": true, "max_units": 5}]}`)
	v.call(201, v.Admin, "POST /v1/sales/drop/codes", `{"codes": ["fan", "leaked"], "phase": "fans", "max_uses": 5}`)
	v.call(200, v.Admin, "POST /v1/sales/drop/codes/revoke", `{"codes": ["leaked"]}`)
	v.call(400, v.Admin, "POST /v1/sales/drop/codes", `{"codes": []}`)
	v.call(200, v.Admin, "GET /v1/sales/drop/codes?limit=1", "")

	const place, cart = "POST /v1/sales/drop/orders", `{"items": [{"sku": "shoe", "quantity": 1}], "code": "fan"}`
	ann := v.Buyer("ann")
	v.call(403, ann, place, cart, "Idempotency-Key: k", "Prefer: wait=30")
	v.call(404, ann, "GET /v1/sales/drop/queue/me", "")
	v.call(200, v.Shop, "POST /v1/sales/drop/queue?buyer_id=ann", "")
	var standing sale.Standing
	v.Eventually(func(c *assert.CollectT) {
		standing = rig.Must[sale.Standing](v.Rig, ann, client.Get("/v1/sales/drop/queue/me", nil))
		assert.Equal(c, sale.PlaceAdmitted, standing.State)
	})
	order := v.call(201, ann, place, cart, "Idempotency-Key: k", "Prefer: wait=30", "Admission-Pass: "+standing.Pass).Header.Get("Location")
	v.call(200, v.Admin, "GET /v1/sales/drop/queue", "")
	v.call(200, v.Public, "GET /v1/sales/drop", "")

	bob := v.Buyer("bob")
	const wish = `{"sku": "shoe", "quantity": 1, "code": "fan"}`
	v.call(403, bob, "PUT /v1/sales/drop/waitlist/me", wish)
	v.call(409, v.Admin, "PUT /v1/sales/drop/waitlist/me?buyer_id=bob", `{"sku": "shoe", "quantity": 1, "code": "leaked"}`)
	v.call(200, v.Admin, "PUT /v1/sales/drop/waitlist/me?buyer_id=bob", wish)
	v.call(200, ann, "POST "+order+"/cancel", "")
	v.call(200, bob, "GET /v1/sales/drop/waitlist/me", "")
	v.call(200, v.Shop, "GET /v1/sales/drop/waitlist", "")
	v.call(200, bob, "DELETE /v1/sales/drop/waitlist/me", "")
}

func (v tour) events(hookURL string) {
	v.call(200, v.Shop, "GET /v1/events", "")
	v.call(200, v.Shop, "GET /v1/events?cursor=now&limit=5", "")
	v.Eventually(func(c *assert.CollectT) {
		assert.NotEmpty(c, rig.Must[api.Deliveries](v.Rig, v.Admin, client.Get("/v1/webhooks/shop/deliveries", nil)).Deliveries)
	})
	v.call(200, v.Admin, "POST /v1/webhooks/shop/replay", "")
	v.call(200, v.Admin, "PUT /v1/webhooks/shop", `{"url": "`+hookURL+`"}`)
	v.call(400, v.Admin, "PUT /v1/webhooks/shop", `{"url": "`+hookURL+`", "events": ["order.eaten"]}`)
	v.call(200, v.Admin, "GET /v1/webhooks", "")
	v.call(204, v.Admin, "DELETE /v1/webhooks/shop", "")
	v.call(404, v.Admin, "DELETE /v1/webhooks/shop", "")
}

func (v tour) operations() {
	for _, path := range []string{"/v1/status", "/v1/reconcile", "/openapi.yaml", "/healthz", "/readyz"} {
		v.call(200, v.Admin, "GET "+path, "")
	}
	v.Exec(`UPDATE pools SET available = available - 1, sold = sold + 1 WHERE name = 'floor'`)
	assert.Contains(v.t, string(v.call(200, v.Admin, "GET /v1/reconcile?sale=gig", "").Body), "counters_vs_orders")

	cookie := v.call(204, v.Public, "POST /v1/session", `{"key": "`+rig.AdminKey+`"}`).Header.Get("Set-Cookie")
	v.call(204, v.Public, "DELETE /v1/session", "", "Cookie: "+cookie, "Onsale-Console: 1")
}

func TestOpenAPIDescribesWaiting(t *testing.T) {
	t.Parallel()
	// With no reserver, an attempt stays in the queue.
	r := rig.New(t, "gateway", "--buyer-rate", "0.1")
	watch(t, r)
	visit := tour{r, t}
	r.PutSale("gig", `{"skus": [{"sku": "a", "stock": 1}]}`)
	link := visit.call(202, r.Shop, "POST /v1/sales/gig/orders", `{"buyer_id": "ann", "items": [{"sku": "a", "quantity": 1}]}`,
		"Idempotency-Key: k", "Prefer: respond-async").Header.Get("Location")
	visit.call(202, r.Shop, "GET "+link, "")
	r.Eventually(func(c *assert.CollectT) {
		_, err := r.Buyer("ann").Do(t.Context(), client.Get(link, nil))
		assert.Equal(c, sale.RateLimited, sale.CodeOf(err))
	})
}
