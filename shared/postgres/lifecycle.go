package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

// Result is the answer to one command.
type Result struct {
	Order *sale.Order
	Err   error
}

// Apply carries out commands on orders of one partition in one transaction.
func (s *Store) Apply(ctx context.Context, partition int, commands []*sale.Command) (results []Result, err error) {
	err = s.write(ctx, func(tx pgx.Tx) error {
		l, err := s.lock(ctx, tx, partition)
		if err != nil {
			return err
		}
		orders, err := ordersByID(ctx, l, column(commands, func(c *sale.Command) sale.OrderID { return c.Order }))
		if err != nil {
			return err
		}
		results, err = l.apply(ctx, commands, orders)
		return err
	})
	return results, err
}

// apply runs in three steps, so that returned units go to the wait-list before
// a late payment can have them: everything but revivals, offers, revivals.
func (l *locked) apply(ctx context.Context, commands []*sale.Command, orders map[sale.OrderID]*sale.Order) ([]Result, error) {
	results := make([]Result, len(commands))
	run := func(i int, facts *sale.Facts) {
		id := commands[i].Order
		order, err := l.journal.Apply(l.catalogs[id.Sale()], orders[id], commands[i], facts)
		if order != nil {
			orders[id] = order
		}
		results[i] = Result{order, err}
	}

	var revivals []int
	var question sale.Question
	for i, command := range commands {
		order := orders[command.Order]
		if order == nil {
			results[i].Err = sale.ErrNoOrder
			continue
		}
		catalog, err := l.catalog(ctx, order.ID.Sale())
		if err != nil {
			return nil, err
		}
		if command.Revives(order) {
			revivals = append(revivals, i)
			question.AskRevival(catalog, order)
		} else {
			run(i, nil)
		}
	}
	changes, err := l.flush(ctx)
	if err != nil {
		return nil, err
	}
	for ref, catalog := range l.catalogs {
		// A pause holds offers back, but not so that a late payment overtakes them.
		overtaken := catalog.Mode == sale.ModePaused && slices.Contains(question.Sales, ref)
		if overtaken {
			catalog = catalog.InMode(sale.ModeLive)
		}
		if overtaken || changes.Frees(ref) {
			if err := l.offer(ctx, catalog); err != nil {
				return nil, err
			}
		}
	}
	if len(revivals) == 0 {
		return results, nil
	}
	facts, err := l.facts(ctx, &question)
	if err != nil {
		return nil, err
	}
	for _, i := range revivals {
		run(i, facts)
	}
	_, err = l.flush(ctx)
	return results, err
}
