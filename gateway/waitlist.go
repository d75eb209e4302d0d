package gateway

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

func (g *gateway) joinWaitlist(r *request) error {
	at, buyerID, err := g.saleAndBuyer(r)
	if err != nil {
		return err
	}
	var wish sale.Wish
	if err := decode(r, smallBody, &wish); err != nil {
		return err
	}
	if err := cmp.Or(wish.Normalize(), g.limits.mayGuess(r, buyerID, wish.Code)); err != nil {
		return err
	}
	refusal, err := g.joiners.do(at, &postgres.Joiner{
		Waiter: sale.Waiter{BuyerID: buyerID, Item: wish.Item, Code: wish.Code}, Admitted: g.admitted(r, at.ID, buyerID),
	})
	if err != nil {
		return err
	}
	if sale.CodeOf(refusal) == sale.CodeInvalid {
		g.limits.guessed(r, buyerID, wish.Code)
	}
	// An open offer counts against the buyer's limit, which must not fail a repeat.
	waiter, err := g.waiter(at.Ref, buyerID)
	if err != nil || refusal != nil && waiter.State != sale.WaiterOffered {
		return cmp.Or(refusal, err)
	}
	return reply(r, http.StatusOK, waiter)
}

func (g *gateway) showWaiter(r *request) error {
	at, buyerID, err := g.saleAndBuyer(r)
	if err != nil {
		return err
	}
	waiter, err := g.waiter(at.Ref, buyerID)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, waiter)
}

func (g *gateway) waiter(ref sale.Ref, buyerID string) (*sale.Waiter, error) {
	waiter, err := g.waiters.do(ref, buyerID)
	if err == nil && waiter == nil {
		err = sale.Problemf(sale.NotFound, "the buyer is not on the wait-list")
	}
	return waiter, err
}

// findWaiters only reads, so it need not be as patient as other batches.
func (g *gateway) findWaiters(ctx context.Context, ref sale.Ref, buyerIDs []string) ([]*sale.Waiter, error) {
	ctx, cancel := context.WithTimeout(ctx, quick)
	defer cancel()
	return g.public.FindWaiters(ctx, ref, buyerIDs)
}

func (g *gateway) leaveWaitlist(r *request) error {
	at, buyerID, err := g.saleAndBuyer(r)
	if err != nil {
		return err
	}
	left, err := r.store.LeaveWaitlist(r.ctx, at, buyerID)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &api.Changed{Changed: left})
}

func (g *gateway) listWaiters(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	var after int64
	limit, err := r.page(func(b *echo.ValueBinder) { b.Int64("cursor", &after) })
	if err != nil {
		return err
	}
	waiters, err := r.store.Waiters(r.ctx, at.Ref, after, limit+1)
	if err != nil {
		return err
	}
	var page api.Waitlist
	page.Entries, page.Paged = cut(waiters, limit, func(w *sale.Waiter) string { return strconv.FormatInt(w.Seq, 10) })
	return reply(r, http.StatusOK, &page)
}
