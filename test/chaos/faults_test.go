package chaos

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

// A fault breaks something, and mends what an operator or a supervisor would.
type fault struct {
	name   string
	inject func(*world)
	skews  bool
}

// outage is how long a server or a link stays down.
const outage = 700 * time.Millisecond

func allFaults() []fault {
	return slices.Concat(processFaults(), clockFaults(), linkFaults(), postgresFaults(), redisFaults(), natsFaults())
}

// A moment brings the pipeline to some state, calls strike, and lets go.
type moment func(w *world, strike func())

func processFaults() (faults []fault) {
	for _, role := range roles {
		for _, blow := range []struct {
			name   string
			signal syscall.Signal
		}{{"killed", syscall.SIGKILL}, {"frozen", syscall.SIGSTOP}} {
			add := func(when string, at moment) {
				faults = append(faults, fault{name: role + " " + blow.name + when, inject: func(w *world) { w.hit(role, blow.signal, at) }})
			}
			add("", nil)
			add(" between Lua and commit", (*world).beforeCommit)
			add(" between commit and answer", (*world).afterCommit)
		}
	}
	return faults
}

// hit kills or freezes a node, and leaves it so until the other one has taken
// over. For a reserver, that is past its lease.
func (w *world) hit(role string, signal syscall.Signal, at moment) {
	victim, spare := w.pair(role)
	if at == nil {
		victim.Signal(signal)
	} else {
		// With the spare stopped, the batch that is caught must be the victim's.
		spare.end(syscall.SIGTERM)
		w.awaitSelling()
		at(w, func() { victim.Signal(signal) })
		spare.start()
	}
	struck := time.Now()
	w.awaitSelling()
	if signal == syscall.SIGSTOP {
		// The others hold no lease, but one of each outlasts it all the same.
		if at == nil {
			time.Sleep(3*time.Second - time.Since(struck))
		}
		victim.Signal(syscall.SIGCONT)
		return
	}
	w.await(victim.name+" to die", victim.Exited)
	victim.start()
}

// lock holds a partition's row, which stops its commits.
func (w *world) lock(partition int) (unlock func()) {
	tx, err := w.DB.Begin(w.t.Context())
	require.NoError(w.t, err)
	_, err = tx.Exec(w.t.Context(), `SELECT FROM partitions WHERE id = $1 FOR NO KEY UPDATE`, partition)
	require.NoError(w.t, err)
	return func() { _ = tx.Rollback(w.t.Context()) } // It may be over already.
}

// catchBatch returns a batch that has taken its stock in Redis, and waits in a
// writer's transaction until unlock.
func (w *world) catchBatch(partition int) (batch string, unlock func()) {
	w.await("a batch to wait for its commit", func() bool {
		unlock = w.lock(partition)
		caught := within(2*time.Second, func() bool {
			_, batch, _ = strings.Cut(w.redis.HGet(w.t.Context(), w.Stock.Key(partition), "stamp").Val(), " ")
			return batch != "" && !w.committed(batch) &&
				w.exists(`SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'SELECT begin_batch%'`)
		})
		if !caught {
			unlock() // A new owner may need the row before it has any batch.
		}
		return caught
	})
	return batch, unlock
}

func (w *world) committed(batch string) bool {
	return w.exists(`SELECT FROM partitions WHERE batch = $1::text::uuid`, batch)
}

func (w *world) anyPartition() int { return w.random.IntN(rig.Partitions) }

func (w *world) beforeCommit(strike func()) {
	_, unlock := w.catchBatch(w.anyPartition())
	defer unlock()
	strike()
}

// afterCommit lets a caught batch commit while no writer can hear of it. It may
// take several tries: a guard can refuse the batch, or expiry get the lock first.
func (w *world) afterCommit(strike func()) {
	partition := w.anyPartition()
	w.await("a commit that nobody has heard of", func() bool {
		batch, unlock := w.catchBatch(partition)
		for _, n := range w.nodes[writer] {
			n.links[postgres].stall()
			defer n.links[postgres].clear()
		}
		unlock()
		caught := within(500*time.Millisecond, func() bool { return w.committed(batch) })
		if caught {
			strike()
		}
		return caught
	})
}

func clockFaults() (faults []fault) {
	for _, skew := range []time.Duration{5 * time.Minute, -5 * time.Minute} {
		faults = append(faults, fault{name: fmt.Sprintf("clocks off by %+.0f minutes", skew.Minutes()), skews: true, inject: func(w *world) {
			restart := func(binary string) {
				for _, role := range roles {
					n := w.nodes[role][0]
					n.end(syscall.SIGTERM)
					n.binary = binary
					// Only the skewed build reads it, and the last value counts.
					n.env = append(n.env, fmt.Sprint("CHAOS_CLOCK_SKEW=", skew.Seconds()))
					n.start()
				}
			}
			restart(w.skewed)
			require.InDelta(w.t, skew.Seconds(), w.crowd.clockOf(w.nodes[writer][0].ready).Seconds(), time.Minute.Seconds())
			w.awaitSelling()
			time.Sleep(2 * time.Second) // Long enough for holds to run out under these clocks.
			restart(w.binary)
		}})
	}
	return faults
}

func linkFaults() (faults []fault) {
	for _, store := range stores {
		add := func(how string, lasts time.Duration, hurt, mend func(*link)) {
			faults = append(faults, fault{name: "links to " + store + " " + how, inject: func(w *world) {
				for _, role := range roles {
					victim, _ := w.pair(role)
					hurt(victim.links[store])
					defer mend(victim.links[store])
				}
				time.Sleep(lasts)
			}})
		}
		add("slow", outage, func(l *link) { l.delay(150 * time.Millisecond) }, (*link).clear)
		add("stalled", 2500*time.Millisecond, (*link).stall, (*link).clear)
		add("cut", outage, (*link).cut, (*link).connect)
	}
	return faults
}
