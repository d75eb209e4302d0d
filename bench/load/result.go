package load

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// An Outcome is a kind of reply.
type Outcome int

// The outcomes.
const (
	Done       Outcome = iota // 200 or 201
	Pending                   // 202
	SoldOut                   // 409 sold_out
	TurnedAway                // 429, 503 or a dropped connection
	outcomes
)

func classify(status int, body []byte) (Outcome, error) {
	switch {
	case status == http.StatusOK, status == http.StatusCreated:
		return Done, nil
	case status == http.StatusAccepted:
		return Pending, nil
	case status == http.StatusConflict && bytes.Contains(body, []byte(`"sold_out"`)):
		return SoldOut, nil
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		return TurnedAway, nil
	}
	return 0, fmt.Errorf("unexpected reply %d: %s", status, body)
}

// A Result is what the clients of one run saw.
type Result struct {
	Elapsed time.Duration
	Count   [outcomes]int
	// The latencies leave out requests that were turned away.
	P50, P99, Slowest time.Duration
}

// Rate is the number of such replies per second.
func (r Result) Rate(o Outcome) float64 { return float64(r.Count[o]) / r.Elapsed.Seconds() }

// Share is the fraction of all replies that were such.
func (r Result) Share(o Outcome) float64 {
	total := 0
	for _, n := range r.Count {
		total += n
	}
	return float64(r.Count[o]) / float64(max(total, 1))
}

func summarize(clients []client, elapsed time.Duration) Result {
	r := Result{Elapsed: elapsed}
	var all []time.Duration
	for i := range clients {
		all = append(all, clients[i].latencies...)
		for outcome, n := range clients[i].counts {
			r.Count[outcome] += n
		}
	}
	if n := len(all); n > 0 {
		slices.Sort(all)
		r.P50, r.P99, r.Slowest = all[n/2], all[n*99/100], all[n-1]
	}
	return r
}
