package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onsale/onsale/shared/sale"
)

// ErrNoRoom is the answer for a sale that has no waiting room.
var ErrNoRoom = sale.Problemf(sale.NotFound, "the sale has no waiting room")

func readRoom(ctx context.Context, db querier, ref sale.Ref) (*sale.Room, error) {
	r := new(sale.Room)
	err := db.QueryRow(ctx, `
		SELECT `+headerColumns+`, seed, joined, drawn, serving, admitted_to, t.available, t.held, t.spent_phases, clock_timestamp()
		FROM rooms r JOIN sales s ON s.ref = r.sale JOIN sale_totals t ON t.sale = r.sale WHERE r.sale = $1`, ref).
		Scan(headerTargets(&r.Sale, (*[]byte)(&r.Seed), &r.Joined, &r.Drawn, &r.Serving, &r.AdmittedTo,
			&r.Supply.Available, &r.Supply.Held, &r.SpentPhases, &r.Now)...)
	if err == nil && r.Sale.WaitingRoom == nil {
		err = ErrNoRoom
	}
	return r, orElse(err, ErrNoRoom)
}

// Room reads the state of a sale's waiting room.
func (s *Store) Room(ctx context.Context, ref sale.Ref) (*sale.Room, error) {
	return readRoom(ctx, s.pool, ref)
}

// lockRoom also fixes the draw if its time has come. Under the lock, each
// place thus falls clearly before the opening or after it.
const lockRoom = `
	UPDATE rooms SET drawn = coalesce(drawn, CASE WHEN opens_at <= clock_timestamp() THEN joined END) WHERE sale = $1`

// Join gives a place to each of the distinct buyers who has none, unless the
// room is full or the sale closed. It returns the room as it then stands.
func (s *Store) Join(ctx context.Context, ref sale.Ref, buyers []string) (*sale.Room, error) {
	room, err := s.Room(ctx, ref)
	if err != nil || len(buyers) == 0 || room.Sale.State(room.Now) == sale.Closed {
		return room, err
	}
	return room, s.retry(ctx, func() error {
		var pipeline pgx.Batch
		pipeline.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		pipeline.Queue(`SELECT harden()`)
		pipeline.Queue(lockRoom+` RETURNING seed, drawn`, ref).
			QueryRow(func(row pgx.Row) error { return row.Scan((*[]byte)(&room.Seed), &room.Drawn) })
		pipeline.Queue(`SELECT join_room($1, $2, $3)`, ref, buyers, sale.MaxPlaces).QueryRow(func(row pgx.Row) error { return row.Scan(&room.Joined) })
		pipeline.Queue(`COMMIT`)
		return s.pool.SendBatch(ctx, &pipeline).Close()
	})
}

// Arrivals returns the buyers whose arrival numbers follow the given one.
func (s *Store) Arrivals(ctx context.Context, ref sale.Ref, after int64, limit int) (buyers []string, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT ARRAY(SELECT buyer_id FROM places WHERE sale = $1 AND arrival > $2 AND arrival <= $2 + $3 ORDER BY arrival)`,
		ref, after, limit).Scan(&buyers)
	return buyers, err
}

// CollectPasses starts the clock of each admitted place's pass, unless it runs
// already, and returns when each ends. A pass that was not collected within the
// grace period ends with that period.
func (s *Store) CollectPasses(ctx context.Context, room *sale.Room, places []sale.Place) (ends []time.Time, err error) {
	terms := room.Sale.WaitingRoom
	buyers := column(places, func(p sale.Place) string { return p.BuyerID })
	err = s.write(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE places p SET pass_expires_at = (
				SELECT CASE WHEN now() <= at + $4 * interval '1 second' THEN now() + $5 * interval '1 second'
				            ELSE at + $4 * interval '1 second' END
				FROM admissions WHERE sale = $1 AND up_to >= asked.position ORDER BY up_to LIMIT 1)
			FROM unnest($2::text[], $3::bigint[]) AS asked (buyer_id, position)
			WHERE p.sale = $1 AND p.buyer_id = ANY ($2) AND p.buyer_id = asked.buyer_id AND p.pass_expires_at IS NULL`,
			room.Sale.Ref, buyers, column(places, func(p sale.Place) int64 { return p.Position }), *terms.GraceSeconds, *terms.PassSeconds)
		if err != nil {
			return err
		}
		ends, err = collect(ctx, tx, func(row pgx.CollectableRow) (time.Time, error) {
			end, err := pgx.RowTo[pgtype.Timestamptz](row)
			return end.Time, err
		}, `SELECT (SELECT pass_expires_at FROM places WHERE sale = $1 AND buyer_id = asked) FROM unnest($2::text[]) AS asked`, room.Sale.Ref, buyers)
		return err
	})
	return ends, err
}

// BusyRooms lists the sales whose waiting rooms have a draw to fix or buyers
// to let in.
func (s *Store) BusyRooms(ctx context.Context) ([]sale.Ref, error) {
	return collect(ctx, s.pool, pgx.RowTo[sale.Ref], `
		SELECT sale FROM rooms r JOIN sales s ON s.ref = r.sale
		WHERE opens_at <= now() AND s.terms->'waiting_room' IS NOT NULL
		  AND (drawn IS NULL OR serving < joined AND s.mode = 'live' AND coalesce(s.ends_at > now(), true))`)
}

// Admit lets in the buyers whose turn has come. The rate is spent against
// PostgreSQL's clock, so it does not matter how many writers call this.
func (s *Store) Admit(ctx context.Context, ref sale.Ref) error {
	room, err := s.Room(ctx, ref)
	if err != nil || room.Drawn != nil && !room.Admit() {
		return err
	}
	return s.write(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, lockRoom, ref); err != nil {
			return err
		}
		room, err := readRoom(ctx, tx, ref)
		if err != nil || !room.Admit() {
			return err
		}
		_, err = tx.Exec(ctx, `
			WITH logged AS (INSERT INTO admissions (sale, up_to, at) VALUES ($1, $2, $4))
			UPDATE rooms SET serving = $2, admitted_to = $3 WHERE sale = $1`, ref, room.Serving, room.AdmittedTo, room.Now)
		return err
	})
}
