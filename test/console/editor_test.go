package console_test

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/browser"
)

func (o operator) requireDefinition(t *testing.T, id, want string) {
	view := o.sale(id)
	got, err := json.Marshal(view.Definition())
	require.NoError(t, err)
	require.JSONEq(t, want, string(got))
}

// pick stands in for the browser's own date picker.
func (o operator) pick(name, localTime string) {
	o.Click(name)
	o.do("document.activeElement.value = " + browser.Quote(localTime) + "; document.activeElement.dispatchEvent(new Event('input'))")
}

func TestCreateSale(t *testing.T) {
	o := signedIn(t)
	o.PutSale("concert", concert)
	browser.Run(o.Page, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
		return err
	}))
	o.Click("New sale")
	for _, button := range []string{"Add SKU", "Add pool", "Add phase", "Use a waiting room", "Use a wait-list", "Rehearsal", "Needs a code of phase 1"} {
		o.Click(button)
	}
	for name, text := range map[string]string{
		"Sale id": "concert", "Name": "Sneaker drop", "Currency": "kwd", "Hold, in seconds": "120", "Units per buyer": "2", "Holds per buyer": "3",
		"SKU of SKU 1": "42", "Name of SKU 1": "Size 42", "Price of SKU 1": "1.005", "Per buyer of SKU 1": "1",
		"SKU of SKU 2": "box", "Or pool of SKU 2": "boxes", "Pool of pool 1": "boxes", "Stock of pool 1": "20",
		"Admitted per minute": "300", "Offer, in seconds": "45", "Phase of phase 1": "fans", "Unit cap of phase 1": "5",
	} {
		o.Fill(name, text)
	}
	o.pick("Starts", "2099-03-01T10:00")

	o.Click("Partitions")
	o.WaitText("One reserver owns")
	o.visit("#/new")
	o.WaitText("Your unsaved changes from earlier are still here")

	o.Click("Create sale")
	o.WaitText("SKU 42, stock: is required")
	o.Fill("Stock of SKU 1", "10"+kb.Enter)
	o.WaitText("There is already a sale with the id concert")
	o.Screenshot("new-sale")
	o.Fill("Sale id", "drop"+kb.Enter)
	o.waitRow("KWD 1.005")
	o.requireDefinition(t, "drop", `{"id": "drop", "name": "Sneaker drop", "currency": "KWD", "starts_at": "2099-03-01T01:00:00Z",
		"hold_seconds": 120, "max_per_buyer": 2, "max_holds_per_buyer": 3, "rehearsal": true,
		"waiting_room": {"admit_per_minute": 300, "pass_seconds": 600, "grace_seconds": 120}, "waitlist": {"offer_seconds": 45},
		"phases": [{"id": "fans", "requires_code": true, "max_units": 5}], "pools": [{"id": "boxes", "stock": 20}],
		"skus": [{"sku": "42", "name": "Size 42", "stock": 10, "price": 1005, "max_per_buyer": 1}, {"sku": "box", "pool": "boxes", "price": 0}]}`)
}

func TestVersionConflict(t *testing.T) {
	o := signedIn(t)
	const times = `{"ends_at": "2099-01-01T10:00:00.25+09:00", `
	o.PutSale("concert", strings.Replace(concert, "{", times+`"waitlist": {}, "phases": [{"id": "a"}, {"id": "b"}, {"id": "c"}],`, 1))
	o.visit("#/sales/concert/edit")
	o.Fill("Name", "Mine")
	o.Fill("Price of poster", "25.5")
	o.Click("Remove a")
	o.Click("Use a wait-list")

	o.PutSale("concert", times+`"name": "Theirs", "currency": "USD", "max_per_buyer": 6, "waitlist": {},
		"phases": [{"id": "a"}, {"id": "c"}, {"id": "d"}], "skus": [{"sku": "poster", "name": "Signed poster", "stock": 30, "price": 1999}]}`)
	o.Click("Save changes")
	o.waitRow("Name Spring concert Theirs Use yours: Mine")
	o.waitRow("Units per buyer 4 6 Keep theirs")
	o.waitRow("SKU poster: Stock 3 30 Keep theirs")
	o.waitRow("Phase b — removed")
	o.waitRow("Phase d — added")
	o.Screenshot("conflict")
	assert.Equal(t, "Theirs", o.sale("concert").Name)

	o.Click("Save changes")
	o.WaitText("Sale saved")
	o.requireDefinition(t, "concert", times+`"id": "concert", "name": "Mine", "currency": "USD", "hold_seconds": 600, "max_per_buyer": 6,
		"phases": [{"id": "c"}, {"id": "d"}], "pools": [{"id": "floor", "stock": 50}],
		"skus": [{"sku": "adult", "pool": "floor", "price": 6000}, {"sku": "poster", "name": "Signed poster", "stock": 30, "price": 2550}]}`)
}

func TestMinorUnits(t *testing.T) {
	o := signedIn(t)
	for currency, want := range map[string]string{"USD": "$1,234.56", "JPY": "¥123,456", "BHD": "BHD 123.456", "HUF": "HUF 1,234.56", "": "123,456"} {
		o.PutSale("in"+currency, `{"currency": "`+currency+`", "skus": [{"sku": "a", "stock": 1, "price": 123456}]}`)
		o.visit("#/sales/in" + currency)
		o.waitRow("a " + want + " 0 0 1")
	}

	o.visit("#/sales/inUSD/edit")
	for _, unclear := range []string{"1,50", "1.505"} {
		o.Fill("Price of a", unclear+kb.Enter)
		assert.True(t, browser.Eval[bool](o.Page, "document.activeElement.validity.patternMismatch"), unclear)
	}
	o.Click("Discard")
	o.Click("Discard changes")
	o.waitRow("a $1,234.56")
}
