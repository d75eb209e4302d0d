package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/onsale/onsale/shared/sale"
)

// SnapshotRequest says what a reserver is about to decide.
type SnapshotRequest struct {
	Partition int
	// Seen is the last ledger entry that Redis reflects.
	Seen int64
	// Catalogs are the sales whose revisions are wanted.
	Catalogs []sale.Ref
	// Uncounted are the sales whose counts are wanted.
	Uncounted []sale.Ref
	Envelopes []sale.ID
	sale.Question
}

// Snapshot is the database at one instant, as far as a batch needs it.
type Snapshot struct {
	Now       time.Time
	LedgerSeq int64
	LastBatch sale.ID
	// Revisions follow the request's Catalogs.
	Revisions []sale.Revision
	// Decided are the request's envelopes that already have an outcome.
	Decided []sale.ID
	// Moved sums what anyone but the reserver did to stock since Seen.
	Moved map[sale.PoolRef]int64
	// Available has the count of every pool of the request's Uncounted, by Index.
	Available map[sale.Ref][]int64
	Facts     *sale.Facts
}

// Snapshot reads all of it in one round trip.
func (s *Store) Snapshot(ctx context.Context, req *SnapshotRequest) (*Snapshot, error) {
	snap := &Snapshot{Moved: map[sale.PoolRef]int64{}, Available: map[sale.Ref][]int64{}}
	var pipeline pgx.Batch
	pipeline.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
	pipeline.Queue(`SELECT * FROM read_partition($1, $2, $3, $4)`,
		req.Partition, req.Seen, column(req.Catalogs, toInt), column(req.Envelopes, toUUID),
	).QueryRow(func(row pgx.Row) error {
		var revisions []pgtype.Int8
		var decided []pgtype.UUID
		var pools, moved []int64
		if err := row.Scan(&snap.Now, &snap.LedgerSeq, (*zeronull.UUID)(&snap.LastBatch), &revisions, &decided, &pools, &moved); err != nil {
			return err
		}
		for i, ref := range req.Catalogs {
			snap.Revisions = append(snap.Revisions, sale.Revision{Sale: ref, Revision: revisions[i].Int64})
		}
		snap.Decided = column(decided, func(id pgtype.UUID) sale.ID { return id.Bytes })
		for i, pool := range pools {
			snap.Moved[sale.PoolRef(pool)] = moved[i]
		}
		return nil
	})
	for _, ref := range req.Uncounted {
		from, to := ref.Pools()
		pipeline.Queue(`SELECT counts_between($1, $2)`, from, to).QueryRow(func(row pgx.Row) error {
			var counts pgtype.FlatArray[int64]
			err := row.Scan(&counts)
			snap.Available[ref] = counts
			return err
		})
	}
	snap.Facts = queueFacts(&pipeline, &req.Question)
	pipeline.Queue(`COMMIT`)
	return snap, s.sendPrepared(ctx, &pipeline)
}

func (l *locked) facts(ctx context.Context, q *sale.Question) (*sale.Facts, error) {
	var pipeline pgx.Batch
	facts := queueFacts(&pipeline, q)
	if len(q.Pools) > 0 {
		// The planner would weigh each element of a plain array parameter.
		const query = `SELECT id, available FROM unnest($1::bigint[]) AS asked, LATERAL (SELECT * FROM pools WHERE id = asked OFFSET 0) AS p`
		pipeline.Queue(query, column(q.Pools, toInt)).Query(func(rows pgx.Rows) error {
			var c sale.PoolCount
			_, err := pgx.ForEachRow(rows, []any{&c.Pool, &c.Available}, func() error {
				facts.Available[c.Pool] = c.Available
				return nil
			})
			return err
		})
	}
	return facts, l.SendBatch(ctx, &pipeline).Close()
}

// queueFacts returns the Facts about buyers and codes, which are filled in as the pipeline runs.
func queueFacts(pipeline *pgx.Batch, q *sale.Question) *sale.Facts {
	facts := &sale.Facts{
		Orders:    make(map[sale.Buyer][]*sale.Order, len(q.Buyers)),
		Codes:     map[sale.CodeKey]*sale.Code{},
		Available: make(map[sale.PoolRef]int64, len(q.Pools)),
	}
	pipeline.Queue(`SELECT `+orderColumns+` FROM orders_of($1, $2, $3)`, column(q.Sales, toInt), q.Buyers, q.Keys).
		Query(func(rows pgx.Rows) error {
			orders, err := pgx.CollectRows(rows, orderScanner())
			// An order comes once for each time that it was asked for.
			slices.SortFunc(orders, func(a, b *sale.Order) int { return a.ID.Compare(b.ID) })
			for _, order := range slices.CompactFunc(orders, func(a, b *sale.Order) bool { return a.ID == b.ID }) {
				buyer := sale.Buyer{Sale: order.ID.Sale(), ID: order.BuyerID}
				facts.Orders[buyer] = append(facts.Orders[buyer], order)
			}
			return err
		})
	if len(q.Codes) > 0 {
		pipeline.Queue(`SELECT sale, `+codeColumns+` FROM codes_of($1, $2)`,
			column(q.CodeSales, toInt), q.Codes,
		).Query(func(rows pgx.Rows) error {
			var ref sale.Ref
			var c sale.Code
			_, err := pgx.ForEachRow(rows, []any{&ref, &c.Code, &c.Phase, &c.MaxUses, &c.Uses, &c.Revoked}, func() error {
				facts.Codes[sale.CodeKey{Sale: ref, Code: c.Code}] = new(c)
				return nil
			})
			return err
		})
	}
	return facts
}
