package reserver

import (
	"github.com/onsale/onsale/shared/sale"
)

// inRedis stands for a count that has been handed over.
const inRedis = -1

// counts keeps the available count of each pool until a batch first names it,
// and Redis takes over. A sale's are read all at once: in a large sale, looking
// each up as it is named would cost nearly as much as storing the order.
type counts map[sale.Ref][]int64

func (c counts) of(pool sale.PoolRef) *int64 {
	ref, i := pool.Sale(), pool.Index()
	// A pool that was added since starts empty, and the ledger fills it.
	for len(c[ref]) <= i {
		c[ref] = append(c[ref], 0)
	}
	return &c[ref][i]
}

// follow applies others' moves, and returns those that are Redis's to apply.
func (c counts) follow(moved map[sale.PoolRef]int64) map[sale.PoolRef]int64 {
	theirs := map[sale.PoolRef]int64{}
	for pool, change := range moved {
		if c[pool.Sale()] == nil {
			continue
		}
		if count := c.of(pool); *count == inRedis {
			theirs[pool] = change
		} else {
			*count += change
		}
	}
	return theirs
}

// handOver returns the counts of those pools that Redis does not have yet.
func (c counts) handOver(pools []sale.PoolRef) map[sale.PoolRef]int64 {
	load := make(map[sale.PoolRef]int64, len(pools))
	for _, pool := range pools {
		if count := c.of(pool); *count != inRedis {
			load[pool], *count = *count, inRedis
		}
	}
	return load
}
