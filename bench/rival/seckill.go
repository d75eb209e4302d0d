package rival

import (
	"context"
	_ "embed"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/redis/go-redis/v9"
)

const (
	seckillQueue = "queue"
	seckillBatch = 5000
)

var (
	//go:embed seckill.lua
	seckillLua    string
	seckillScript = redis.NewScript(seckillLua)

	//go:embed sql/seckill.sql
	seckillSQL string
)

// seckill decides each request with one Lua call and answers at once; a worker
// stores the orders later, in batches. Until then they exist only in Redis,
// and a crash there loses orders that buyers were told they have.
//
// The script queues the order itself, which is cheaper than publishing it to a broker.
type seckill struct{ *stores }

// A queued order is a row of the orders table.
type queued struct {
	ID        [16]byte       `json:"id"`
	Sale      string         `json:"sale"`
	Buyer     string         `json:"buyer_id"`
	Key       string         `json:"key"`
	Items     jsontext.Value `json:"items"`
	CreatedAt time.Time      `json:"created_at"`
}

func (s seckill) stock(ctx context.Context, sale, sku string, units int) error {
	return s.redis.HSet(ctx, "stock:"+sale, sku, units).Err()
}

func (s seckill) sell(ctx context.Context, o *order) (*order, error) {
	cart, err := json.Marshal(o.Items)
	if err != nil {
		return nil, err
	}
	row, err := json.Marshal(queued{o.ID, o.Sale, o.Buyer, o.Key, cart, o.CreatedAt})
	if err != nil {
		return nil, err
	}
	args := []any{o.Buyer + "\n" + o.Key, row}
	for _, it := range o.Items {
		args = append(args, it.SKU, it.Quantity)
	}
	keys := []string{"stock:" + o.Sale, "orders:" + o.Sale, seckillQueue}
	switch reply, err := seckillScript.Run(ctx, s.redis, keys, args...).Text(); {
	case err != nil:
		return nil, err
	case reply == "sold":
		return o, nil
	case reply == "short":
		return nil, errSoldOut
	default:
		var q queued
		if err := json.Unmarshal([]byte(reply), &q); err != nil {
			return nil, err
		}
		var items []item
		err := json.Unmarshal(q.Items, &items)
		return o.earlier(q.ID, items, q.CreatedAt), err
	}
}

func (s seckill) work(ctx context.Context) error {
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-tick:
			if err := s.flush(ctx); err != nil && ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// flush trims the queue only after the commit, so a crash repeats a batch
// instead of losing it.
func (s seckill) flush(ctx context.Context) error {
	rows, err := s.redis.LRange(ctx, seckillQueue, 0, seckillBatch-1).Result()
	if err != nil || len(rows) == 0 {
		return err
	}
	var (
		ids                 [][16]byte
		sales, buyers, keys []string
		carts               []string
		times               []time.Time
	)
	for _, row := range rows {
		var q queued
		if err := json.Unmarshal([]byte(row), &q); err != nil {
			return err
		}
		ids, sales, buyers = append(ids, q.ID), append(sales, q.Sale), append(buyers, q.Buyer)
		keys, carts, times = append(keys, q.Key), append(carts, string(q.Items)), append(times, q.CreatedAt)
	}
	if _, err := s.db.Exec(ctx, seckillSQL, ids, sales, buyers, keys, carts, times); err != nil {
		return err
	}
	return s.redis.LTrim(ctx, seckillQueue, int64(len(rows)), -1).Err()
}
