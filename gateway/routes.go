package gateway

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/onsale/onsale/shared/sale"
)

// Time limits for a request's work in the stores.
const (
	// batched requests wait for a batch, which has a limit of its own.
	batched = 0
	quick   = 5 * time.Second
	slow    = 2 * time.Minute
)

type route struct {
	method, path string
	access       access
	limit        time.Duration
	handle       func(*request) error
}

func (g *gateway) routes() []route {
	const get, put, post, del = http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete
	return []route{
		{post, "/v1/sales/:sale/orders", buyers, batched, g.placeOrder},
		{get, "/v1/attempts/:attempt", buyers, quick, g.lookUpAttempt},
		{get, "/v1/sales/:sale/orders", buyers, slow, g.listOrders},
		{get, "/v1/orders/:id", buyers, quick, g.showOrder},
		{get, "/v1/orders/:id/history", buyers, quick, g.showHistory},
		{post, "/v1/orders/:id/cancel", buyers, batched, g.cancel},
		{post, "/v1/orders/:id/confirm", shop, batched, g.confirm},
		{post, "/v1/orders/:id/extend", shop, batched, g.extend},
		{post, "/v1/orders/:id/refund", shop, batched, g.refund},
		{post, "/v1/sales/:sale/holds/extend", admin, slow, g.extendHolds},
		{post, "/v1/sales/:sale/holds/cancel", admin, slow, g.cancelHolds},

		{get, "/v1/sales", shop, slow, g.listSales},
		{get, "/v1/sales/:sale", anyone, slow, g.showSale},
		{put, "/v1/sales/:sale", admin, slow, g.putSale},
		{post, "/v1/sales/:sale/pause", admin, slow, g.setMode(sale.ModePaused)},
		{post, "/v1/sales/:sale/resume", admin, slow, g.setMode(sale.ModeLive)},
		{post, "/v1/sales/:sale/close", admin, slow, g.setMode(sale.ModeClosed)},
		{post, "/v1/sales/:sale/stock", admin, slow, g.adjustStock},
		{get, "/v1/sales/:sale/ledger", shop, slow, g.showLedger},
		{get, "/v1/sales/:sale/activity", shop, quick, g.showActivity},

		{post, "/v1/sales/:sale/queue", buyers, batched, g.joinQueue},
		{get, "/v1/sales/:sale/queue/me", buyers, batched, g.pollQueue},
		{get, "/v1/sales/:sale/queue", admin, slow, g.listPlaces},
		{post, "/v1/sales/:sale/codes", admin, slow, g.addCodes},
		{post, "/v1/sales/:sale/codes/revoke", admin, slow, g.revokeCodes},
		{get, "/v1/sales/:sale/codes", admin, quick, g.listCodes},
		{put, "/v1/sales/:sale/waitlist/me", buyers, batched, g.joinWaitlist},
		{get, "/v1/sales/:sale/waitlist/me", buyers, batched, g.showWaiter},
		{del, "/v1/sales/:sale/waitlist/me", buyers, quick, g.leaveWaitlist},
		{get, "/v1/sales/:sale/waitlist", shop, quick, g.listWaiters},

		{get, "/v1/events", shop, slow, g.listEvents},
		{get, "/v1/webhooks", admin, quick, g.listWebhooks},
		{put, "/v1/webhooks/:id", admin, quick, g.putWebhook},
		{del, "/v1/webhooks/:id", admin, slow, g.deleteWebhook},
		{get, "/v1/webhooks/:id/deliveries", admin, quick, g.listDeliveries},
		{post, "/v1/webhooks/:id/replay", admin, slow, g.replay},

		{get, "/v1/status", admin, quick, g.showStatus},
		{get, "/v1/reconcile", admin, slow, g.reconcile},
		{post, "/v1/session", anyone, quick, g.signIn},
		{del, "/v1/session", admin, quick, g.signOut},
		{get, "/openapi.yaml", anyone, quick, serveOpenAPI},
	}
}

func (g *gateway) handler() (http.Handler, error) {
	e := echo.New()
	e.HTTPErrorHandler = g.writeError
	var err error
	if e.IPExtractor, err = addressExtractor(g.TrustedProxies); err != nil {
		return nil, err
	}
	if len(g.CORSOrigins) > 0 {
		e.Use(middleware.CORSWithConfig(middleware.CORSConfig{
			AllowOrigins:  g.CORSOrigins,
			AllowMethods:  []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
			AllowHeaders:  []string{echo.HeaderAuthorization, echo.HeaderContentType, headerKey, headerPass, headerPrefer},
			ExposeHeaders: []string{echo.HeaderLocation, echo.HeaderRetryAfter, headerReplayed, "Date"},
			MaxAge:        7200,
		}))
	}
	for _, r := range g.routes() {
		e.Add(r.method, r.path, g.serveRoute(r))
	}
	e.GET("/healthz", echo.WrapHandler(g.Health))
	e.GET("/readyz", echo.WrapHandler(g.Health))
	mountConsole(e)
	return e, nil
}

// addressExtractor believes X-Forwarded-For from the named proxies and no one
// else; left to itself, Echo would trust every private address.
func addressExtractor(proxies []string) (echo.IPExtractor, error) {
	if len(proxies) == 0 {
		return echo.ExtractIPDirect(), nil
	}
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		if addr, err := netip.ParseAddr(proxy); err == nil {
			proxy = netip.PrefixFrom(addr, addr.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(proxy)
		if err != nil {
			return nil, fmt.Errorf("trusted proxy %q is neither an address nor a CIDR range", proxy)
		}
		trust = append(trust, echo.TrustIPRange(network))
	}
	return echo.ExtractIPFromXFFHeader(trust...), nil
}
