package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/browser"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

func signIn(key string) client.Request {
	return rig.Raw(http.MethodPost, "/v1/session", fmt.Sprintf(`{"key": %q}`, key))
}

func cookieFrom(t *testing.T, r *rig.Rig, request client.Request) *http.Cookie {
	response, err := r.Public.Do(t.Context(), request)
	require.NoError(t, err)
	cookie, err := http.ParseSetCookie(response.Header.Get("Set-Cookie"))
	require.NoError(t, err)
	return cookie
}

func TestSessionOverHTTP(t *testing.T) {
	const shopOrigin = "https://shop.example"
	r := rig.New(t, "--cors-origins", shopOrigin)
	r.PutSale("concert", concert)
	cookie := cookieFrom(t, r, signIn(rig.AdminKey))
	sign := func(key, subject string, life time.Duration) string {
		signed, err := token.ConsoleKeyring(time.Now, key).Sign(subject, "", time.Now().Add(life))
		require.NoError(t, err)
		return signed
	}
	pause := func(session string) client.Request {
		return rig.Raw(http.MethodPost, "/v1/sales/concert/pause", "").With("Cookie", cookie.Name+"="+session)
	}

	t.Run("cookie", func(t *testing.T) {
		assert.True(t, cookie.HttpOnly)
		assert.Equal(t, http.SameSiteStrictMode, cookie.SameSite)
		assert.Equal(t, "/v1/", cookie.Path)
		assert.Equal(t, 12*60*60, cookie.MaxAge)
		assert.NotContains(t, cookie.Value, rig.AdminKey)
		assert.False(t, cookie.Secure)
		assert.True(t, cookieFrom(t, r, signIn(rig.AdminKey).With("Origin", "https://onsale.example")).Secure)
	})

	t.Run("refusals", func(t *testing.T) {
		for name, request := range map[string]client.Request{
			"no key":                signIn(""),
			"the shop key":          signIn(rig.ShopKey),
			"an old link":           signIn(sign(rig.AdminKey, token.SubjectLink, -time.Minute)),
			"a session as a link":   signIn(cookie.Value),
			"the cookie alone":      pause(cookie.Value),
			"a link as a session":   pause(sign(rig.AdminKey, token.SubjectLink, time.Hour)).With("Onsale-Console", "1"),
			"an old session":        pause(sign(rig.AdminKey, token.SubjectSession, -time.Minute)).With("Onsale-Console", "1"),
			"another key's session": pause(sign(rig.ShopKey, token.SubjectSession, time.Hour)).With("Onsale-Console", "1"),
		} {
			_, err := r.Public.Do(t.Context(), request)
			assert.Equal(t, sale.Unauthorized, sale.CodeOf(err), name)
		}
		assert.Equal(t, sale.Open, rig.Must[sale.View](r, r.Admin, client.Get("/v1/sales/concert", nil)).State)
		assert.Equal(t, sale.Paused, rig.Must[sale.View](r, r.Public, pause(cookie.Value).With("Onsale-Console", "1")).State)
	})

	t.Run("not even the shop's origin may send the header", func(t *testing.T) {
		response, err := r.Public.Do(t.Context(), rig.Raw(http.MethodOptions, "/v1/sales/concert/pause", "").
			With("Origin", shopOrigin).With("Access-Control-Request-Method", "POST").With("Access-Control-Request-Headers", "onsale-console"))
		require.NoError(t, err)
		assert.Equal(t, shopOrigin, response.Header.Get("Access-Control-Allow-Origin"))
		assert.NotContains(t, strings.ToLower(response.Header.Get("Access-Control-Allow-Headers")), "onsale-console")
		assert.Empty(t, response.Header.Get("Access-Control-Allow-Credentials"))
	})

	t.Run("policy", func(t *testing.T) {
		for _, path := range []string{"/", "/console", "/console/main.js", "/console/console.css"} {
			response, err := r.Public.Do(t.Context(), client.Get(path, nil))
			require.NoError(t, err, path)
			policy := response.Header.Get("Content-Security-Policy")
			assert.Subset(t, strings.Split(policy, "; "),
				[]string{"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"})
			assert.NotContains(t, policy, "unsafe")
			assert.Equal(t, "nosniff", response.Header.Get("X-Content-Type-Options"))
		}
	})
}

func TestSignInAndOut(t *testing.T) {
	o := signedIn(t)
	assert.Equal(t, o.URL+"/console/#/sales", browser.Eval[string](o.Page, "location.href"))
	o.Click("Sign out")

	o.Fill("Admin key", "not the key"+kb.Enter)
	o.WaitText("is not the admin key")
	o.Screenshot("sign-in")
	o.Press(kb.Escape)
	o.Fill("Admin key", rig.AdminKey+kb.Enter)
	o.WaitText("No sales yet")

	// A session that ends in mid-edit loses nothing.
	o.Click("New sale")
	o.Fill("Sale id", "late")
	o.Fill("SKU of SKU 1", "ticket")
	o.Fill("Stock of SKU 1", "5")
	browser.Eval[int](o.Page, `fetch("/v1/session", {method: "DELETE", headers: {"Onsale-Console": "1"}}).then((r) => r.status)`)
	o.Click("Create sale")
	o.Fill("Admin key", rig.AdminKey+kb.Enter)
	o.waitRow("Available 5")

	o.Go(o.URL + "/console/#token=stale")
	o.WaitText("That sign-in link did not work")
	assert.NotContains(t, browser.Eval[string](o.Page, "location.href"), "stale")
}

func TestSignInFromAThrottledAddress(t *testing.T) {
	r := rig.New(t, "--address-rate", "0.01")
	r.Eventually(func(c *assert.CollectT) {
		_, err := r.Public.Do(t.Context(), signIn(rig.AdminKey))
		assert.Equal(c, sale.RateLimited, sale.CodeOf(err))
	})
	page := browser.Open(t)
	page.Go(r.URL)
	page.Fill("Admin key", rig.AdminKey+kb.Enter)
	page.WaitText("No sales yet")
}
