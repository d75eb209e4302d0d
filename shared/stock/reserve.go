package stock

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/onsale/onsale/shared/sale"
)

//go:embed reserve.lua
var reserveSource string

var reserveScript = redis.NewScript(reserveSource)

// ErrDiverged means that Redis was wiped, rolled back or edited.
var ErrDiverged = errors.New("the state in Redis is not what the last batch left")

// Stamp says what a partition's counts reflect: the ledger up to Seen, and the
// batch. With no batch there are no counts at all.
type Stamp struct {
	Seen  int64
	Batch sale.ID
}

func (s Stamp) String() string {
	if s.Batch == (sale.ID{}) {
		return ""
	}
	return fmt.Sprintf("%d %x", s.Seen, s.Batch[:])
}

func (s *Stamp) parse(text string) bool {
	var batch []byte
	_, err := fmt.Sscanf(text, "%d %x", &s.Seen, &batch)
	return err == nil && copy(s.Batch[:], batch) == len(s.Batch)
}

// Reservation is one call of the script.
type Reservation struct {
	Last, Next Stamp
	// Load has the counts of those of the demand's pools that Redis lacks.
	Load map[sale.PoolRef]int64
	// Moved changes the counts of pools that it has.
	Moved map[sale.PoolRef]int64
	sale.Demand
}

// Reserve serves the demand. It returns the counts that it found in Redis, as
// they were before, and the shortfalls in the form that sale.Round.Settle takes.
func (s *Store) Reserve(ctx context.Context, partition int, r *Reservation) (found []sale.PoolCount, shorts []int64, err error) {
	const find = -1
	fields, counts := make([]string, len(r.Pools)), make([]int64, len(r.Pools), len(r.Pools)+len(r.Allowances))
	for i, pool := range r.Pools {
		count, given := r.Load[pool]
		if !given {
			count, found = find, append(found, sale.PoolCount{Pool: pool})
		}
		fields[i], counts[i] = strconv.FormatInt(int64(pool), 10), count
	}
	batch, err := json.Marshal(struct {
		Pools  []string               `json:"pools"`
		Counts []int64                `json:"counts"`
		Moved  map[sale.PoolRef]int64 `json:"moved"`
		Carts  []int64                `json:"carts"`
	}{fields, append(counts, r.Allowances...), r.Moved, r.Carts})
	if err != nil {
		return nil, nil, err
	}
	reply, err := reserveScript.Run(ctx, s.client, []string{s.Key(partition)}, r.Last.String(), r.Next.String(), batch).Int64Slice()
	if redis.HasErrorPrefix(err, "DIVERGED") || redis.HasErrorPrefix(err, "WRONGTYPE") {
		return nil, nil, fmt.Errorf("%w: %w", ErrDiverged, err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("reserve in Redis: %w", err)
	}
	for i := range found {
		found[i].Available = reply[i]
	}
	return found, reply[len(found):], nil
}
