package rival

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRedisLock(t *testing.T) {
	ctx := t.Context()
	postgresURL, redisURL := startStores(t)
	stores, err := connect(ctx, postgresURL, redisURL, 2)
	require.NoError(t, err)
	defer stores.close()
	lock := newRedisLock(stores)
	lock.lease = 600 * time.Millisecond
	// Stock is ample, so that only the fence can refuse a write.
	require.NoError(t, lock.stock(ctx, "sale", "a", 10))
	acquire := func(t *testing.T, buyer string) *holder {
		o, err := newOrder("sale", buyer, "key", []item{{SKU: "a", Quantity: 1}})
		require.NoError(t, err)
		h, err := lock.acquire(ctx, o)
		require.NoError(t, err)
		return h
	}

	t.Run("a paused holder's late write is refused", func(t *testing.T) {
		paused := acquire(t, "ann")
		paused.stopWatchdog()          // a pause stops the whole process
		successor := acquire(t, "bob") // returns when the lease has run out
		defer successor.release(ctx)
		require.NoError(t, successor.write(ctx))

		require.ErrorIs(t, paused.write(ctx), errBusy)
		var buyers []string
		require.NoError(t, stores.db.QueryRow(ctx, "SELECT array_agg(buyer_id) FROM orders").Scan(&buyers))
		require.Equal(t, []string{"bob"}, buyers)

		paused.release(ctx)
		owner, err := stores.redis.Get(ctx, lockKeys(successor.order)[0]).Bytes()
		require.NoError(t, err)
		require.Equal(t, successor.order.ID[:], owner, "only its owner releases a lock")
	})

	t.Run("the watchdog extends a slow holder's lease", func(t *testing.T) {
		slow := acquire(t, "cat")
		defer slow.release(ctx)
		expiry := func() time.Duration { return stores.redis.PExpireTime(ctx, lockKeys(slow.order)[0]).Val() }
		first := expiry()
		require.Eventually(t, func() bool { return expiry() > first }, 10*time.Second, 10*time.Millisecond)
	})
}
