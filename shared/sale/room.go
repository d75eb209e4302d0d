package sale

import (
	"encoding/hex"
	"slices"
	"time"
)

// Room is the state of a sale's waiting room.
type Room struct {
	Sale   Header
	Seed   Seed
	Joined int64
	// Drawn is how many had joined by the opening, and nil until then.
	Drawn *int64
	// Serving is the highest position that has been admitted.
	Serving int64
	// AdmittedTo is the time up to which the rate has been spent.
	AdmittedTo time.Time
	Supply     Counts
	// SpentPhases have reached their cap.
	SpentPhases []string
	Now         time.Time
}

// OpensAt is the time of the draw.
func (t *Terms) OpensAt() time.Time { return slices.MinFunc(t.Openings(), time.Time.Compare) }

// admitting reports whether someone who got in now could buy anything.
func (r *Room) admitting() bool {
	if r.Drawn == nil || r.Sale.State(r.Now) != Open || r.Supply.Available == 0 {
		return false
	}
	for phase := range r.Sale.running(r.Now) {
		if !slices.Contains(r.SpentPhases, phase.ID) {
			return true
		}
	}
	return false
}

func (r *Room) interval() time.Duration {
	return time.Minute / time.Duration(r.Sale.WaitingRoom.AdmitPerMinute)
}

// Admit lets in as many as the rate allows by now, and reports whether that
// was anyone. A pause saves up a second's worth at most, or one buyer and
// the slack that a caller who looks several times a second needs.
func (r *Room) Admit() bool {
	if !r.admitting() {
		return false
	}
	credit := min(r.Now.Sub(r.AdmittedTo), max(time.Second, r.interval()+time.Second/4))
	n := min(int64(credit/r.interval()), r.Joined-r.Serving)
	if n <= 0 {
		return false
	}
	r.Serving += n
	r.AdmittedTo = r.Now.Add(time.Duration(n)*r.interval() - credit)
	return true
}

// RoomView is what everyone may know of a waiting room.
type RoomView struct {
	Joined     int64  `json:"joined"`
	NowServing int64  `json:"now_serving"`
	Admitting  bool   `json:"admitting"`
	SeedHash   string `json:"seed_hash"`
	// Seed and Drawn appear at the opening.
	Seed  string `json:"seed,omitzero"`
	Drawn *int64 `json:"drawn,omitzero"`
}

// View keeps the seed back until the draw is fixed.
func (r *Room) View() *RoomView {
	view := &RoomView{Joined: r.Joined, NowServing: r.Serving, Admitting: r.admitting(), SeedHash: r.Seed.Hash(), Drawn: r.Drawn}
	if r.Drawn != nil {
		view.Seed = hex.EncodeToString(r.Seed)
	}
	return view
}

// Place is a buyer's entry in the waiting room.
type Place struct {
	BuyerID string `json:"buyer_id"`
	// Arrival counts from 1, without gaps.
	Arrival int64 `json:"arrival"`
	// Position is 0 until the draw.
	Position int64 `json:"position"`
}

// PlaceState is where a buyer stands in the waiting room.
type PlaceState string

// The states of a place.
const (
	PlaceWaiting  PlaceState = "waiting"
	PlaceAdmitted PlaceState = "admitted"
	PlaceExpired  PlaceState = "expired"
	PlaceSoldOut  PlaceState = "sold_out"
)

// Standing is the answer to a poll.
type Standing struct {
	State    PlaceState `json:"state"`
	Position int64      `json:"position"`
	Ahead    int64      `json:"ahead"`
	// EstimatedWait and PollAfter are in seconds.
	EstimatedWait int64     `json:"estimated_wait"`
	PollAfter     int64     `json:"poll_after"`
	Pass          string    `json:"pass,omitzero"`
	PassExpiresAt time.Time `json:"pass_expires_at,omitzero"`
}

// Standing describes a position; for an admitted one the caller adds the pass.
func (r *Room) Standing(position int64) Standing {
	s := Standing{State: PlaceWaiting, Position: position}
	var wait time.Duration
	switch {
	case position > 0 && position <= r.Serving:
		s.State = PlaceAdmitted
	case r.Sale.State(r.Now) == Closed || r.Drawn != nil && r.Supply.Availability() == AllSold:
		s.State, wait = PlaceSoldOut, time.Minute
	case position == 0:
		wait = r.Sale.OpensAt().Sub(r.Now)
	default:
		s.Ahead = position - r.Serving - 1
		wait = time.Duration(s.Ahead+1) * r.interval()
	}
	if s.State == PlaceWaiting {
		s.EstimatedWait = int64((max(wait, 0) + time.Second - 1) / time.Second)
	}
	// Those far back poll rarely, but always twice within the grace period.
	longest := min(30*time.Second, seconds(*r.Sale.WaitingRoom.GraceSeconds)/2)
	s.PollAfter = max(1, int64(min(wait/4, longest)/time.Second))
	return s
}
