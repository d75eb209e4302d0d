package sale

import (
	"cmp"
	"iter"
	"time"
)

// Mode is the operator's switch.
type Mode string

// The modes of a sale. Closing is final.
const (
	ModeLive   Mode = "live"
	ModePaused Mode = "paused"
	ModeClosed Mode = "closed"
)

// State is what the switch and the clock make of a sale.
type State string

// The states of a sale.
const (
	Scheduled State = "scheduled"
	Open      State = "open"
	Paused    State = "paused"
	Closed    State = "closed"
)

// wholeSale is the one phase of a sale that lists none.
var wholeSale = []Phase{{}}

func (t *Terms) phases() []Phase {
	if len(t.Phases) == 0 {
		return wholeSale
	}
	return t.Phases
}

// window is the part of the phase that lies within the sale.
func (t *Terms) window(p *Phase) (start, end time.Time) {
	end = cmp.Or(p.EndsAt, t.EndsAt)
	if !t.EndsAt.IsZero() && t.EndsAt.Before(end) {
		end = t.EndsAt
	}
	return cmp.Or(p.StartsAt, t.StartsAt), end
}

// running yields the phases under way at the given time.
func (t *Terms) running(at time.Time) iter.Seq[*Phase] {
	return func(yield func(*Phase) bool) {
		phases := t.phases()
		for i := range phases {
			start, end := t.window(&phases[i])
			if !at.Before(start) && (end.IsZero() || at.Before(end)) && !yield(&phases[i]) {
				return
			}
		}
	}
}

// Openings are the times at which a phase starts; zero means from creation.
func (t *Terms) Openings() []time.Time {
	var starts []time.Time
	for _, p := range t.phases() {
		start, _ := t.window(&p)
		starts = append(starts, start)
	}
	return starts
}

// State is the state of the sale at the given time. Between two phases it is
// Scheduled.
func (h *Header) State(at time.Time) State {
	state := Closed
	for _, p := range h.phases() {
		switch start, end := h.window(&p); {
		case !end.IsZero() && !at.Before(end):
		case !at.Before(start):
			state = Open
		case state == Closed:
			state = Scheduled
		}
	}
	switch {
	case h.Mode == ModeClosed:
		return Closed
	case h.Mode == ModePaused && state != Closed:
		return Paused
	}
	return state
}
