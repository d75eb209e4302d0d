package postgres

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

// queueChanges adds the statements that write changes. batch is nil unless a
// reserver decided them.
func queueChanges(pipeline *pgx.Batch, partition int, batch *sale.Batch, changes *sale.Changes) {
	var id pgtype.UUID
	var seen pgtype.Int8
	if batch != nil {
		id, seen = toUUID(batch.ID), pgtype.Int8{Int64: batch.Seen, Valid: true}
	}
	for i := range changes.Entries {
		pipeline.Queue(`SELECT post_entry`+entryParameters, entryArguments(partition, id, &changes.Entries[i])...)
	}

	bySale := map[sale.Ref][]*sale.Order{}
	for _, order := range changes.Placed {
		bySale[order.ID.Sale()] = append(bySale[order.ID.Sale()], order)
	}
	for _, orders := range bySale {
		queuePlaced(pipeline, seen, orders)
	}
	if len(changes.Updated) > 0 {
		queueUpdated(pipeline, slices.Collect(maps.Values(changes.Updated)))
	}
	if codes := changes.Codes; len(codes) > 0 {
		pipeline.Queue(`SELECT use_codes($1, $2, $3)`,
			column(codes, func(u sale.CodeUse) int32 { return int32(u.Sale) }),
			column(codes, func(u sale.CodeUse) string { return u.Code }),
			column(codes, func(u sale.CodeUse) int64 { return u.Uses }))
	}
}

const entryParameters = `($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`

func entryArguments(partition int, batch pgtype.UUID, e *sale.Entry) []any {
	return []any{
		partition, batch, e.Sale, e.Kind, e.Role, e.Reason, e.Key,
		column(e.Moves, func(m sale.Move) int64 { return int64(m.Pool) }),
		column(e.Moves, func(m sale.Move) int64 { return m.Stock }),
		column(e.Moves, func(m sale.Move) int64 { return m.Held }),
		column(e.Moves, func(m sale.Move) int64 { return m.Sold }),
		column(e.Orders, toUUID), column(e.Versions, toInt),
	}
}

// queuePlaced inserts orders of one sale that were decided together, and so
// differ only in buyer and cart.
func queuePlaced(pipeline *pgx.Batch, seen pgtype.Int8, orders []*sale.Order) {
	first := orders[0]
	pipeline.Queue(`SELECT place_orders($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		first.ID.Sale(), seen, first.Status, first.Currency, first.CreatedAt, orNull(first.ExpiresAt),
		column(orders, orderID),
		column(orders, func(o *sale.Order) string { return o.BuyerID }),
		column(orders, func(o *sale.Order) string { return o.Key }),
		column(orders, itemsEncoder()),
		column(orders, func(o *sale.Order) string { return string(o.Metadata) }),
		column(orders, func(o *sale.Order) string { return o.Phase }),
		column(orders, func(o *sale.Order) string { return o.Code }))
}

func queueUpdated(pipeline *pgx.Batch, orders []*sale.Order) {
	pipeline.Queue(`SELECT update_orders($1, $2, $3, $4, $5, $6, $7)`,
		column(orders, orderID),
		column(orders, func(o *sale.Order) string { return string(o.Status) }),
		column(orders, func(o *sale.Order) int32 { return o.Version }),
		column(orders, func(o *sale.Order) pgtype.Timestamptz { return orNull(o.ExpiresAt) }),
		column(orders, func(o *sale.Order) string { return o.PaymentReference }),
		column(orders, itemsEncoder()),
		column(orders, func(o *sale.Order) string { return toJSON(&o.Changes) }))
}

func orderID(o *sale.Order) pgtype.UUID { return toUUID(o.ID) }

// itemsEncoder remembers the last cart: in a rush, most are the same.
func itemsEncoder() func(*sale.Order) string {
	var lines []sale.Line
	var text string
	return func(o *sale.Order) string {
		if !slices.Equal(o.Items, lines) {
			lines, text = o.Items, toJSON(&o.Items)
		}
		return text
	}
}
