package queue

import (
	"context"
	"sync"
	"time"

	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/sale"
)

// Results that are not the code of a refusal.
const (
	Ordered  = "ordered"
	Replayed = "replayed"
)

// Scoreboard adds up a process's results per sale, so that the console can
// show figures for the whole installation at no cost to the database.
type Scoreboard struct {
	mu     sync.Mutex
	counts map[Tally]int64
}

// Add counts n more of a result.
func (s *Scoreboard) Add(ref sale.Ref, result string, n int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts = map[Tally]int64{}
	}
	s.counts[Tally{Sale: ref, Result: result}] += n
}

// Broadcast sends and clears the counts several times a second until ctx ends.
func (s *Scoreboard) Broadcast(ctx context.Context, q *Queue) {
	periodic.Run(ctx, "share tallies", 100*time.Millisecond, func(context.Context) error {
		var tallies Tallies
		s.mu.Lock()
		for tally, count := range s.counts {
			tally.Count = count
			tallies.Counts = append(tallies.Counts, tally)
		}
		clear(s.counts)
		s.mu.Unlock()
		if len(tallies.Counts) == 0 {
			return nil
		}
		return q.send("tallies", &tallies)
	})
}
