package admin

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

func TestQueueExportVerifies(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	const terms = `"waiting_room": {"admit_per_minute": 1}, "skus": [{"sku": "a", "stock": 1}]}`
	o.PutSale("s", `{"starts_at": "2100-01-01T00:00:00Z", `+terms)
	join := func(buyer string) {
		rig.Must[sale.Standing](o.Rig, o.Shop, client.Request{Method: http.MethodPost, Path: "/v1/sales/s/queue", Query: url.Values{"buyer_id": {buyer}}})
	}
	for _, buyer := range []string{"alice", "=1+1", "'=1+1", ` "a",b `, "007", "\u202e票"} {
		join(buyer)
	}
	hash := result[sale.RoomView](o, "queue status s").SeedHash
	o.fails(hash, "queue export s")
	o.PutSale("s", "{"+terms)
	join("late")
	assert.Contains(t, o.run("queue rate s 1200"), "1,200 a minute")

	export := o.run("queue export s")
	verify := func(text, hash string) (string, error) {
		return execute(t.Context(), "queue", "verify", tempFile(t, text), "--hash", hash)
	}
	out, err := verify(export, hash)
	require.NoError(t, err, out)
	assert.Contains(t, out, "6 drawn by the seed, then 1 in order")

	for mismatch, text := range map[string]string{
		"should have":            regexp.MustCompile(`"arrival":1,"position":\d`).ReplaceAllString(export, `"arrival":1,"position":7`),
		"has two places":         strings.Replace(export, `"late"`, `"alice"`, 1),
		"the export has 6":       regexp.MustCompile(`.*"late".*\n`).ReplaceAllString(export, ""),
		"does not have the hash": strings.Replace(export, `"seed":"`, `"seed":"00`, 1),
	} {
		out, err := verify(text, hash)
		assert.Equal(t, 1, exitCode(err), mismatch)
		assert.Contains(t, out, mismatch)
	}
	_, err = verify(export, sale.Seed("another").Hash())
	assert.Equal(t, 1, exitCode(err))
	_, err = verify("", hash)
	assert.Equal(t, 2, exitCode(err))
}

func TestCodes(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run("sale apply ../examples/fan-presale.yaml")
	generated := o.run("code generate fan-presale 1200 --phase fans --prefix vip-")
	require.Regexp(t, `^code\n(VIP-[A-HJKMNP-TV-Z][2-9A-HJKMNP-TV-Z]{11}\n)+$`, generated)
	assert.Len(t, result[[]sale.Code](o, "code list fan-presale --limit 0"), 1200)

	o.fails("row 3, column code", "code import fan-presale", tempFile(t, "code\nGOOD\n---\n"))
	o.fails("line break", "code import fan-presale", tempFile(t, "code\n\"ONE\nTWO\"\n"))
	bare := tempFile(t, "early bird\n")
	o.fails("--no-header", "code import fan-presale", bare)
	assert.Contains(t, o.run("code import fan-presale --no-header --max-uses 2", bare), "1 code added")
	assert.Contains(t, o.run("code revoke fan-presale unknown --file", tempFile(t, generated)), "1,200 codes revoked; 1 unknown")

	for code, want := range map[string]sale.Reason{"EarlyBird": "", strings.Fields(generated)[1]: sale.CodeInvalid} {
		cart := rig.Cart("alice", "standing", 1)
		cart.Code = code
		_, err := rig.Place(t.Context(), o.Shop, rig.Attempt("fan-presale", code, cart))
		assert.Equal(t, want, sale.CodeOf(err), code)
	}
	assert.Regexp(t, `EARLYBIRD +\(any\) +1 +2 +good`, o.run("code list fan-presale"))
}

func TestCodesWithoutAHeader(t *testing.T) {
	for _, text := range []string{"abc,Ann\ndef,\n", "abc;Lee, Ann\ndef\n", "abc\tAnn\ndef\tBo\n", "sep=|\nabc|Ann\ndef\n"} {
		_, err := codeSheet{NoHeader: true}.parse(text)
		require.ErrorContains(t, err, "column 2", text)
		codes, err := codeSheet{NoHeader: true, IgnoreOtherColumns: true}.parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, []string{"ABC", "DEF"}, codes, text)
	}
}

func TestWaitlist(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.PutSale("s", `{"waitlist": {}, "skus": [{"sku": "a", "stock": 0}]}`)
	join := rig.Raw(http.MethodPut, "/v1/sales/s/waitlist/me", `{"sku": "a", "quantity": 2}`)
	rig.Must[sale.Waiter](o.Rig, o.Buyer("a&b"), join)
	assert.Regexp(t, `a&b +waiting +a +2`, o.run("waitlist list s"))
	o.run("waitlist remove s a&b")
	o.fails("not waiting", "waitlist remove s a&b")
	assert.Empty(t, result[[]sale.Waiter](o, "waitlist list s"))
}

func TestWebhooks(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	defer receiver.Close()
	o.run("sale apply ../examples/concert.yaml")
	secret := result[event.Webhook](o, "webhook put shop", receiver.URL).Secret
	require.NotEmpty(t, secret)
	assert.Contains(t, o.run("webhook put shop --events order.held,order.expired", receiver.URL), secret)
	assert.Contains(t, o.run("webhook list"), "order.held order.expired")

	o.MustBuy("concert", "alice", "adult", 1)
	o.Eventually(func(c *assert.CollectT) {
		out, _ := o.try("webhook deliveries shop")
		assert.Contains(c, out, "418")
	})
	failed := result[[]event.Delivery](o, "webhook deliveries shop")[0]
	assert.Contains(t, o.run("webhook replay shop --event", failed.EventID), "1 event will")
	o.run("webhook delete shop")
	assert.Empty(t, result[[]event.Webhook](o, "webhook list"))
}
