package pipeline

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
)

func TestBadInputIsNamedAndTakesNothing(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	r.PutSale("s", tickets(5, ""))
	order := func(body string) client.Request {
		return rig.Raw("POST", "/v1/sales/s/orders", body).With("Idempotency-Key", "k")
	}
	items := func(items string) client.Request { return order(`{"buyer_id": "b", "items": ` + items + `}`) }
	const good = `"items": [{"sku": "t", "quantity": 1}]`
	keyed := func(key string) client.Request { return rig.Attempt("s", key, rig.Cart("b", "t", 1)) }
	put := func(body string) client.Request { return rig.Raw("PUT", "/v1/sales/new", body) }

	for _, c := range []struct {
		request client.Request
		status  int
		detail  string
	}{
		{order(`{"buyer_id": "b", ` + good), 400, "malformed JSON"},
		{order(`{"buyer_id": "b", ` + good + `} x`), 400, "malformed JSON"},
		{order(`{"buyer_id": "b", "buyer_id": "c", ` + good + `}`), 400, "buyer_id: malformed"},
		{order(`{"buyer_id": "b", "Items": []}`), 400, "Items: unknown field"},
		{order(`[]`), 400, "body: must be an object"},
		{order(``), 400, "buyer_id: is required"},
		{order(`{"buyer_id": "a\u0000b", ` + good + `}`), 400, "buyer_id: contains NUL"},
		{order("{\"buyer_id\": \"a\xffb\", " + good + `}`), 400, "invalid UTF-8"},
		{order(`{"buyer_id": "` + strings.Repeat("b", 256) + `", ` + good + `}`), 400, "buyer_id: is longer"},
		{order(`{"buyer_id": "b", "metadata": {"a": "\u0000"}, ` + good + `}`), 400, "metadata: contains NUL"},
		{order(`{"buyer_id": "b", "metadata": 7, ` + good + `}`), 400, "metadata: must be an object"},
		{order(`{"buyer_id": "b", "metadata": {"a": "` + strings.Repeat("x", 2000) + `"}, ` + good + `}`), 400, "metadata: is longer"},
		{order(strings.Repeat(" ", 100_000)), 413, "larger than"},
		{items(`[]`), 400, "items: must have"},
		{items(`[{"sku": "t", "quantity": 0}]`), 400, "items[0].quantity"},
		{items(`[{"sku": "t", "quantity": 2}, {"sku": "t", "quantity": -1}]`), 400, "items[1].quantity"},
		{items(`[{"sku": "t", "quantity": 1.5}]`), 400, "items[0].quantity: must be a whole number"},
		{items(`[{"sku": "t", "quantity": "1"}]`), 400, "items[0].quantity: must be a whole number"},
		{items(`[{"sku": "t", "quantity": 9223372036854775807}]`), 400, "items[0].quantity"},
		{items(`[{"sku": "t", "quantity": 99999999999999999999}]`), 400, "items[0].quantity: is out of range"},
		{items(`[{"sku": "t", "quantity": 1}, {"sku": "nope", "quantity": 1}]`), 422, "no such SKU: nope"},
		{keyed(""), 400, "Idempotency-Key: is required"},
		{keyed("é"), 400, "Idempotency-Key: must be printable"},
		{keyed(strings.Repeat("k", 256)), 400, "Idempotency-Key: is longer"},
		{rig.Attempt("nope", "k", rig.Cart("b", "t", 1)), 404, "no such sale"},
		{rig.Attempt("a%00b", "k", rig.Cart("b", "t", 1)), 404, "no such sale"},
		{client.Get("/v1/orders/nope", nil), 404, "no such order"},
		{rig.Raw("POST", "/v1/orders/ffffffff-0000-0000-0000-000000000000/confirm", ""), 404, "no such order"},
		{rig.Raw("POST", "/v1/orders/00000001-0000-0000-0000-000000000000/cancel", ""), 404, "no such order"},
		{client.Get("/v1/sales/s/orders?limit=1001", nil), 400, "limit"},
		{client.Get("/v1/sales/s/orders?cursor=x", nil), 400, "cursor"},
		{client.Get("/v1/sales/s/orders?status=paid", nil), 400, "status"},
		{client.Get("/v1/sales/s/orders?buyer_id=%00", nil), 400, "buyer_id"},
		{rig.Raw("POST", "/v1/sales/s/holds/cancel?buyer=b", ""), 400, "unknown parameter"},
		{rig.Raw("POST", "/v1/sales/s/holds/cancel?buyer_id=", ""), 400, "buyer_id: is empty"},
		{client.Get("/v1/nope", nil), 404, "no such path"},
		{rig.Raw("DELETE", "/v1/sales/s", ""), 405, "method"},
		{put(`{}`), 400, "skus: is required"},
		{put(`{"skus": []}`), 400, "skus: needs"},
		{put(`{"skus": [{"sku": "t"}]}`), 400, "skus[0].stock: is required"},
		{put(`{"skus": [{"sku": "t", "stock": -1}]}`), 400, "skus[0].stock"},
		{put(`{"skus": [{"sku": "t", "stock": 1, "pool": "p"}]}`), 400, "skus[0].stock: cannot"},
		{put(`{"skus": [{"sku": "t", "pool": "p"}]}`), 400, `"p"`},
		{put(`{"skus": [{"sku": "t", "stock": 1}, {"sku": "t", "stock": 2}]}`), 400, "twice"},
		{put(tickets(1, `"max_per_byer": 1,`)), 400, "max_per_byer: unknown field"},
		{put(tickets(1, `"state": "paused",`)), 400, "state: unknown field"},
		{put(tickets(1, `"max_per_buyer": 0,`)), 400, "max_per_buyer"},
		{put(tickets(1, `"hold_seconds": 0,`)), 400, "hold_seconds"},
		{put(tickets(1, `"currency": "dollars",`)), 400, "currency"},
		{put(tickets(1, `"starts_at": "2027-03-01T10:00:00",`)), 400, "starts_at: must be a time with an offset"},
		{put(tickets(1, `"starts_at": "2027-03-01T10:00:00Z", "ends_at": "2027-03-01T09:00:00Z",`)), 400, "ends_at"},
	} {
		response, err := r.Admin.Do(t.Context(), c.request)
		if assert.ErrorContains(t, err, c.detail) {
			assert.Equal(t, c.status, response.Status, c.detail)
			assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"))
		}
	}
	assertCounts(t, r, "s", "t", 5, 0, 0)
	assert.EqualValues(t, 1, r.Number(`SELECT count(*) FROM sales`))

	const odd = `O'Neil"; DROP TABLE orders; -- {*.>} \u0000 😀`
	r.PutSale("odd", `{"starts_at": "2020-01-01T00:00:00+23:59", "ends_at": "9999-12-31T23:59:59-23:59", "skus": [{"sku": "a,b {\"c\"} é", "stock": 1}]}`)
	r.PutSale("after-odd", tickets(1, ""))
	assert.Equal(t, odd, r.MustBuy("odd", odd, `a,b {"c"} é`, 1).BuyerID)
	r.RequireConsistent()
}
