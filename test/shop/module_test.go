package shop

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/browser"
	"github.com/onsale/onsale/shared/sale"
)

type post struct {
	key string
	at  time.Time
}

// onPosts has handle serve the page's nth POST of an order, counting from 0,
// and returns a way to list them.
func (s *store) onPosts(handle func(n int, w http.ResponseWriter, r *http.Request, gateway http.Handler)) func() []post {
	var mu sync.Mutex
	var posts []post
	s.meddle(func(w http.ResponseWriter, r *http.Request, gateway http.Handler) {
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/orders") {
			gateway.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		n := len(posts)
		posts = append(posts, post{r.Header.Get("Idempotency-Key"), time.Now()})
		mu.Unlock()
		handle(n, w, r, gateway)
	})
	return func() []post {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(posts)
	}
}

func TestModuleKeepsItsKeyAcrossAReloadAndFollowsA202(t *testing.T) {
	// Attempts stay queued until a reserver starts.
	s := openStore(t, plenty, "gateway", "writer")
	posts := s.onPosts(func(_ int, w http.ResponseWriter, r *http.Request, gateway http.Handler) {
		r.Header.Set("Prefer", "respond-async")
		gateway.ServeHTTP(w, r)
	})
	const lookedUp = `performance.getEntriesByType("resource").some(r => r.name.includes("/v1/attempts/"))`
	page := s.visit(t)
	page.Click("Buy now")
	page.Wait(lookedUp)
	page.Reload()
	page.Wait(lookedUp)
	s.Start("reserver")
	page.WaitText("left to pay")

	require.Len(t, posts(), 2)
	assert.Equal(t, posts()[0].key, posts()[1].key)
	assert.EqualValues(t, 1, s.Counts("drop", "a").Held)

	page.Click("Release it")
	page.Click("Buy now")
	page.WaitText("left to pay")
	assert.NotEqual(t, posts()[0].key, posts()[2].key, "a new order needs a new key")
}

func TestModuleRetriesUntilItKnows(t *testing.T) {
	s := openStore(t, plenty)
	posts := s.onPosts(func(n int, w http.ResponseWriter, r *http.Request, gateway http.Handler) {
		fail := func(status int, retryAfter string) {
			w.Header().Set("Access-Control-Allow-Origin", s.address)
			w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(status)
		}
		switch n {
		case 0:
			fail(http.StatusTooManyRequests, "2")
		case 1:
			fail(http.StatusGone, "")
		case 2:
			r.Header.Set("Authorization", "Bearer expired")
			gateway.ServeHTTP(w, r)
		case 3:
			// The order is made, and its answer is lost.
			gateway.ServeHTTP(httptest.NewRecorder(), r)
			fail(http.StatusBadGateway, "")
		default:
			gateway.ServeHTTP(w, r)
		}
	})
	page := s.visit(t)
	page.Click("Buy now")
	page.WaitText("left to pay")

	sent := posts()
	require.Len(t, sent, 5)
	assert.GreaterOrEqual(t, sent[1].at.Sub(sent[0].at), 2*time.Second)
	for _, p := range sent {
		assert.Equal(t, sent[0].key, p.key)
	}
	assert.EqualValues(t, 1, s.Counts("drop", "a").Held)
}

func TestModuleOnItsOwn(t *testing.T) {
	s := openStore(t, `{"skus": [{"sku": "a", "stock": 3}]}`)
	outcomes := browser.Eval[[]string](s.visit(t), `(async () => {
		const { Onsale } = await import("/onsale.js");
		const session = await (await fetch("/api/session")).json();
		const stop = new AbortController();
		const onsale = new Onsale({ ...session, buyer: "test", token: async () => session.token, signal: stop.signal });
		const buy = (quantity) => onsale.buy({ items: [{ sku: "a", quantity }] }).then((o) => o.status, (e) => e.problem?.code ?? e.name);
		const outcomes = [...await Promise.all([buy(2), buy(2), buy(1)]), await buy(2), String(onsale.resume())];
		stop.abort();
		return [...outcomes, await buy(1)];
	})()`)
	assert.Equal(t, []string{"held", "held", "Error", "sold_out", "null", "AbortError"}, outcomes)
	assert.Equal(t, sale.Whereabouts{Available: 1, Held: 2}, s.Counts("drop", "a"))
}
