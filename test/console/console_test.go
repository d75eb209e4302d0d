// Package console_test uses the console as an operator does, in Chromium.
package console_test

import (
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/browser"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

func TestMain(m *testing.M) { rig.Main(m) }

const concert = `{"name": "Spring concert", "currency": "USD", "max_per_buyer": 4,
	"pools": [{"id": "floor", "stock": 50}],
	"skus": [{"sku": "adult", "pool": "floor", "price": 6000}, {"sku": "poster", "name": "Signed poster", "stock": 3, "price": 1999}]}`

// operator is a browser that is signed in to an installation of its own.
type operator struct {
	*browser.Page
	*rig.Rig
}

func signedIn(t *testing.T, flags ...string) operator {
	r := rig.New(t, flags...)
	o := operator{browser.Open(t), r}
	o.signInAt(t, r.URL)
	return o
}

func (o operator) signInAt(t *testing.T, gateway string) {
	link, err := token.ConsoleLink(gateway, rig.AdminKey)
	require.NoError(t, err)
	o.Go(link)
	o.WaitText("No sales yet")
}

// visit leaves the page at hand, so that no wait can match what it showed.
func (o operator) visit(address string) {
	o.do("document.querySelector('main').replaceChildren(); history.replaceState(null, '', '#'); location.hash = " + browser.Quote(address))
}

func (o operator) do(script string) { browser.Eval[chromedp.Void](o.Page, script+"; undefined") }

// waitRow waits for a table row, or a labelled figure, that reads as given.
func (o operator) waitRow(text string) {
	o.Wait(`[...document.querySelectorAll("tr, dl > div")].some((row) =>
		row.innerText.replace(/\s+/g, " ").includes(` + browser.Quote(text) + `))`)
}

// focused is the name of the control that has the focus.
const focused = "(document.activeElement.ariaLabel ?? (document.activeElement.labels?.[0] ?? document.activeElement).innerText)"

func (o operator) sale(id string, skus ...string) sale.View {
	return rig.Must[sale.View](o.Rig, o.Admin, client.Get("/v1/sales/"+id, url.Values{"sku": skus}))
}
