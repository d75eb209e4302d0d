package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

// These calls go straight to PostgreSQL, so payments land while Redis and NATS
// are down.

func (g *gateway) confirm(r *request) error {
	var body api.Payment
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	return g.command(r, &sale.Command{Action: sale.Confirm, PaymentReference: body.PaymentReference, Reason: body.Reason})
}

func (g *gateway) cancel(r *request) error {
	var body api.Cancellation
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	return g.command(r, &sale.Command{Action: sale.Cancel, Reason: body.Reason})
}

func (g *gateway) extend(r *request) error {
	var body api.Extension
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	return g.command(r, &sale.Command{Action: sale.Extend, Until: body.Until, Reason: body.Reason})
}

func (g *gateway) refund(r *request) error {
	var body api.Refund
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	key, err := r.idempotencyKey()
	if err != nil {
		return err
	}
	return g.command(r, &sale.Command{
		Action: sale.Refund, Items: body.Items, Key: key, NoRestock: body.Restock != nil && !*body.Restock, Reason: body.Reason,
	})
}

// commandLane keeps the shop's calls from queueing behind buyers' cancels.
type commandLane struct {
	partition int
	store     *postgres.Store
}

func applyCommands(ctx context.Context, lane commandLane, commands []*sale.Command) ([]postgres.Result, error) {
	return lane.store.Apply(ctx, lane.partition, commands)
}

func (g *gateway) command(r *request, command *sale.Command) (err error) {
	if command.Order, err = r.orderID(); err != nil {
		return err
	}
	command.Role, command.BuyerID = roles[r.access], r.buyerID
	if err := command.Normalize(); err != nil {
		return err
	}
	if r.hasKey() {
		r.store = g.payments
	}
	at, err := g.directory.findByRef(r.store, command.Order.Sale())
	if errors.Is(err, postgres.ErrNoSale) || err == nil && !r.mayEnter(at.ID) {
		return sale.ErrNoOrder
	} else if err != nil {
		return err
	}
	result, err := g.commands.do(commandLane{at.Partition, r.store}, command)
	if err = cmp.Or(err, result.Err); err != nil {
		return err
	}
	return replyOrder(r, http.StatusOK, result.Order)
}
