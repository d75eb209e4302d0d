package gateway

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

const activitySeconds = 120

// activity keeps the tallies of every reserver and gateway, second by second.
type activity struct {
	mu   sync.Mutex
	ring [activitySeconds + 1]second
}

type second struct {
	unix    int64
	results map[sale.Ref]map[string]int64
}

func (a *activity) at(unix int64) *second {
	s := &a.ring[unix%int64(len(a.ring))]
	if s.unix != unix {
		*s = second{unix, map[sale.Ref]map[string]int64{}}
	}
	return s
}

func (a *activity) add(now time.Time, tallies *queue.Tallies) {
	a.mu.Lock()
	defer a.mu.Unlock()
	results := a.at(now.Unix()).results
	for _, t := range tallies.Counts {
		if results[t.Sale] == nil {
			results[t.Sale] = map[string]int64{}
		}
		results[t.Sale][t.Result] += t.Count
	}
}

// of leaves out the current second, which would always look like a slump.
func (a *activity) of(ref sale.Ref, now time.Time) *api.Activity {
	a.mu.Lock()
	defer a.mu.Unlock()
	seconds := make([]api.Second, activitySeconds)
	for i := range seconds {
		unix := now.Unix() - activitySeconds + int64(i)
		seconds[i] = api.Second{At: time.Unix(unix, 0).UTC(), Results: maps.Clone(a.at(unix).results[ref])}
	}
	return &api.Activity{Seconds: seconds}
}

func (g *gateway) showActivity(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK, g.activity.of(at.Ref, g.clock.now()))
}
