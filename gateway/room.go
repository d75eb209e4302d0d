package gateway

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

const (
	// A room older than refreshAfter is refreshed behind the poll's back; one
	// older than staleAfter makes the poll wait.
	refreshAfter = 250 * time.Millisecond
	staleAfter   = time.Second
	arrivalsPage = 50_000
)

// rooms are this gateway's copies of the waiting rooms that are in use. They
// let it answer polls without the database. Places never change and positions
// follow from the seed, so a copy only ever needs the arrivals that it lacks.
type rooms struct {
	store    *postgres.Store
	copies   *otter.Cache[sale.Ref, *room]
	updates  *batcher[*room, string, struct{}]
	collects *batcher[*room, sale.Place, time.Time]
}

type room struct {
	ref        sale.Ref
	refreshing atomic.Bool

	mu sync.RWMutex
	// passEnds are Unix times, by arrival.
	passEnds map[int32]int64
	// Only an update writes the rest, and one runs at a time.
	state    *sale.Room
	updated  time.Time
	arrivals map[sale.Lot]int32
	drawn    []sale.Lot
}

func newRooms(store *postgres.Store) *rooms {
	rs := &rooms{store: store, copies: otter.Must(&otter.Options[sale.Ref, *room]{
		ExpiryCalculator: otter.ExpiryAccessing[sale.Ref, *room](10 * time.Minute),
	})}
	rs.updates = newBatcher(maxWaiting, nil, eachCall(rs.update))
	rs.collects = newBatcher(sale.MaxPageSize, nil, eachCall(func(ctx context.Context, r *room, places []sale.Place) ([]time.Time, error) {
		state, _, _ := r.find("")
		return store.CollectPasses(ctx, state, places)
	}))
	return rs
}

func (rs *rooms) get(ref sale.Ref) *room {
	r, ok := rs.copies.GetIfPresent(ref)
	if !ok {
		r, _ = rs.copies.SetIfAbsent(ref, &room{ref: ref, arrivals: map[sale.Lot]int32{}, passEnds: map[int32]int64{}})
	}
	return r
}

// find returns the room's state, its age, and the buyer's place in it, whose
// Arrival is 0 if there is none.
func (r *room) find(buyerID string) (*sale.Room, time.Duration, sale.Place) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	place := sale.Place{BuyerID: buyerID}
	if r.state == nil {
		return nil, staleAfter, place
	}
	lot := r.state.Seed.Lot(buyerID)
	place.Arrival = int64(r.arrivals[lot])
	switch {
	case r.state.Drawn == nil:
	case place.Arrival > *r.state.Drawn:
		place.Position = place.Arrival
	case place.Arrival > 0:
		place.Position = sale.PositionOf(lot, r.drawn)
	}
	return r.state, time.Since(r.updated), place
}

// place finds a buyer in the room, giving them a place if join is set.
func (rs *rooms) place(r *room, buyerID string, join bool) (*sale.Room, sale.Place, error) {
	state, age, place := r.find(buyerID)
	if place.Arrival == 0 || age >= staleAfter {
		joiner := ""
		if join && place.Arrival == 0 {
			joiner = buyerID
		}
		_, err := rs.updates.do(r, joiner)
		state, _, place = r.find(buyerID)
		return state, place, err
	}
	if age >= refreshAfter && r.refreshing.CompareAndSwap(false, true) {
		go func() {
			defer r.refreshing.Store(false)
			_, _ = rs.updates.do(r, "") // Once the copy is stale, polls report the error.
		}()
	}
	return state, place, nil
}

// update enters the named buyers, then brings the copy up to date.
func (rs *rooms) update(ctx context.Context, r *room, joiners []string) ([]struct{}, error) {
	started, done := time.Now(), make([]struct{}, len(joiners))
	seen := map[string]bool{"": true}
	joiners = slices.DeleteFunc(joiners, func(id string) (again bool) {
		again, seen[id] = seen[id], true
		return again
	})
	state, err := rs.store.Join(ctx, r.ref, joiners)
	if err != nil {
		return nil, err
	}
	for int64(len(r.arrivals)) < state.Joined {
		buyers, err := rs.store.Arrivals(ctx, r.ref, int64(len(r.arrivals)), arrivalsPage)
		if err != nil {
			return nil, err
		}
		if len(buyers) == 0 {
			return nil, errors.New("places are missing from the waiting room")
		}
		r.mu.Lock()
		for _, buyer := range buyers {
			arrival := int32(len(r.arrivals) + 1)
			r.arrivals[state.Seed.Lot(buyer)] = arrival
		}
		r.mu.Unlock()
	}
	drawn := r.drawn
	if state.Drawn != nil && *state.Drawn != int64(len(drawn)) {
		drawn = make([]sale.Lot, 0, *state.Drawn)
		for lot, arrival := range r.arrivals {
			if int64(arrival) <= *state.Drawn {
				drawn = append(drawn, lot)
			}
		}
		sale.Draw(drawn)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state, r.updated, r.drawn = state, started, drawn
	return done, nil
}

// passEnd starts an admitted buyer's pass, or finds out when it was started.
// That is the one poll that reaches the database.
func (rs *rooms) passEnd(r *room, place sale.Place) (time.Time, error) {
	r.mu.RLock()
	end, ok := r.passEnds[int32(place.Arrival)]
	r.mu.RUnlock()
	if !ok {
		exact, err := rs.collects.do(r, place)
		if err != nil {
			return time.Time{}, err
		}
		// A token counts in whole seconds.
		end = exact.Add(time.Second - 1).Unix()
		r.mu.Lock()
		r.passEnds[int32(place.Arrival)] = end
		r.mu.Unlock()
	}
	return time.Unix(end, 0).UTC(), nil
}
