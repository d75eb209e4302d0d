package gateway

import (
	"net/http"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

func (g *gateway) extendHolds(r *request) error {
	var body api.Extension
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	return g.commandHolds(r, sale.Command{Action: sale.Prolong, Until: body.Until, Reason: body.Reason})
}

func (g *gateway) cancelHolds(r *request) error {
	var body api.Cancellation
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	return g.commandHolds(r, sale.Command{Action: sale.Cancel, Reason: body.Reason})
}

// commandHolds applies a command to one page of the held orders that the query
// selects. Listing the same query with status=held is its dry run.
func (g *gateway) commandHolds(r *request, command sale.Command) error {
	command.Role, command.Only = sale.RoleAdmin, sale.Held
	if err := command.Normalize(); err != nil {
		return err
	}
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	page, err := r.orders(at, sale.Held)
	if err != nil {
		return err
	}
	commands := make([]*sale.Command, len(page.Orders))
	for i, order := range page.Orders {
		command.Order = order.ID
		commands[i] = new(command)
	}
	results, err := r.store.Apply(r.ctx, at.Partition, commands)
	if err != nil {
		return err
	}
	done := api.Changed{Paged: page.Paged}
	for i, result := range results {
		// An order that was paid meanwhile is rightly left alone.
		if sale.CodeOf(result.Err) == sale.InvalidRequest {
			return result.Err
		}
		if result.Err == nil && result.Order.Version > page.Orders[i].Version {
			done.Changed++
		}
	}
	return reply(r, http.StatusOK, &done)
}
