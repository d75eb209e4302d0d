package rival

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
)

//go:embed sql/schema.sql
var schema string

// stores are the connections and the statements that the strategies share.
type stores struct {
	db    *pgxpool.Pool
	redis *redis.Client
}

// connect prepares an empty database. Each store gets a pool of the given size.
func connect(ctx context.Context, postgresURL, redisURL string, pool int) (*stores, error) {
	dbConfig, err := pgxpool.ParseConfig(postgresURL)
	if err != nil {
		return nil, err
	}
	dbConfig.MaxConns = int32(pool)
	maps.Copy(dbConfig.ConnConfig.RuntimeParams, map[string]string{
		"lock_timeout":    "3s",
		"plan_cache_mode": "force_generic_plan",
		// A plan made while the tables are empty would go on scanning them.
		"enable_seqscan": "off",
	})
	dbConfig.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "json", OID: pgtype.JSONOID, Codec: &pgtype.JSONCodec{
			Marshal:   func(v any) ([]byte, error) { return json.Marshal(v) },
			Unmarshal: func(data []byte, v any) error { return json.Unmarshal(data, v) },
		}})
		return nil
	}
	redisConfig, err := redis.ParseURL(redisURL)
	if err != nil {
		return nil, err
	}
	redisConfig.PoolSize = pool

	db, err := pgxpool.NewWithConfig(ctx, dbConfig)
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(ctx, schema); err != nil {
		db.Close()
		return nil, err
	}
	return &stores{db: db, redis: redis.NewClient(redisConfig)}, nil
}

func (s *stores) close() {
	s.db.Close()
	s.redis.Close()
}

// stock keeps one counter per SKU, as most strategies do.
func (s *stores) stock(ctx context.Context, sale, sku string, units int) error {
	_, err := s.db.Exec(ctx, `INSERT INTO stock (sale, sku, available) VALUES ($1, $2, $3)`, sale, sku, units)
	return err
}

// columns are $1 to $6 of every statement that stores an order. The id goes as
// an array because pgx would turn a uuid.UUID into text and back.
func (o *order) columns(more ...any) []any {
	return append([]any{[16]byte(o.ID), o.Sale, o.Buyer, o.Key, o.Items, o.CreatedAt}, more...)
}

// scanOrder reads (id, items, created_at). The statements leave out all but
// the id when it is o itself. With no row, the result is nil.
func scanOrder(row pgx.Row, o *order) (*order, error) {
	var (
		id        [16]byte
		items     []item
		createdAt *time.Time
	)
	switch err := row.Scan(&id, &items, &createdAt); {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	case uuid.UUID(id) == o.ID:
		return o, nil
	}
	return o.earlier(id, items, *createdAt), nil
}

// sellAtOnce runs the statement for a single line or for a cart, either of
// which decides and stores the order in one round trip. The first is cheaper.
func (s *stores) sellAtOnce(ctx context.Context, o *order, lineSQL, cartSQL string) (*order, error) {
	var row pgx.Row
	if len(o.Items) == 1 {
		row = s.db.QueryRow(ctx, lineSQL, o.columns(o.Items[0].SKU, o.Items[0].Quantity)...)
	} else {
		skus, quantities := o.lines()
		row = s.db.QueryRow(ctx, cartSQL, o.columns(skus, quantities)...)
	}
	stored, err := scanOrder(row, o)
	if stored == nil && err == nil {
		return nil, errSoldOut
	}
	return stored, err
}
