package gateway

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

// limit is a kind of rate limit. It fills the low bits of a bucket's key.
type limit uint64

const (
	perBuyer limit = iota
	perAddress
	perSale
	buyerGuesses
	addressGuesses
	refusals

	limitBits = 3
)

const (
	gossip = 10 * time.Millisecond
	// A gateway with nothing to report still says so, to be counted.
	roll      = 500 * time.Millisecond
	maxUnsent = 50_000

	longestPause = 750 * time.Millisecond
)

// limits applies the rate limits, and shares them with the other gateways by
// gossip. Every decision is local: without NATS the limits only stop adding up.
type limits struct {
	id       sale.ID
	seed     uint64
	policies [1 << limitBits]policy
	buckets  *buckets
	gateways atomic.Int64

	mu     sync.Mutex
	unsent []uint64
	heard  map[sale.ID]time.Time
}

func newLimits(id sale.ID, secret string, s Settings) *limits {
	l := &limits{id: id, seed: xxh3.HashString(secret), buckets: newBuckets(), heard: map[sale.ID]time.Time{}}
	l.policies[perBuyer] = newPolicy(s.BuyerRate, 5*time.Second)
	l.policies[perAddress] = newPolicy(s.AddressRate, 5*time.Second)
	l.policies[perSale] = newPolicy(s.SaleRate, time.Second)
	l.policies[buyerGuesses] = newPolicy(10.0/60, time.Minute)
	l.policies[addressGuesses] = newPolicy(10, time.Minute)
	l.policies[refusals] = newPolicy(3000, time.Second)
	l.gateways.Store(1)
	return l
}

// key is seeded, so nobody can choose a name that shares another's bucket.
func (l *limits) key(kind limit, name string) uint64 {
	return xxh3.HashStringSeed(name, l.seed+uint64(kind))<<limitBits | uint64(kind)
}

// policy shrinks the burst as gateways are added. A caller who hits them all
// faster than they can gossip then still gets no more than twice the whole.
func (l *limits) policy(kind limit) policy {
	p := l.policies[kind]
	p.burst = max(min(p.burst, 2*p.burst/time.Duration(l.gateways.Load())), p.interval)
	return p
}

// take spends a token, or says how long until there is one.
func (l *limits) take(kind limit, name string) error {
	if l.policies[kind] == (policy{}) {
		return nil
	}
	key := l.key(kind, name)
	if wait := l.buckets.take(key, l.policy(kind)); wait > 0 {
		return throttled(wait)
	}
	l.tell(key)
	return nil
}

// check is take without the spending.
func (l *limits) check(kind limit, name string) error {
	if wait := l.buckets.wait(l.key(kind, name), l.policy(kind)); wait > 0 {
		return throttled(wait)
	}
	return nil
}

// charge spends a token even if that means debt.
func (l *limits) charge(kind limit, name string) {
	key := l.key(kind, name)
	l.buckets.charge(key, l.policies[kind])
	l.tell(key)
}

// pace holds back a 429 or a 503 while this gateway gives thousands a second.
// Refusing costs half as much as selling, so callers who retry at once would
// otherwise take the processor from those who were let in.
func (l *limits) pace() {
	wait := l.buckets.spend(uint64(refusals), l.policies[refusals], func(wait time.Duration) bool { return wait <= longestPause })
	time.Sleep(min(wait, longestPause))
}

func (l *limits) tell(key uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.heard) > 0 && len(l.unsent) < maxUnsent {
		l.unsent = append(l.unsent, key)
	}
}

func (l *limits) hear(spending *queue.Spending) {
	if spending.Gateway == l.id {
		return
	}
	for _, key := range spending.Keys {
		l.buckets.charge(key, l.policies[key%(1<<limitBits)])
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heard[spending.Gateway] = time.Now()
}

func (l *limits) share(ctx context.Context, q *queue.Queue) {
	var sent time.Time
	var known int
	var failure error
	periodic.Run(ctx, "share rate limits", gossip, func(context.Context) error {
		l.mu.Lock()
		maps.DeleteFunc(l.heard, func(_ sale.ID, at time.Time) bool { return time.Since(at) > 4*roll })
		keys, others := l.unsent, len(l.heard)
		l.unsent = nil
		l.mu.Unlock()
		l.gateways.Store(int64(1 + others))
		// A newcomer is greeted at once, so that it knows it is not alone.
		if len(keys) > 0 || others > known || time.Since(sent) > roll {
			sent, failure = time.Now(), q.SendSpending(&queue.Spending{Gateway: l.id, Keys: keys})
		}
		known = others
		return failure
	})
}

// address is the caller's address or, for IPv6, the /64 that one home gets.
func (r *request) address() string {
	text := r.RealIP()
	if !strings.Contains(text, ":") {
		return text
	}
	addr, _ := netip.ParseAddr(text) // Unreadable addresses share a bucket.
	return netip.PrefixFrom(addr, 64).Masked().String()
}

// mayGuess refuses a presale code from a caller who has tried too many.
func (l *limits) mayGuess(r *request, buyerID, code string) error {
	switch {
	case code == "":
		return nil
	case r.hasKey():
		return l.check(buyerGuesses, buyerID)
	default:
		return cmp.Or(l.check(buyerGuesses, buyerID), l.check(addressGuesses, r.address()))
	}
}

// guessed counts a code that was wrong, or that may yet turn out to be.
func (l *limits) guessed(r *request, buyerID, code string) {
	if code == "" {
		return
	}
	l.charge(buyerGuesses, buyerID)
	if !r.hasKey() {
		l.charge(addressGuesses, r.address())
	}
}
