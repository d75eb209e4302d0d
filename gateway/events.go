package gateway

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
)

func (g *gateway) listEvents(r *request) error {
	var text string
	limit, err := r.page(func(b *echo.ValueBinder) { b.String("cursor", &text) })
	if err != nil {
		return err
	}
	var cursor event.Cursor
	if text == "now" {
		cursor, err = r.store.LatestCursor(r.ctx)
	} else {
		cursor, err = event.ParseCursor(text)
	}
	if err != nil {
		return err
	}
	events, next, err := r.store.Events(r.ctx, cursor, limit)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &api.Events{Events: events, Paged: api.Paged{NextCursor: next.String()}})
}
