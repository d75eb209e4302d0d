package gateway

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

func (g *gateway) joinQueue(r *request) error { return g.stand(r, true) }

func (g *gateway) pollQueue(r *request) error { return g.stand(r, false) }

func (g *gateway) stand(r *request, join bool) error {
	at, buyerID, err := g.saleAndBuyer(r)
	if err != nil {
		return err
	}
	room := g.rooms.get(at.Ref)
	state, place, err := g.rooms.place(room, buyerID, join)
	switch {
	case err != nil:
		return err
	case place.Arrival > 0:
	case !join:
		return sale.Problemf(sale.NotFound, "the buyer has not joined the waiting room")
	case state.Joined >= sale.MaxPlaces:
		return sale.Problemf(sale.Unavailable, "the waiting room is full")
	default:
		return &sale.Problem{Code: sale.NotOpen}
	}

	standing := state.Standing(place.Position)
	if standing.State == sale.PlaceAdmitted {
		if standing.PassExpiresAt, err = g.rooms.passEnd(room, place); err != nil {
			return err
		}
		if !g.clock.now().Before(standing.PassExpiresAt) {
			standing.State = sale.PlaceExpired
		} else if standing.Pass, err = g.passes.Sign(buyerID, at.ID, standing.PassExpiresAt); err != nil {
			return err
		}
	}
	return reply(r, http.StatusOK, &standing)
}

// listPlaces gives the positions that this gateway tells buyers, so that
// verifying an export verifies what they were told.
func (g *gateway) listPlaces(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	var after uint32
	limit, err := r.page(func(b *echo.ValueBinder) { b.Uint32("cursor", &after) })
	if err != nil {
		return err
	}
	buyers, err := r.store.Arrivals(r.ctx, at.Ref, int64(after), limit+1)
	if err != nil {
		return err
	}
	room := g.rooms.get(at.Ref)
	if _, err := g.rooms.updates.do(room, ""); err != nil {
		return err
	}
	places := make([]sale.Place, len(buyers))
	for i, buyerID := range buyers {
		_, _, places[i] = room.find(buyerID)
	}
	var page api.Places
	page.Places, page.Paged = cut(places, limit, func(p sale.Place) string { return strconv.FormatInt(p.Arrival, 10) })
	return reply(r, http.StatusOK, &page)
}
