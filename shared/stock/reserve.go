package stock

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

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
// batch. The zero Stamp means no counts at all.
type Stamp struct {
	Seen  int64
	Batch sale.ID
}

func (s Stamp) String() string {
	if s == (Stamp{}) {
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
	// Load sets the counts of pools that Redis does not have yet.
	Load []sale.PoolCount
	// Moved changes the counts of pools that it has.
	Moved []sale.PoolCount
	sale.Demand
}

// Reserve serves the demand. It returns the pools' counts as they were before,
// and the shortfalls in the form that sale.Round.Settle takes.
func (s *Store) Reserve(ctx context.Context, partition int, r *Reservation) (before []sale.PoolCount, shorts []int64, err error) {
	batch, err := json.Marshal(struct {
		Load       []int64        `json:"load"`
		Moved      []int64        `json:"moved"`
		Pools      []sale.PoolRef `json:"pools"`
		Allowances []int64        `json:"allowances"`
		Carts      []int64        `json:"carts"`
	}{flatten(r.Load), flatten(r.Moved), r.Pools, r.Allowances, r.Carts})
	if err != nil {
		return nil, nil, err
	}
	reply, err := reserveScript.Run(ctx, s.client, []string{s.Key(partition)}, r.Last.String(), r.Next.String(), batch).Int64Slice()
	if redis.HasErrorPrefix(err, "DIVERGED") || redis.HasErrorPrefix(err, "WRONGTYPE") {
		return nil, nil, fmt.Errorf("%w: %w", ErrDiverged, err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("reserve in Redis: %w", err)
	}
	before = make([]sale.PoolCount, len(r.Pools))
	for i, pool := range r.Pools {
		before[i] = sale.PoolCount{Pool: pool, Available: reply[i]}
	}
	return before, reply[len(before):], nil
}

func flatten(counts []sale.PoolCount) []int64 {
	flat := make([]int64, 0, 2*len(counts))
	for _, c := range counts {
		flat = append(flat, int64(c.Pool), c.Available)
	}
	return flat
}
