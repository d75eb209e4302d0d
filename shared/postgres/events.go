package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

// span is a stretch of one ledger entry's events.
type span struct {
	Partition int16
	Seq       int64
	Kind      sale.Kind
	Holds     bool
	Orders    int
	Types     []event.Type `db:"-"`
	From, To  int          `db:"-"`
}

// skipStride is how many entries are read at once while none has an event to
// tell, so that a small page still gets past a long rehearsal in time.
const skipStride = 1000

// Events returns up to limit events that follow the cursor, and the cursor that
// follows them. No events means that the reader has caught up. Given some types,
// it passes over the ledger entries that have none of them, unread.
func (s *Store) Events(ctx context.Context, cursor event.Cursor, limit int, only ...event.Type) ([]event.Event, event.Cursor, error) {
	cursor = maps.Clone(cursor)
	filter := event.Subscription{Events: only}
	for stride := limit; ; stride = skipStride {
		entries, err := s.entriesAfter(ctx, cursor, stride)
		if err != nil || len(entries) == 0 {
			return nil, cursor, err
		}
		var spans []span
		room := limit
		for _, e := range entries {
			if at := cursor[e.Partition]; at.Seq == e.Seq {
				e.From = at.Offset
			}
			if types := event.TypesOf(e.Kind, e.Holds); slices.ContainsFunc(types, filter.Wants) {
				e.Types = types
			}
			total := e.Orders * len(e.Types)
			e.From = min(e.From, total)
			e.To = min(total, e.From+room)
			if room -= e.To - e.From; e.To > e.From {
				spans = append(spans, e)
			}
			if e.To < total {
				cursor[e.Partition] = event.Position{Seq: e.Seq, Offset: e.To}
				break
			}
			cursor[e.Partition] = event.Position{Seq: e.Seq + 1}
		}
		if len(spans) > 0 {
			events, err := s.eventsOf(ctx, spans)
			return events, cursor, err
		}
		if len(entries) < stride {
			return nil, cursor, nil
		}
	}
}

// entriesAfter merges the partitions' next entries by time, keeping each
// partition's own order whatever its clock did.
func (s *Store) entriesAfter(ctx context.Context, cursor event.Cursor, limit int) ([]span, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[span], `
		SELECT p.id, l.seq, l.kind, l.holds, CASE WHEN (SELECT terms->'rehearsal' FROM sales WHERE ref = l.sale) IS NULL THEN l.size ELSE 0 END
		FROM (SELECT id, greatest(($1::json->id::text->>'s')::bigint, 1) AS next, ledger_seq FROM partitions) AS p,
		LATERAL (SELECT seq, kind, sale, size, 0 < ANY (held) AS holds, max(at) OVER (ORDER BY seq) AS at FROM ledger
		         WHERE partition = p.id AND seq >= p.next AND seq - $2 < p.next ORDER BY seq LIMIT $2) AS l
		WHERE p.next <= p.ledger_seq
		ORDER BY l.at, p.id, l.seq LIMIT $2`, toJSON(&cursor), limit)
}

func (s *Store) eventsOf(ctx context.Context, spans []span) ([]event.Event, error) {
	type part struct {
		Orders   []pgtype.UUID
		Versions []int32
	}
	parts, err := collect(ctx, s.pool, pgx.RowToStructByPos[part], `
		SELECT l.* FROM unnest($1::int[], $2::bigint[], $3::int[], $4::int[]) WITH ORDINALITY AS s (partition, seq, first, last, n),
		LATERAL (SELECT orders[first + 1:last + 1], versions[first + 1:last + 1] FROM ledger
		         WHERE partition = s.partition AND seq = s.seq OFFSET 0) AS l
		ORDER BY n`,
		column(spans, func(s span) int16 { return s.Partition }),
		column(spans, func(s span) int64 { return s.Seq }),
		column(spans, func(s span) int { return s.From / len(s.Types) }),
		column(spans, func(s span) int { return (s.To - 1) / len(s.Types) }))
	if err != nil {
		return nil, err
	}
	var ids []sale.OrderID
	for _, part := range parts {
		ids = append(ids, column(part.Orders, func(id pgtype.UUID) sale.OrderID { return id.Bytes })...)
	}
	orders, err := ordersByID(ctx, s.pool, ids)
	if err != nil {
		return nil, err
	}
	if len(parts) != len(spans) {
		return nil, fmt.Errorf("%d ledger entries vanished while being read", len(spans)-len(parts))
	}
	var events []event.Event
	for i, span := range spans {
		each := len(span.Types)
		for n := span.From; n < span.To; n++ {
			at := n/each - span.From/each
			// An order deleted by hand has no events; reconcile reports the damage.
			if order := orders[parts[i].Orders[at].Bytes]; order != nil {
				events = append(events, event.New(span.Types[n%each], order, parts[i].Versions[at], n%each))
			}
		}
	}
	return events, nil
}

// endOfFeed is the cursor behind every event so far.
const endOfFeed = `(SELECT json_object_agg(id, json_build_object('s', ledger_seq + 1)) FROM partitions)`

// LatestCursor returns the cursor behind every event so far.
func (s *Store) LatestCursor(ctx context.Context) (cursor event.Cursor, err error) {
	err = s.pool.QueryRow(ctx, `SELECT `+endOfFeed).Scan(fromJSON(&cursor))
	return cursor, err
}
