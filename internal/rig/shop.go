package rig

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/inspect"
	"github.com/onsale/onsale/shared/sale"
)

// Patience is how long a test waits for a condition.
const Patience = 30 * time.Second

// Raw is a request whose body is sent as written.
func Raw(method, path, body string) client.Request {
	return client.Request{Method: method, Path: path, Body: []byte(body)}
}

// Must makes a call that has to succeed, and decodes the reply.
func Must[T any](r *Rig, c *client.Client, request client.Request) T {
	r.t.Helper()
	body, err := client.Call[T](r.t.Context(), c, request)
	require.NoError(r.t, err, "%s %s", request.Method, request.Path)
	return body
}

// PutSale creates a sale from its JSON, or changes it.
func (r *Rig) PutSale(id, definition string) sale.View {
	r.t.Helper()
	request := Raw(http.MethodPut, "/v1/sales/"+id, definition)
	if _, err := r.Postgres.FindSale(r.t.Context(), id); err == nil {
		request = request.With("If-Match", "*")
	}
	return Must[sale.View](r, r.Admin, request)
}

// Counts reads a SKU's counts.
func (r *Rig) Counts(saleID, sku string) sale.Whereabouts {
	r.t.Helper()
	return *Must[sale.View](r, r.Admin, client.Get("/v1/sales/"+saleID, url.Values{"sku": {sku}})).SKUs[0].Whereabouts
}

// Attempt is the request for an order.
func Attempt(saleID, key string, intent sale.Intent) client.Request {
	return client.Post("/v1/sales/"+saleID+"/orders", &intent).With("Idempotency-Key", key)
}

// Cart is an intent to buy one SKU.
func Cart(buyerID, sku string, quantity int64) sale.Intent {
	return sale.Intent{BuyerID: buyerID, Items: []sale.Item{{SKU: sku, Quantity: quantity}}}
}

// Place sends an attempt and follows a 202 to its end. The error is a
// *sale.Problem for a refusal.
func Place(ctx context.Context, c *client.Client, attempt client.Request) (order sale.Order, err error) {
	response, err := c.Do(ctx, attempt)
	for deadline := time.Now().Add(Patience); err == nil && response.Status == http.StatusAccepted; {
		if time.Now().After(deadline) {
			return order, context.DeadlineExceeded
		}
		time.Sleep(100 * time.Millisecond)
		response, err = c.Do(ctx, client.Get(response.Header.Get("Location"), nil))
	}
	if err == nil {
		err = json.Unmarshal(response.Body, &order)
	}
	return order, err
}

// Buy orders one SKU through the shop key, under a new idempotency key.
func (r *Rig) Buy(saleID, buyerID, sku string, quantity int64) (sale.Order, error) {
	return Place(r.t.Context(), r.Shop, Attempt(saleID, sale.NewID().String(), Cart(buyerID, sku, quantity)))
}

// MustBuy is Buy where the order has to succeed.
func (r *Rig) MustBuy(saleID, buyerID, sku string, quantity int64) sale.Order {
	r.t.Helper()
	order, err := r.Buy(saleID, buyerID, sku, quantity)
	require.NoError(r.t, err)
	return order
}

// Act confirms, cancels, extends or refunds an order through the shop key.
func (r *Rig) Act(id sale.OrderID, action sale.Action, body string) (sale.Order, error) {
	return client.Call[sale.Order](r.t.Context(), r.Shop, Raw(http.MethodPost, "/v1/orders/"+id.String()+"/"+string(action), body))
}

// Await waits until the order has the given status.
func (r *Rig) Await(id sale.OrderID, status sale.Status) {
	r.t.Helper()
	r.Eventually(func(c *assert.CollectT) {
		order, err := r.Postgres.Order(r.t.Context(), id)
		require.NoError(c, err)
		assert.Equal(c, status, order.Status)
	})
}

// Eventually waits until check passes.
func (r *Rig) Eventually(check func(*assert.CollectT)) {
	r.t.Helper()
	require.EventuallyWithT(r.t, check, Patience, 20*time.Millisecond)
}

// Number runs a query that yields one.
func (r *Rig) Number(sql string, args ...any) (n int64) {
	r.t.Helper()
	require.NoError(r.t, r.DB.QueryRow(r.t.Context(), sql, args...).Scan(&n))
	return n
}

// Exec runs a statement behind onsale's back.
func (r *Rig) Exec(sql string, args ...any) {
	r.t.Helper()
	_, err := r.DB.Exec(r.t.Context(), sql, args...)
	require.NoError(r.t, err)
}

// RequireConsistent fails the test if a reconciliation finds any difference.
func (r *Rig) RequireConsistent() {
	r.t.Helper()
	report, err := r.Reconcile(r.t.Context(), inspect.Options{})
	require.NoError(r.t, err)
	require.Empty(r.t, report.Differences)
}
