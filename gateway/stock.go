package gateway

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

func (g *gateway) adjustStock(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	var adjustment sale.Adjustment
	if err := decode(r, smallBody, &adjustment); err != nil {
		return err
	}
	if adjustment.Key, err = r.idempotencyKey(); err != nil {
		return err
	}
	pool, err := r.store.AdjustStock(r.ctx, at, adjustment)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, &pool)
}

const ledgerCursor = "%d.%d"

func (g *gateway) showLedger(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	var q postgres.LedgerQuery
	var cursor string
	limit, err := r.page(func(b *echo.ValueBinder) {
		b.String("cursor", &cursor).String("sku", &q.SKU).String("kind", (*string)(&q.Kind))
	}, "sku", "kind")
	if err != nil {
		return err
	}
	if _, err := fmt.Sscanf(cursor, ledgerCursor, &q.Seq, &q.Pool); err != nil && cursor != "" {
		return sale.Invalidf("cursor", "%q cannot be read", cursor)
	}
	q.Limit = limit + 1
	lines, err := r.store.Ledger(r.ctx, at.Ref, q)
	if err != nil {
		return err
	}
	var page api.Ledger
	page.Lines, page.Paged = cut(lines, limit, func(l sale.LedgerLine) string { return fmt.Sprintf(ledgerCursor, l.Seq, l.PoolRef) })
	return reply(r, http.StatusOK, &page)
}
