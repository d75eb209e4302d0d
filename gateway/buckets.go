package gateway

import (
	"sync"
	"time"
)

// policy is a token bucket in terms of time: a token takes interval to come
// back, and the bucket holds burst's worth. The zero policy means no limit.
type policy struct{ interval, burst time.Duration }

func newPolicy(perSecond float64, burst time.Duration) policy {
	if perSecond <= 0 {
		return policy{}
	}
	return policy{max(time.Duration(float64(time.Second)/perSecond), 1), burst}
}

// buckets is a fixed table of token buckets, 8 MB in all. A crowd is nearly all
// first-time callers, for whom a cache of limiters would allocate and evict on
// every request. Here a newcomer takes the fullest of a few buckets, so those
// who are being limited are the last to be forgotten.
type buckets struct {
	start time.Time
	sets  []bucketSet
}

type bucketSet struct {
	sync.Mutex
	buckets [7]bucket
}

type bucket struct {
	key uint64
	// full is when the bucket will have all its tokens back.
	full time.Duration
}

func newBuckets() *buckets { return &buckets{start: time.Now(), sets: make([]bucketSet, 1<<16)} }

// spend calls decide with how long the bucket lacks for its next token, and
// spends that token if told to.
func (b *buckets) spend(key uint64, p policy, decide func(wait time.Duration) bool) time.Duration {
	now := time.Since(b.start)
	set := &b.sets[key>>48]
	set.Lock()
	defer set.Unlock()
	slot := &set.buckets[0]
	for i := range set.buckets {
		if other := &set.buckets[i]; other.key == key || slot.key != key && other.full < slot.full {
			slot = other
		}
	}
	full := now + p.interval
	if slot.key == key {
		full = max(slot.full, now) + p.interval
	}
	wait := full - now - p.burst
	if decide(wait) {
		*slot = bucket{key, full}
	}
	return wait
}

func (b *buckets) take(key uint64, p policy) time.Duration {
	return b.spend(key, p, func(wait time.Duration) bool { return wait <= 0 })
}

func (b *buckets) wait(key uint64, p policy) time.Duration {
	return b.spend(key, p, func(time.Duration) bool { return false })
}

func (b *buckets) charge(key uint64, p policy) {
	b.spend(key, p, func(time.Duration) bool { return true })
}
