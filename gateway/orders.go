package gateway

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

func (r *request) orderID() (sale.OrderID, error) {
	id, err := sale.ParseOrderID(r.Param("id"))
	if err != nil {
		return id, sale.ErrNoOrder
	}
	return id, nil
}

func (r *request) order() (*sale.Order, error) {
	id, err := r.orderID()
	if err != nil {
		return nil, err
	}
	order, err := r.store.Order(r.ctx, id)
	if err == nil && !r.mayRead(order.BuyerID, order.Sale) {
		return nil, sale.ErrNoOrder
	}
	return order, err
}

func (g *gateway) showOrder(r *request) error {
	order, err := r.order()
	if err != nil {
		return err
	}
	return replyOrder(r, http.StatusOK, order)
}

func (g *gateway) showHistory(r *request) error {
	order, err := r.order()
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &api.History{Changes: order.History()})
}

func (g *gateway) listOrders(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	page, err := r.orders(at, "")
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &page)
}

// orders reads the page that the query asks for, in one status if only is set.
func (r *request) orders(at postgres.Address, only sale.Status) (page api.Orders, err error) {
	q := sale.Query{Status: only}
	filters := []string{"buyer_id", "payment_reference", "sku", "created_after", "created_before"}
	if only == "" {
		filters = append(filters, "status")
	}
	limit, err := r.page(func(b *echo.ValueBinder) {
		b.TextUnmarshaler("cursor", &q.After).String("status", (*string)(&q.Status)).
			String("buyer_id", &q.BuyerID).String("payment_reference", &q.PaymentReference).String("sku", &q.SKU).
			Time("created_after", &q.CreatedAfter, time.RFC3339).Time("created_before", &q.CreatedBefore, time.RFC3339)
	}, filters...)
	if err = cmp.Or(err, q.Check()); err != nil {
		return page, err
	}
	if !r.hasKey() {
		if q.BuyerID = cmp.Or(q.BuyerID, r.buyerID); q.BuyerID != r.buyerID {
			return page, errOtherBuyer
		}
	}
	q.Limit = limit + 1
	orders, err := r.store.Orders(r.ctx, at.Ref, q)
	page.Orders, page.Paged = cut(orders, limit, func(o *sale.Order) string { return o.ID.String() })
	return page, err
}
