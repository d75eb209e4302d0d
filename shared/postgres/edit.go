package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

// Precondition is what a PUT expects of the sale that it would change.
type Precondition struct {
	// Present is false for a PUT that means to create the sale.
	Present bool
	// Any accepts whatever version the sale has.
	Any     bool
	Version int64
}

// PutSale creates a sale, or changes the version of it that the caller has seen.
func (s *Store) PutSale(ctx context.Context, def sale.Definition, expect Precondition) (Address, error) {
	if !expect.Present {
		return s.createSale(ctx, def)
	}
	at, err := s.FindSale(ctx, def.ID)
	if errors.Is(err, ErrNoSale) {
		return at, sale.Problemf(sale.VersionConflict, "the sale does not exist; create it without If-Match")
	} else if err != nil {
		return at, err
	}
	return at, s.withSale(ctx, at, func(l *locked, catalog *sale.Catalog) error {
		var version int64
		var inUse bool
		from, to := at.Ref.Orders()
		err := l.QueryRow(ctx, `
			SELECT version, (SELECT id FROM orders WHERE id >= $2 AND id < $3 ORDER BY id LIMIT 1) IS NOT NULL
			                OR EXISTS (SELECT FROM waitlist WHERE sale = $1)
			FROM sales WHERE ref = $1`, at.Ref, toUUID(from), toUUID(to)).Scan(&version, &inUse)
		if err != nil {
			return err
		}
		if !expect.Any && expect.Version != version {
			versionConflicts.Inc()
			return sale.Problemf(sale.VersionConflict, "the sale has been edited since; read it again")
		}
		return l.edit(ctx, catalog, def, inUse)
	})
}

func (s *Store) createSale(ctx context.Context, def sale.Definition) (at Address, err error) {
	at.ID = def.ID
	err = s.write(ctx, func(tx pgx.Tx) error {
		// Sales created together must see each other to spread out.
		if err := advisoryLock(ctx, tx, creationLock); err != nil {
			return err
		}
		err := tx.QueryRow(ctx, `
			INSERT INTO sales (id, partition)
			SELECT $1, p.id FROM partitions p
			LEFT JOIN sales s ON s.partition = p.id AND s.mode <> 'closed' AND coalesce(s.ends_at > now(), true)
			WHERE NOT EXISTS (SELECT FROM sales WHERE id = $1)
			GROUP BY p.id ORDER BY count(s.ref), p.id LIMIT 1
			RETURNING ref, partition`, def.ID).Scan(&at.Ref, &at.Partition)
		if err != nil {
			return orElse(err, sale.Problemf(sale.VersionRequired, "the sale exists; to change it, send its ETag in If-Match"))
		}
		l, err := s.lock(ctx, tx, at.Partition)
		if err != nil {
			return err
		}
		header := sale.Header{Ref: at.Ref, ID: at.ID, Partition: at.Partition, Mode: sale.ModeLive, LimitsSince: l.journal.Now}
		return l.edit(ctx, sale.NewCatalog(header, nil, nil), def, false)
	})
	return at, err
}

