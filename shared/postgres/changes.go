package postgres

import (
	"maps"
	"reflect"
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
	if len(changes.Entries) > 0 {
		queueEntries(pipeline, partition, id, changes.Net(), changes.Entries)
	}
	if len(changes.Placed) > 0 {
		queuePlaced(pipeline, partition, seen, changes.Placed)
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

// queueEntries appends to the ledger, and moves the stock by net.
func queueEntries(pipeline *pgx.Batch, partition int, batch pgtype.UUID, net []sale.Move, entries []sale.Entry) {
	var all sale.Entry
	moveEnds, orderEnds := []int{0}, []int{0}
	for _, e := range entries {
		all.Moves, all.Orders, all.Versions = append(all.Moves, e.Moves...), append(all.Orders, e.Orders...), append(all.Versions, e.Versions...)
		moveEnds, orderEnds = append(moveEnds, len(all.Moves)), append(orderEnds, len(all.Orders))
	}
	pipeline.Queue(`SELECT post_entries($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`, slices.Concat(
		[]any{partition, batch}, moveColumns(net), []any{
			column(entries, func(e sale.Entry) int32 { return int32(e.Sale) }),
			column(entries, func(e sale.Entry) string { return string(e.Kind) }),
			column(entries, func(e sale.Entry) string { return string(e.Role) }),
			column(entries, func(e sale.Entry) string { return e.Reason }),
			column(entries, func(e sale.Entry) string { return e.Key }),
			moveEnds, orderEnds,
		}, moveColumns(all.Moves), []any{column(all.Orders, toUUID), column(all.Versions, toInt)})...)
}

func moveColumns(moves []sale.Move) []any {
	return []any{
		column(moves, func(m sale.Move) int64 { return int64(m.Pool) }),
		column(moves, func(m sale.Move) int64 { return m.Stock }),
		column(moves, func(m sale.Move) int64 { return m.Held }),
		column(moves, func(m sale.Move) int64 { return m.Sold }),
	}
}

// stretch is the orders of one sale that were decided together.
type stretch struct {
	first, last *sale.Order
	size        int32
}

func queuePlaced(pipeline *pgx.Batch, partition int, seen pgtype.Int8, orders []*sale.Order) {
	var sales []stretch
	saleOf := column(orders, func(o *sale.Order) int32 {
		i := slices.IndexFunc(sales, func(s stretch) bool { return s.first.ID.Sale() == o.ID.Sale() })
		if i < 0 {
			i, sales = len(sales), append(sales, stretch{first: o})
		}
		sales[i].last = o
		sales[i].size++
		return int32(i + 1)
	})
	carts, cartOf := runs(orders, func(a, b *sale.Order) bool { return slices.Equal(a.Items, b.Items) }, cartJSON)
	pipeline.Queue(`SELECT place_orders($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)`,
		partition, seen, orders[0].CreatedAt,
		column(sales, func(s stretch) int32 { return int32(s.first.ID.Sale()) }),
		column(sales, func(s stretch) string { return s.first.Sale }),
		column(sales, func(s stretch) string { return string(s.first.Status) }),
		column(sales, func(s stretch) string { return s.first.Currency }),
		column(sales, func(s stretch) pgtype.Timestamptz { return orNull(s.first.ExpiresAt) }),
		column(sales, func(s stretch) int32 { return s.size }),
		column(sales, func(s stretch) pgtype.UUID { return orderID(s.first) }),
		column(sales, func(s stretch) pgtype.UUID { return orderID(s.last) }),
		carts, column(orders, orderID), saleOf, cartOf,
		column(orders, func(o *sale.Order) string { return o.BuyerID }),
		column(orders, func(o *sale.Order) string { return o.Key }),
		unlessBlank(orders, func(o *sale.Order) string { return string(o.Metadata) }),
		unlessBlank(orders, func(o *sale.Order) string { return o.Phase }),
		unlessBlank(orders, func(o *sale.Order) string { return o.Code }))
}

// unlessBlank is column, but empty if no order uses the field.
func unlessBlank(orders []*sale.Order, field func(*sale.Order) string) pgtype.FlatArray[string] {
	if !slices.ContainsFunc(orders, func(o *sale.Order) bool { return field(o) != "" }) {
		orders = nil
	}
	return column(orders, field)
}

func queueUpdated(pipeline *pgx.Batch, orders []*sale.Order) {
	// Orders that were placed together tend to share their whole history.
	slices.SortFunc(orders, func(a, b *sale.Order) int { return a.ID.Compare(b.ID) })
	histories, historyOf := runs(orders,
		func(a, b *sale.Order) bool { return reflect.DeepEqual(a.Changes, b.Changes) },
		func(o *sale.Order) string { return toJSON(&o.Changes) })
	pipeline.Queue(`SELECT update_orders($1, $2, $3, $4, $5, $6, $7, $8)`,
		column(orders, orderID),
		column(orders, func(o *sale.Order) string { return string(o.Status) }),
		column(orders, func(o *sale.Order) int32 { return o.Version }),
		column(orders, func(o *sale.Order) pgtype.Timestamptz { return orNull(o.ExpiresAt) }),
		column(orders, func(o *sale.Order) string { return o.PaymentReference }),
		unlessBlank(orders, refundedItems),
		histories, historyOf)
}

func orderID(o *sale.Order) pgtype.UUID { return toUUID(o.ID) }

// refundedItems is blank for the lines that are still as they were stored.
func refundedItems(o *sale.Order) string {
	if !slices.ContainsFunc(o.Items, func(line sale.Line) bool { return line.Refunded > 0 }) {
		return ""
	}
	return cartJSON(o)
}

func cartJSON(o *sale.Order) string { return string(sale.AppendLines(make([]byte, 0, 128), o.Items)) }
