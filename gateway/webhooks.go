package gateway

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

func (r *request) webhookID() (string, error) {
	return r.Param("id"), sale.CheckID("id", r.Param("id"))
}

func (g *gateway) putWebhook(r *request) error {
	id, err := r.webhookID()
	var subscription event.Subscription
	if err := cmp.Or(err, decode(r, smallBody, &subscription), subscription.Check()); err != nil {
		return err
	}
	webhook, created, err := r.store.PutWebhook(r.ctx, id, subscription)
	switch {
	case err != nil:
		return err
	case created:
		return reply(r, http.StatusCreated, &webhook)
	default:
		return reply(r, http.StatusOK, &webhook)
	}
}

func (g *gateway) deleteWebhook(r *request) error {
	id, err := r.webhookID()
	if err != nil {
		return err
	}
	if err := r.store.DeleteWebhook(r.ctx, id); err != nil {
		return err
	}
	return r.NoContent(http.StatusNoContent)
}

func (g *gateway) listWebhooks(r *request) error {
	webhooks, err := r.store.Webhooks(r.ctx)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &api.Webhooks{Webhooks: webhooks})
}

func (g *gateway) listDeliveries(r *request) error {
	id, err := r.webhookID()
	if err != nil {
		return err
	}
	var after string
	limit, err := r.page(func(b *echo.ValueBinder) { b.String("cursor", &after) })
	if err != nil {
		return err
	}
	deliveries, err := r.store.Deliveries(r.ctx, id, after, limit+1)
	if err != nil {
		return err
	}
	var page api.Deliveries
	page.Deliveries, page.Paged = cut(deliveries, limit, func(d *event.Delivery) string { return d.EventID })
	return reply(r, http.StatusOK, &page)
}

func (g *gateway) replay(r *request) error {
	id, err := r.webhookID()
	var body api.Replay
	if err := cmp.Or(err, decode(r, smallBody, &body)); err != nil {
		return err
	}
	if err := sale.CheckText("event_id", body.EventID, sale.MaxTextBytes); err != nil {
		return err
	}
	replayed, err := r.store.Replay(r.ctx, id, body.EventID)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &api.Changed{Changed: replayed})
}
