package reserver

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/shared/sale"
)

func TestEachMoveIsCountedOnce(t *testing.T) {
	const counted, other sale.Ref = 1, 2
	first, _ := counted.Pools()
	elsewhere, _ := other.Pools()
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Two of the five pools are added after the sale was counted.
		c, truth := counts{counted: {3, 0, 7}}, map[sale.PoolRef]int64{first: 3, first + 2: 7}
		redis := map[sale.PoolRef]int64{}
		for range 20 {
			moved, named := first+sale.PoolRef(random.IntN(5)), first+sale.PoolRef(random.IntN(5))
			change := random.Int64N(9) - min(truth[moved], 4)
			truth[moved] += change
			for pool, change := range c.follow(map[sale.PoolRef]int64{moved: change, elsewhere: 1}) {
				require.Contains(t, redis, pool)
				redis[pool] += change
			}
			for pool, count := range c.handOver([]sale.PoolRef{named}) {
				require.NotContains(t, redis, pool)
				redis[pool] = count
			}
			require.Contains(t, redis, named)
			require.Equal(t, truth[named], redis[named], "seed %d", seed)
		}
		require.NotContains(t, c, other)
	}
}
