package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/browser"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

// addWebhook starts a receiver that fails until the result is set.
func (o operator) addWebhook(t *testing.T) (healthy *atomic.Bool) {
	healthy = new(atomic.Bool)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !healthy.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(receiver.Close)
	rig.Must[event.Webhook](o.Rig, o.Admin, rig.Raw(http.MethodPut, "/v1/webhooks/shop", fmt.Sprintf(`{"url": %q}`, receiver.URL)))
	return healthy
}

func TestFindOrder(t *testing.T) {
	o := signedIn(t)
	o.PutSale("concert", strings.Replace(concert, `"stock": 50`, `"stock": 500`, 1))
	o.visit("#/sales/concert/orders")
	o.WaitText("No orders yet")
	for i := range 50 {
		o.MustBuy("concert", fmt.Sprint("buyer-", i), "adult", 1)
	}
	order := o.MustBuy("concert", "ann+bob&co", "poster", 2)
	_, err := o.Act(order.ID, sale.Confirm, `{"payment_reference": "pay-7", "reason": "card accepted"}`)
	require.NoError(t, err)

	o.Click("Filter")
	o.Click("Next")
	o.waitRow("ann+bob&co Confirmed 2 × poster")
	o.Click("Previous")
	o.WaitText("buyer-49")
	o.Fill("Buyer", "nobody"+kb.Enter)
	o.WaitText("No order matches")

	o.visit("#/orders")
	o.Fill("Order id", "nonsense"+kb.Enter)
	o.WaitText("no such order")
	o.Fill("Order id", order.ID.String()+kb.Enter)
	o.waitRow("Total $39.98")
	o.waitRow("Place Buyer Held")
	o.waitRow("Confirm Shop Confirmed card accepted")
	o.Click("ann+bob&co")
	o.waitRow("ann+bob&co Confirmed")

	o.visit("#/orders")
	o.Fill("Sale id", "concert")
	o.Fill("Payment reference", "pay-7"+kb.Enter)
	o.waitRow("ann+bob&co Confirmed")
	assert.NotContains(t, o.Text(), "buyer-")
}

func TestHealthPages(t *testing.T) {
	o := signedIn(t)
	o.Click("Webhooks")
	o.WaitText("No webhooks")
	healthy := o.addWebhook(t)
	o.PutSale("concert", concert)
	o.MustBuy("concert", "ann", "poster", 1)
	o.waitRow("Retrying All")
	o.Click("shop")
	o.WaitText("order.held")
	o.Exec("UPDATE deliveries SET next_at = NULL")
	healthy.Store(true)
	o.Click("Replay all")
	o.Click("Send again")
	o.WaitText("Nothing undelivered")

	o.Click("Partitions")
	o.waitRow(fmt.Sprint(rig.Partitions-1, " Healthy"))

	o.Click("Reconcile")
	o.Click("Run check")
	o.WaitText("Consistent")
	o.Exec("UPDATE pools SET sold = sold + 1, available = available - 1 WHERE name = 'poster'")
	o.Fill("Sale id", "concert"+kb.Enter)
	o.WaitText("Inconsistent")
	o.waitRow("Counters vs orders 1 0")
	o.Screenshot("reconcile")

	o.visit("#/sales/missing")
	o.WaitText("no such sale")
	o.visit("#/nowhere")
	o.WaitText("There is no such page")
}

func TestPartitionWithoutOwner(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway")
	o := operator{browser.Open(t), r}
	o.signInAt(t, r.URL)
	o.Click("Partitions")
	o.waitRow("0 No owner")
}

// Every page shows users' text as text, and fits a phone however long the text is.
func TestAppearance(t *testing.T) {
	o := signedIn(t)
	const markup = `<img src=x onerror=alert(1)><b id=markup>&amp;`
	name, buyer, sku := markup+strings.Repeat("W", 150), "</td>"+markup+strings.Repeat("M", 150), markup+"?#/"
	o.addWebhook(t)
	o.PutSale("odd", fmt.Sprintf(`{"name": %q, "currency": "USD", "waitlist": {}, "phases": [{"id": "all"}],
		"skus": [{"sku": %q, "stock": 1}, {"sku": "many", "stock": 999999999999, "price": 999999999999}]}`, name, sku))
	order := o.MustBuy("odd", buyer, sku, 1)
	wait := rig.Raw(http.MethodPut, "/v1/sales/odd/waitlist/me", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, sku))
	wait.Query = url.Values{"buyer_id": {buyer}}
	rig.Must[sale.Waiter](o.Rig, o.Shop, wait)

	for _, page := range []struct{ address, shows string }{
		{"#/sales", name},
		{"#/sales/odd", "$9,999,999,999.99"},
		{"#/sales/odd/orders", buyer},
		{"#/sales/odd/ledger", sku},
		{"#/sales/odd/waitlist", buyer},
		{"#/sales/odd/edit", name},
		{"#/new", "Create sale"},
		{"#/orders", "Order id"},
		{"#/orders/" + order.ID.String(), buyer},
		{"#/partitions", "Healthy"},
		{"#/webhooks", "http://127.0.0.1"},
		{"#/webhooks/shop", "order.held"},
		{"#/reconcile", "Run check"},
	} {
		o.visit(page.address)
		o.WaitText(page.shows)
		o.WaitGone("Loading…")
		assert.True(t, browser.Eval[bool](o.Page, "!document.querySelector('img, #markup, .alert')"), page.address)
		for _, width := range []int64{320, 390, 850} {
			o.Resize(width, 800)
			assert.LessOrEqual(t, browser.Eval[int64](o.Page, "document.documentElement.scrollWidth"), width, page.address)
		}
	}

	background := func(scheme string) string {
		o.Prefer(scheme)
		return browser.Eval[string](o.Page, "getComputedStyle(document.body).backgroundColor")
	}
	assert.NotEqual(t, background("light"), background("dark"))
}
