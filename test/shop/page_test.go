package shop

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/onsale/onsale/internal/browser"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

// records is a sale with the given name and further terms.
func records(name, terms string) string {
	return fmt.Sprintf(`{"name": %q, "currency": "USD", "max_per_buyer": 1, %s, "skus": [
		{"sku": "signed", "name": "Signed test pressing", "stock": 1, "price": 12000},
		{"sku": "amber", "name": "Amber vinyl", "stock": 3, "price": 4200}]}`, name, terms)
}

func (s *store) visit(t *testing.T) *browser.Page {
	page := browser.Open(t)
	page.Go(s.address)
	return page
}

// portrait takes a screenshot at both sizes, neither of which may scroll sideways.
func portrait(t *testing.T, page *browser.Page, name string) {
	for _, width := range []int64{375, 1280} {
		page.Resize(width, 800)
		assert.LessOrEqual(t, browser.Eval[int64](page, "document.documentElement.scrollWidth"), width, name)
		page.Screenshot(fmt.Sprint(name, "-", width))
	}
}

func TestPageFromCountdownToReceipt(t *testing.T) {
	terms := func(opening time.Duration, rate int) string {
		return records("Night Signals", fmt.Sprintf(`"hold_seconds": 1800, "starts_at": %q, "waiting_room": {"admit_per_minute": %d, "grace_seconds": 4}`,
			time.Now().Add(opening).Format(time.RFC3339), rate))
	}
	s := openStore(t, terms(50*time.Minute, 1))
	page := s.visit(t)
	page.WaitText("until the opening")
	// The device's clock has no say.
	browser.Eval[bool](page, "Boolean(Date.now = () => 0)")
	shown := browser.Eval[string](page, "figure.textContent")
	page.Wait("figure.textContent < " + browser.Quote(shown))
	assert.Regexp(t, `^4\d:\d\d$`, browser.Eval[string](page, "figure.textContent"))
	portrait(t, page, "countdown")

	s.PutSale("drop", terms(0, 1))
	for i := range 12 {
		rig.Must[sale.Standing](s.Rig, s.Buyer(fmt.Sprint("fan", i)), rig.Raw(http.MethodPost, "/v1/sales/drop/queue", ""))
	}
	s.Eventually(func(c *assert.CollectT) { assert.Positive(c, s.Number(`SELECT serving FROM rooms`)) })
	page.Click("Join the queue")
	page.WaitText("You’re in the queue")
	page.Reload()
	page.WaitText("No. 12")
	portrait(t, page, "queue")

	s.PutSale("drop", terms(0, 6000))
	page.WaitText("It’s your turn")
	page.Click("Amber vinyl")
	page.Click("Buy now")
	page.WaitText("Amber vinyl, $42.00.")
	page.Reload()
	page.WaitText("left to pay")
	page.Wait(`figure.textContent.startsWith("29:")`)
	portrait(t, page, "hold")
	assert.Equal(t, sale.Whereabouts{Available: 2, Held: 1}, s.Counts("drop", "amber"))

	page.Click("Pretend to pay")
	page.WaitText("It’s yours")
	assert.Equal(t, sale.Whereabouts{Available: 2, Sold: 1}, s.Counts("drop", "amber"))
	assert.Contains(t, page.Text(), s.backend.await(`mail a receipt for order (\S+)\n`))
	portrait(t, page, "paid")
}

func TestPageFromSoldOutToAnOffer(t *testing.T) {
	s := openStore(t, records("Night Signals", `"waitlist": {}`))
	rival := s.MustBuy("drop", "rival", "signed", 1)
	page := s.visit(t)
	page.Click("Signed test pressing")
	page.WaitText("Every copy is on hold")
	mustAct(t, s.Rig, rival.ID, sale.Confirm, "")
	page.WaitText("This edition is sold out")
	portrait(t, page, "sold-out")

	page.Click("Join the wait-list")
	page.Click("Leave the wait-list")
	page.Click("Join the wait-list")
	page.WaitText("No. 1")
	mustAct(t, s.Rig, rival.ID, sale.Refund, "")
	page.WaitText("One came back")
	s.backend.await(`mail (an offer)`)
	page.Prefer("dark")
	portrait(t, page, "offer")
	page.Click("Release it")
	page.WaitText("Buy now")
	assert.Equal(t, sale.Whereabouts{Available: 1}, s.Counts("drop", "signed"))
}

func TestPageShowsMarkupAsTextAndAHoldThatRanOut(t *testing.T) {
	const markup = `<img src=x onerror="alert(1)"><b>&amp;`
	s := openStore(t, strings.Replace(records(markup, `"hold_seconds": 1`), "Signed test", "<b>Signed</b>", 1))
	page := s.visit(t)
	page.WaitText("Buy now")
	page.Fill("Pretend to be", markup)
	page.Click("Switch")
	page.Wait("buyer.defaultValue === " + browser.Quote(markup))
	page.Click("Buy now")
	page.WaitText("Your hold ran out.")

	assert.EqualValues(t, 1, s.Number(`SELECT count(*) FROM orders WHERE buyer_id = $1`, markup))
	assert.Equal(t, markup, browser.Eval[string](page, `document.querySelector("h1").textContent`))
	assert.Contains(t, page.Text(), "<b>Signed</b> pressing")
	assert.Zero(t, browser.Eval[int](page, `document.querySelectorAll("b, [onerror]").length`))
	portrait(t, page, "markup")
}
