package stock

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/onsale/onsale/shared/sale"
)

// State is a partition's hash at one instant.
type State struct {
	Stamp Stamp
	// Took is the stamp of the last batch that got any stock, if one did. Once
	// that batch is committed it has entries in the ledger.
	Took      Stamp
	Available map[sale.PoolRef]int64
	// Garbled is set if the hash holds anything that the script did not write.
	Garbled bool
}

// Read returns nil if Redis has nothing on the partition.
func (s *Store) Read(ctx context.Context, partition int) (*State, error) {
	fields, err := s.client.HGetAll(ctx, s.Key(partition)).Result()
	if redis.HasErrorPrefix(err, "WRONGTYPE") {
		return &State{Garbled: true}, nil
	}
	if err != nil || len(fields) == 0 {
		return nil, err
	}
	state := &State{Available: make(map[sale.PoolRef]int64, len(fields))}
	state.Garbled = !state.Stamp.parse(fields["stamp"]) || fields["took"] != "" && !state.Took.parse(fields["took"])
	delete(fields, "stamp")
	delete(fields, "took")
	for field, value := range fields {
		pool, poolErr := strconv.ParseInt(field, 10, 64)
		available, countErr := strconv.ParseInt(value, 10, 64)
		if poolErr != nil || countErr != nil {
			state.Garbled = true
			continue
		}
		state.Available[sale.PoolRef(pool)] = available
	}
	return state, nil
}
