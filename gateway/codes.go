package gateway

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

func (g *gateway) addCodes(r *request) error {
	return g.changeCodes(r, http.StatusCreated, r.store.AddCodes)
}

func (g *gateway) revokeCodes(r *request) error {
	return g.changeCodes(r, http.StatusOK, r.store.RevokeCodes)
}

func (g *gateway) changeCodes(r *request, status int, change func(context.Context, sale.Ref, sale.CodeBatch) (int64, error)) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	var batch sale.CodeBatch
	if err := decode(r, largeBody, &batch); err != nil {
		return err
	}
	changed, err := change(r.ctx, at.Ref, batch)
	if err != nil {
		return err
	}
	return reply(r, status, &api.Changed{Changed: changed})
}

func (g *gateway) listCodes(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	var after string
	limit, err := r.page(func(b *echo.ValueBinder) { b.String("cursor", &after) })
	if err != nil {
		return err
	}
	codes, err := r.store.Codes(r.ctx, at.Ref, after, limit+1)
	if err != nil {
		return err
	}
	var page api.Codes
	page.Codes, page.Paged = cut(codes, limit, func(c sale.Code) string { return c.Code })
	return reply(r, http.StatusOK, &page)
}
