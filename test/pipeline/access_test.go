package pipeline

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

func TestWhoMayCall(t *testing.T) {
	const retiring = "the-buyer-secret-from-before-a-rotation"
	r := rig.New(t, "--buyer-secret", retiring)
	r.PutSale("s", tickets(50, ""))
	mine := "/v1/orders/" + r.MustBuy("s", "me", "t", 1).ID.String()
	signed := func(method jwt.SigningMethod, secret string, claims jwt.MapClaims) *client.Client {
		return r.Public.As(must[string](t)(jwt.NewWithClaims(method, claims).SignedString([]byte(secret))))
	}
	hs256, later := jwt.SigningMethodHS256, time.Now().Add(time.Hour).Unix()
	unsigned := must[string](t)(jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"sub": "me", "exp": later}).SignedString(jwt.UnsafeAllowNoneSignatureType))
	elsewhere := signed(hs256, rig.BuyerSecret, jwt.MapClaims{"sub": "me", "exp": later, "sale": "other"})
	buy := rig.Attempt("s", "k", rig.Cart("me", "t", 1))

	for name, c := range map[string]struct {
		caller  *client.Client
		request client.Request
		want    sale.Reason
	}{
		"public view":         {r.Public, client.Get("/v1/sales/s", nil), ok},
		"no credential":       {r.Public, buy, sale.Unauthorized},
		"wrong key":           {r.Public.As(rig.ShopKey + "x"), buy, sale.Unauthorized},
		"secret as key":       {r.Public.As(rig.BuyerSecret), buy, sale.Unauthorized},
		"wrong secret":        {signed(hs256, rig.ShopKey, jwt.MapClaims{"sub": "me", "exp": later}), buy, sale.Unauthorized},
		"wrong algorithm":     {signed(jwt.SigningMethodHS512, rig.BuyerSecret, jwt.MapClaims{"sub": "me", "exp": later}), buy, sale.Unauthorized},
		"unsigned":            {r.Public.As(unsigned), buy, sale.Unauthorized},
		"no expiry":           {signed(hs256, rig.BuyerSecret, jwt.MapClaims{"sub": "me"}), buy, sale.Unauthorized},
		"expired":             {signed(hs256, rig.BuyerSecret, jwt.MapClaims{"sub": "me", "exp": 1}), buy, sale.Unauthorized},
		"no subject":          {signed(hs256, rig.BuyerSecret, jwt.MapClaims{"exp": later}), buy, sale.Unauthorized},
		"second secret":       {signed(hs256, retiring, jwt.MapClaims{"sub": "me", "exp": later, "sale": "s"}), buy, ok},
		"other sale: buy":     {elsewhere, buy, sale.Forbidden},
		"other sale: read":    {elsewhere, client.Get(mine, nil), sale.NotFound},
		"other sale: cancel":  {elsewhere, rig.Raw("POST", mine+"/cancel", ""), sale.NotFound},
		"other buyer: buy":    {r.Buyer("you"), buy, sale.Forbidden},
		"other buyer: read":   {r.Buyer("you"), client.Get(mine+"/history", nil), sale.NotFound},
		"other buyer: list":   {r.Buyer("you"), client.Get("/v1/sales/s/orders?buyer_id=me", nil), sale.Forbidden},
		"other buyer: cancel": {r.Buyer("you"), rig.Raw("POST", mine+"/cancel", ""), sale.NotFound},
		"buyer confirms":      {r.Buyer("me"), rig.Raw("POST", mine+"/confirm", ""), sale.Forbidden},
		"buyer refunds":       {r.Buyer("me"), rig.Raw("POST", mine+"/refund", ""), sale.Forbidden},
		"buyer reads events":  {r.Buyer("me"), client.Get("/v1/events", nil), sale.Forbidden},
		"shop edits":          {r.Shop, rig.Raw("PUT", "/v1/sales/new", tickets(1, "")), sale.Forbidden},
		"shop pauses":         {r.Shop, rig.Raw("POST", "/v1/sales/s/pause", ""), sale.Forbidden},
		"admin buys":          {r.Admin, buy, ok},
		"public metrics":      {r.Admin, client.Get("/metrics", nil), sale.NotFound},
	} {
		assert.Equal(t, c.want, resultOf(errOf(c.caller.Do(t.Context(), c.request))), name)
	}
	assertCounts(t, r, "s", "t", 48, 2, 0)
}

func TestOnlyNamedOriginsGetCORS(t *testing.T) {
	r := rig.New(t, "--cors-origins", "https://shop.example")
	preflight := func(origin string) http.Header {
		request := rig.Raw("OPTIONS", "/v1/sales/s/orders", "").With("Origin", origin).With("Access-Control-Request-Method", "POST")
		return must[*client.Response](t)(r.Public.Do(t.Context(), request)).Header
	}
	allowed := preflight("https://shop.example")
	assert.Equal(t, "https://shop.example", allowed.Get("Access-Control-Allow-Origin"))
	assert.Contains(t, allowed.Get("Access-Control-Allow-Headers"), "Idempotency-Key")
	assert.Empty(t, allowed.Get("Access-Control-Allow-Credentials"))
	assert.Empty(t, preflight("https://other.example").Get("Access-Control-Allow-Origin"))
}

func TestBuyersAreLimitedByDefault(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", tickets(1000, ""))
	started := time.Now()
	results := crowd(400, 20, func(i int) error {
		response, err := r.Shop.Do(t.Context(), rig.Attempt("s", buyer(i), rig.Cart("greedy", "t", 1)).With("Prefer", "wait=30"))
		if sale.CodeOf(err) == sale.RateLimited {
			assert.Equal(t, "1", response.Header.Get("Retry-After"))
		}
		return err
	})
	assert.GreaterOrEqual(t, results[ok], 50)
	assert.LessOrEqual(t, float64(results[ok]), 50+10*time.Since(started).Seconds())
	assert.Equal(t, 400, results[ok]+results[sale.RateLimited])
	assert.EqualValues(t, results[ok], r.Counts("s", "t").Held)
	r.MustBuy("s", "modest", "t", 1)
}

func TestAddressesAndSalesAreLimited(t *testing.T) {
	r := rig.New(t, "--address-rate=0.4", "--sale-rate=0.01")
	proxied := r.Start("gateway", "--address-rate=0.4", "--trusted-proxies=127.0.0.1")
	r.PutSale("s", tickets(10, ""))
	from := func(c *client.Client, address func(i int) string) int {
		return crowd(20, 20, func(i int) error {
			return errOf(c.Do(t.Context(), client.Get("/v1/sales/s", nil).With("X-Forwarded-For", address(i))))
		})[ok]
	}
	many := func(i int) string { return fmt.Sprint("203.0.113.", i) }
	assert.Equal(t, 20, from(proxied.Public, many), "a named proxy is believed")
	assert.Less(t, from(proxied.Public, func(i int) string { return many(i) + ", 198.51.100.1" }), 5, "but not what its caller says")
	assert.Less(t, from(proxied.Public, func(i int) string { return fmt.Sprint("2001:db8::", i+1) }), 5, "one IPv6 network is one address")
	assert.Less(t, from(r.Public, func(i int) string { return many(i + 100) }), 5, "nobody else is believed")
	assert.Equal(t, 20, from(r.Shop, many), "a key has no address limit")

	require.Equal(t, map[sale.Reason]int{ok: 1, sale.RateLimited: 4}, crowd(5, 5, func(i int) error { return errOf(r.Buy("s", buyer(i), "t", 1)) }))
}
