package gateway

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

func (g *gateway) listSales(r *request) error {
	var id, after string
	limit, err := r.page(func(b *echo.ValueBinder) { b.String("cursor", &after).String("id", &id) }, "id")
	if err != nil {
		return err
	}
	sales, err := r.store.Sales(r.ctx, id, after, limit+1)
	if err != nil {
		return err
	}
	var page api.Sales
	page.Sales, page.Paged = cut(sales, limit, func(s sale.Summary) string { return s.ID })
	return reply(r, http.StatusOK, &page)
}

func (g *gateway) showSale(r *request) error {
	at, err := g.directory.find(r.store, r.Param("sale"))
	if err != nil {
		return err
	}
	if !r.hasKey() {
		return g.views.serve(r, at.Ref)
	}
	var s sale.Selection
	err = r.query(func(b *echo.ValueBinder) {
		b.Strings("sku", &s.SKUs).String("search", &s.Search).Uint("offset", &s.Offset).Uint("limit", &s.Limit)
	}, "sku", "search", "offset", "limit")
	if err != nil {
		return err
	}
	return r.replySale(http.StatusOK, at, s)
}

func (r *request) replySale(status int, at postgres.Address, selection sale.Selection) error {
	view, err := r.store.View(r.ctx, at.Ref, selection)
	if err != nil {
		return err
	}
	r.Response().Header().Set("ETag", strconv.Quote(strconv.FormatInt(view.Version, 10)))
	return reply(r, status, &view)
}

// firstSKUs keeps the reply to a change quick, however large the sale.
var firstSKUs = sale.Selection{Limit: sale.MaxPageSize}

func (g *gateway) putSale(r *request) error {
	id := r.Param("sale")
	if err := sale.CheckID("sale", id); err != nil {
		return err
	}
	var def sale.Definition
	err := r.readBody(largeBody, func(body []byte) (err error) {
		def, err = sale.ParseDefinition(body)
		return err
	})
	if err != nil {
		return err
	}
	if def.ID != "" && def.ID != id {
		return sale.Invalidf("id", "differs from the sale in the path")
	}
	def.ID = id
	expect := parseIfMatch(r.Request().Header.Get("If-Match"))
	at, err := r.store.PutSale(r.ctx, def, expect)
	switch {
	case err != nil:
		return err
	case expect.Present:
		return r.replySale(http.StatusOK, at, firstSKUs)
	default:
		r.Response().Header().Set(echo.HeaderLocation, "/v1/sales/"+id)
		return r.replySale(http.StatusCreated, at, firstSKUs)
	}
}

// parseIfMatch takes the weak form too, which compressing proxies make of any
// ETag. What it cannot read becomes version 0, which no sale has.
func parseIfMatch(header string) postgres.Precondition {
	version, _ := strconv.ParseInt(strings.Trim(strings.TrimPrefix(header, "W/"), `"`), 10, 64)
	return postgres.Precondition{Present: header != "", Any: header == "*", Version: version}
}

func (g *gateway) setMode(mode sale.Mode) func(*request) error {
	return func(r *request) error {
		at, err := g.sale(r)
		if err != nil {
			return err
		}
		if err := r.store.SetMode(r.ctx, at, mode); err != nil {
			return err
		}
		return r.replySale(http.StatusOK, at, firstSKUs)
	}
}
