package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

// ErrNoSale is the answer for a sale that does not exist.
var ErrNoSale = sale.Problemf(sale.NotFound, "no such sale")

// Address says where a sale lives. It never changes, so it can be cached.
type Address struct {
	Ref       sale.Ref
	ID        string
	Partition int
}

// FindSale looks a sale up by its id.
func (s *Store) FindSale(ctx context.Context, id string) (Address, error) {
	return findSale(ctx, s, `id = $1`, id)
}

// FindSaleByRef looks a sale up by its number, as found in an order's id.
func (s *Store) FindSaleByRef(ctx context.Context, ref sale.Ref) (Address, error) {
	return findSale(ctx, s, `ref = $1`, ref)
}

func findSale[Key string | sale.Ref](ctx context.Context, s *Store, where string, key Key) (a Address, err error) {
	err = s.pool.QueryRow(ctx, `SELECT ref, id, partition FROM sales WHERE `+where, key).Scan(&a.Ref, &a.ID, &a.Partition)
	return a, orElse(err, ErrNoSale)
}

const headerColumns = `s.ref, s.id, s.partition, s.revision, s.listed_in, s.mode, s.limits_since, s.terms`

func headerTargets(h *sale.Header, more ...any) []any {
	return append([]any{&h.Ref, &h.ID, &h.Partition, &h.Revision, &h.ListedIn, &h.Mode, &h.LimitsSince, fromJSON(&h.Terms)}, more...)
}

// Catalog returns the sale's current rules.
func (s *Store) Catalog(ctx context.Context, ref sale.Ref) (*sale.Catalog, error) {
	return s.catalog(ctx, s.pool, ref)
}

// CachedCatalog returns some revision of the sale's rules, reading them only if
// the process has none. The caller must check the revision.
func (s *Store) CachedCatalog(ctx context.Context, ref sale.Ref) (*sale.Catalog, error) {
	if catalog, ok := s.catalogs.GetIfPresent(ref); ok {
		return catalog, nil
	}
	return s.Catalog(ctx, ref)
}

// catalog must not be called after db has changed the sale: that revision may
// yet be rolled back, and would stay in the cache.
func (s *Store) catalog(ctx context.Context, db querier, ref sale.Ref) (*sale.Catalog, error) {
	if cached, ok := s.catalogs.GetIfPresent(ref); ok {
		var header sale.Header
		err := db.QueryRow(ctx, `SELECT `+headerColumns+` FROM sales s WHERE ref = $1`, ref).Scan(headerTargets(&header)...)
		switch {
		case err != nil || header.Revision == cached.Revision:
			return cached, orElse(err, ErrNoSale)
		case header.ListedIn == cached.ListedIn:
			catalog := cached.Under(header)
			s.catalogs.Set(ref, catalog)
			return catalog, nil
		}
	}
	var header sale.Header
	var listings []sale.Listing
	var kinds, names []string
	from, to := ref.Pools()
	err := db.QueryRow(ctx, `
		SELECT `+headerColumns+`, s.skus, p.* FROM sales s,
		(SELECT array_agg(kind ORDER BY id), array_agg(name ORDER BY id) FROM pools WHERE id >= $2 AND id < $3) AS p
		WHERE ref = $1`, ref, from, to).Scan(headerTargets(&header, fromJSON(&listings), &kinds, &names)...)
	if err != nil {
		return nil, orElse(err, ErrNoSale)
	}
	pools := make([]sale.Pool, len(kinds))
	for i := range pools {
		pools[i] = sale.Pool{Kind: sale.PoolKind(kinds[i]), Name: names[i]}
	}
	catalog := sale.NewCatalog(header, listings, pools)
	s.catalogs.Set(ref, catalog)
	return catalog, nil
}

// counts reads the given pools or, given nil, all that the sale has.
func counts(ctx context.Context, db querier, ref sale.Ref, only []sale.PoolRef) (map[sale.PoolRef]sale.Counts, error) {
	const query = `SELECT id, stock, available, held, sold FROM pools WHERE `
	var rows pgx.Rows
	if from, to := ref.Pools(); only == nil {
		rows, _ = db.Query(ctx, query+`id >= $1 AND id < $2`, from, to)
	} else {
		rows, _ = db.Query(ctx, query+`id = ANY ($1)`, column(only, toInt))
	}
	return scanCounts(rows)
}

func scanCounts(rows pgx.Rows) (map[sale.PoolRef]sale.Counts, error) {
	all := map[sale.PoolRef]sale.Counts{}
	var pool sale.PoolRef
	var c sale.Counts
	_, err := pgx.ForEachRow(rows, []any{&pool, &c.Stock, &c.Available, &c.Held, &c.Sold}, func() error {
		all[pool] = c
		return nil
	})
	return all, err
}

// View reads a sale and its counts from one snapshot.
func (s *Store) View(ctx context.Context, ref sale.Ref, selection sale.Selection) (view sale.View, err error) {
	err = s.read(ctx, func(tx pgx.Tx) error {
		catalog, err := s.catalog(ctx, tx, ref)
		if err != nil {
			return err
		}
		listings, matched, err := catalog.Select(selection)
		if err != nil {
			return err
		}
		var only []sale.PoolRef
		if len(listings) < len(catalog.Listings) {
			only = column(listings, func(l sale.Listing) sale.PoolRef { return l.Pool })
		}
		pools, err := counts(ctx, tx, ref, only)
		if err != nil {
			return err
		}
		var version int64
		var now time.Time
		if err := tx.QueryRow(ctx, `SELECT version, clock_timestamp() FROM sales WHERE ref = $1`, ref).Scan(&version, &now); err != nil {
			return err
		}
		view = catalog.View(listings, pools, now)
		view.Version, view.SKUCount = version, matched
		if catalog.WaitingRoom == nil {
			return nil
		}
		room, err := readRoom(ctx, tx, ref)
		if err == nil {
			view.Queue = room.View()
		}
		return err
	})
	return view, err
}

// Sales lists sales, newest first, starting below the one called after. Given
// an id, it lists only that sale.
func (s *Store) Sales(ctx context.Context, id, after string, limit int) ([]sale.Summary, error) {
	return collect(ctx, s.pool, func(row pgx.CollectableRow) (sale.Summary, error) {
		var h sale.Header
		var c sale.Counts
		var now time.Time
		err := row.Scan(headerTargets(&h, &now, &c.Stock, &c.Available, &c.Held, &c.Sold)...)
		return sale.Summary{
			ID: h.ID, Name: h.Name, State: h.State(now), StartsAt: h.StartsAt, EndsAt: h.EndsAt, Partition: h.Partition, Counts: c,
		}, err
	}, `SELECT `+headerColumns+`, now(), t.stock, t.available, t.held, t.sold
		FROM (SELECT * FROM sales WHERE $3 IN ('', id) AND ($1 = '' OR ref < (SELECT ref FROM sales WHERE id = $1))
		      ORDER BY ref DESC LIMIT $2) AS s
		JOIN sale_totals t ON t.sale = s.ref ORDER BY s.ref DESC`, after, limit, id)
}
