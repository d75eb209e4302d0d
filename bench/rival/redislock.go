package rival

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

// In all three scripts KEYS are the locks, ARGV[1] is the owner and ARGV[2]
// the lease in milliseconds.
var (
	// acquireScript takes all the locks or none, and returns a fencing token or 0.
	acquireScript = redis.NewScript(`
		for i, key in ipairs(KEYS) do
			if not redis.call('SET', key, ARGV[1], 'NX', 'PX', ARGV[2]) then
				for j = 1, i - 1 do redis.call('DEL', KEYS[j]) end
				return 0
			end
		end
		return redis.call('INCR', 'fence')`)
	extendScript = redis.NewScript(`
		for _, key in ipairs(KEYS) do
			if redis.call('GET', key) == ARGV[1] then redis.call('PEXPIRE', key, ARGV[2]) end
		end
		return 0`)
	releaseScript = redis.NewScript(`
		for _, key in ipairs(KEYS) do
			if redis.call('GET', key) == ARGV[1] then redis.call('DEL', key) end
		end
		return 0`)
)

// redisLock guards each SKU with a lease in Redis. A lease can run out under a
// holder that is paused, so PostgreSQL checks a fencing token as well.
type redisLock struct {
	*stores
	lease time.Duration
	// turns has a *sync.Mutex per lock, so that one buyer per process asks
	// Redis for it while the rest wait here instead of polling.
	turns sync.Map
}

func newRedisLock(s *stores) *redisLock { return &redisLock{stores: s, lease: 3 * time.Second} }

func (s *redisLock) sell(ctx context.Context, o *order) (*order, error) {
	for _, key := range lockKeys(o) {
		entry, _ := s.turns.LoadOrStore(key, new(sync.Mutex))
		turn := entry.(*sync.Mutex)
		turn.Lock()
		defer turn.Unlock()
	}
	h, err := s.acquire(ctx, o)
	if err != nil {
		return nil, err
	}
	defer h.release(ctx)

	if r, err := read(ctx, s.db, new(pgx.Batch), findStock, o); err != nil || r.earlier != nil {
		return r.earlier, err
	}
	return o, h.write(ctx)
}

func lockKeys(o *order) []string {
	keys := make([]string, len(o.Items))
	for i, it := range o.Items {
		keys[i] = "lock:" + o.Sale + ":" + it.SKU
	}
	return keys
}

// A holder has the locks for one order, or believes so.
type holder struct {
	*redisLock
	order        *order
	token        int64
	stopWatchdog func()
}

func (s *redisLock) acquire(ctx context.Context, o *order) (h *holder, err error) {
	h = &holder{redisLock: s, order: o}
	h.token, err = backoff.Retry(ctx, func() (int64, error) {
		token, err := h.run(ctx, acquireScript).Int64()
		if err == nil && token == 0 {
			err = errBusy
		}
		return token, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Millisecond)), backoff.WithMaxElapsedTime(3*time.Second))
	if err != nil {
		return nil, err
	}
	ctx, h.stopWatchdog = context.WithCancel(ctx)
	go h.watchdog(ctx)
	return h, nil
}

// watchdog keeps the lease alive for as long as the holder is.
func (h *holder) watchdog(ctx context.Context) {
	for tick := time.Tick(h.lease / 3); ; {
		select {
		case <-tick:
			h.run(ctx, extendScript) // if the lease is lost, the fence refuses the write
		case <-ctx.Done():
			return
		}
	}
}

func (h *holder) write(ctx context.Context) error {
	return writeStamped(ctx, h.db, h.order, slices.Repeat([]int64{h.token}, len(h.order.Items)))
}

func (h *holder) release(ctx context.Context) {
	h.stopWatchdog()
	h.run(ctx, releaseScript) // if this fails, the lease runs out
}

func (h *holder) run(ctx context.Context, script *redis.Script) *redis.Cmd {
	return script.Run(ctx, h.redis, lockKeys(h.order), h.order.ID[:], h.lease.Milliseconds())
}
