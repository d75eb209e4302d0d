package stock

import (
	"context"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/onsale/onsale/shared/sale"
)

// State is a partition's hash at one instant.
type State struct {
	Stamp Stamp
	// Took is set if the stamp's batch got any stock, and so has ledger entries
	// once it is committed.
	Took      bool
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
	state := &State{Took: fields["took"] != "0", Available: make(map[sale.PoolRef]int64, len(fields))}
	var batch []byte
	_, err = fmt.Sscanf(fields["stamp"], "%d %x", &state.Stamp.Seen, &batch)
	state.Garbled = err != nil || copy(state.Stamp.Batch[:], batch) != len(sale.ID{})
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