func (l *locked) edit(ctx context.Context, old *sale.Catalog, def sale.Definition, inUse bool) error {
	// A very large sale keeps this process busy for longer than a frozen one is allowed.
	if _, err := l.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '30s'`); err != nil {
		return err
	}
	edit, err := old.Edit(def, inUse, l.journal.Now)
	if err != nil {
		return err
	}
	var named []sale.PoolRef // Past a page of them, reading all is quicker.
	if len(edit.Stock) <= sale.MaxPageSize {
		named = slices.AppendSeq([]sale.PoolRef{}, maps.Keys(edit.Stock))
	}
	pools, err := counts(ctx, l, old.Ref, named)
	if err != nil {
		return err
	}
	moves, err := edit.Moves(pools)
	if err != nil {
		return err
	}
	next, added := edit.Catalog, edit.Catalog.Pools[len(old.Pools):]
	first, _ := next.Ref.Pools()
	first += sale.PoolRef(len(old.Pools))
	// A new pool starts with its stock. Moving it there would leave a dead row
	// for the pool's first buyer to clear away.
	kept, _ := slices.BinarySearchFunc(moves, first, func(m sale.Move, pool sale.PoolRef) int { return cmp.Compare(m.Pool, pool) })
	stock := make([]int64, len(added))
	for _, move := range moves[kept:] {
		stock[move.Pool-first] = move.Stock
	}

	var pipeline pgx.Batch
	pipeline.Queue(`UPDATE sales SET version = version + 1, revision = $2, limits_since = $3, ends_at = $4, terms = $5 WHERE ref = $1`,
		next.Ref, next.Revision, next.LimitsSince, orNull(next.EndsAt), toJSON(&next.Terms))
	if next.ListedIn != old.ListedIn {
		pipeline.Queue(`UPDATE sales SET listed_in = $2, skus = $3 WHERE ref = $1`, next.Ref, next.ListedIn, toJSON(&next.Listings))
	}
	pipeline.Queue(`
		INSERT INTO pools (id, sale, kind, name, stock, available)
		SELECT $1::bigint + n - 1, $2, kind, name, stock, stock
		FROM unnest($3::text[], $4::text[], $5::bigint[]) WITH ORDINALITY AS p (kind, name, stock, n)`,
		int64(first), next.Ref,
		column(added, func(p sale.Pool) string { return string(p.Kind) }),
		column(added, func(p sale.Pool) string { return p.Name }), stock)
	if len(moves) > 0 {
		queueEntries(&pipeline, next.Partition, pgtype.UUID{}, moves[:kept],
			[]sale.Entry{{Sale: next.Ref, Kind: sale.KindStocked, Role: sale.RoleAdmin, Reason: "sale applied", Moves: moves}})
	}
	if next.WaitingRoom != nil {
		seed := make([]byte, 32)
		_, _ = rand.Read(seed) // It never fails.
		pipeline.Queue(`INSERT INTO rooms (sale, seed, opens_at) VALUES ($1, $2, $3) ON CONFLICT (sale) DO UPDATE SET opens_at = $3`,
			next.Ref, seed, next.OpensAt())
		// A room that opened to nobody and is then put off gets a draw after all,
		// with a seed that has not been shown.
		pipeline.Queue(`UPDATE rooms SET drawn = NULL, seed = $2 WHERE sale = $1 AND drawn = 0 AND joined = 0 AND opens_at > now()`, next.Ref, seed)
	}
	pipeline.Queue(`DELETE FROM deadlines WHERE id IN (SELECT id FROM deadlines WHERE sale = $1 AND size = 0 FOR UPDATE SKIP LOCKED)`, next.Ref)
	if next.Waitlist != nil {
		pipeline.Queue(`INSERT INTO deadlines (due_at, sale, size) SELECT at, $1, 0 FROM unnest($2::timestamptz[]) AS at WHERE at > now()`,
			next.Ref, column(next.Openings(), time.Time.UTC))
	}
	if err := l.SendBatch(ctx, &pipeline).Close(); err != nil {
		return err
	}
	return l.offer(ctx, next)
}

// SetMode pauses, resumes or closes a sale. It holds for queued attempts too:
// a batch decided by the old revision cannot commit.
func (s *Store) SetMode(ctx context.Context, at Address, mode sale.Mode) error {
	return s.withSale(ctx, at, func(l *locked, catalog *sale.Catalog) error {
		switch catalog.Mode {
		case mode:
			return nil
		case sale.ModeClosed:
			return sale.Problemf(sale.InvalidTransition, "the sale is closed, and closing is final")
		}
		if _, err := l.Exec(ctx, `UPDATE sales SET mode = $2, revision = revision + 1 WHERE ref = $1`, at.Ref, mode); err != nil {
			return err
		}
		return l.offer(ctx, catalog.InMode(mode))
	})
}
