package sale

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func catalogOf(t testing.TB, definition string) *Catalog {
	def, err := ParseDefinition([]byte(definition))
	require.NoError(t, err)
	edit, err := NewCatalog(Header{Ref: 1}, nil, nil).Edit(def, false, time.Time{})
	require.NoError(t, err)
	return edit.Catalog
}

func TestTheDrawIsUniform(t *testing.T) {
	const draws, orderings = 24_000, 24
	seen := map[[4]int64]float64{}
	for i := range draws {
		seed := sha256.Sum256(fmt.Append(nil, i))
		var lots []Lot
		for _, buyerID := range []string{"a", "aa", "b", "zzz"} {
			lots = append(lots, Seed(seed[:]).Lot(buyerID))
		}
		drawn := slices.Clone(lots)
		Draw(drawn)
		var positions [4]int64
		for j, lot := range lots {
			positions[j] = PositionOf(lot, drawn)
		}
		seen[positions]++
	}
	require.Len(t, seen, orderings)
	var chiSquared float64
	for _, n := range seen {
		const expected = draws / orderings
		chiSquared += (n - expected) * (n - expected) / expected
	}
	assert.Less(t, chiSquared, 49.7, "the 99.9th percentile at 23 degrees of freedom")
}

func TestStateFollowsThePhases(t *testing.T) {
	c := catalogOf(t, `{"ends_at": "2030-01-01T05:00:00Z", "skus": [{"sku": "t", "stock": 1}], "phases": [
		{"id": "a", "starts_at": "2030-01-01T01:00:00Z", "ends_at": "2030-01-01T02:00:00Z"},
		{"id": "b", "starts_at": "2030-01-01T12:00:00+09:00", "ends_at": "2030-01-02T00:00:00Z"}]}`)
	hour := func(h int) time.Time { return time.Date(2030, 1, 1, h, 0, 0, 0, time.UTC) }
	for h, want := range []State{Scheduled, Open, Scheduled, Open, Open, Closed} {
		assert.Equal(t, want, c.State(hour(h)), "at %d:00", h)
	}
	c.Mode = ModePaused
	assert.Equal(t, []State{Paused, Closed}, []State{c.State(hour(1)), c.State(hour(5))})
}

func TestAdmissionSpendsTheRateExactly(t *testing.T) {
	for _, perMinute := range []int64{1, 45, 600, 100_000} {
		c := catalogOf(t, fmt.Sprintf(`{"waiting_room": {"admit_per_minute": %d}, "skus": [{"sku": "t", "stock": 1}]}`, perMinute))
		room := Room{Sale: c.Header, Joined: MaxPlaces, Drawn: new(int64), Supply: Counts{Available: 1}, Now: time.Unix(1e9, 0)}
		room.Admit()
		first := room.Serving
		assert.Equal(t, max(1, perMinute/60), first)
		for range 3000 {
			room.Now = room.Now.Add(200 * time.Millisecond)
			room.Admit()
		}
		assert.InDelta(t, 10*perMinute, room.Serving-first, 1, "%d a minute", perMinute)
	}
}

func TestAsOfReplaysEachVersion(t *testing.T) {
	c := catalogOf(t, `{"skus": [{"sku": "t", "stock": 9, "price": 5}]}`)
	journal := NewJournal(time.Unix(1e9, 0))
	order := new(Order)
	require.Nil(t, new(Facts).draft(order, c, &Intent{Items: []Item{{"t", 3}}}, journal.Now))
	journal.place(c, order)
	versions := []*Order{order}
	for _, command := range []Command{
		{Action: Extend, Until: journal.Now.Add(time.Hour)},
		{Action: Confirm, PaymentReference: "p"},
		{Action: Refund, Items: []Item{{"t", 1}}, Key: "k", NoRestock: true},
		{Action: Refund},
	} {
		var err error
		order, err = journal.Apply(c, order, &command, nil)
		require.NoError(t, err)
		versions = append(versions, order)
	}
	for _, want := range versions {
		got := *order.AsOf(want.Version)
		assert.Equal(t, want.History(), got.History())
		got.Changes = want.Changes
		assert.Equal(t, *want, got)
	}
}

func FuzzIntent(f *testing.F) {
	f.Add([]byte(`{"buyer_id": "b", "items": [{"sku": "t", "quantity": 1}, {"sku": "t", "quantity": 2}], "code": "a b", "metadata": {"a": "\\u0000"}}`))
	f.Add([]byte(`{"items": [{"quantity": 1e99}], "metadata": null}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		in := Intent{Key: "k"}
		if err := cmp.Or(Decode(body, &in), in.Normalize()); err != nil {
			require.IsType(t, new(Problem), err)
			return
		}
		wire, err := in.MarshalMsg(nil)
		require.NoError(t, err)
		require.Less(t, len(wire), in.Weight())
		var again Intent
		_, err = again.UnmarshalMsg(wire)
		require.NoError(t, cmp.Or(err, again.Normalize()))
		require.Equal(t, in, again)
	})
}

func FuzzDefinition(f *testing.F) {
	f.Add([]byte(`{"currency": "usd", "starts_at": "2030-01-01T00:00:00+09:00", "waiting_room": {"admit_per_minute": 1}, "waitlist": {},
		"phases": [{"id": "a", "max_units": 1}], "pools": [{"id": "p", "stock": 1}], "skus": [{"sku": "t", "pool": "p"}, {"sku": "p", "stock": 0}]}`))
	f.Add([]byte(`{"server_time": "2030-01-01T00:00:00Z", "skus": [{"sku": "t", "stock": 1, "held": 1}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		def, err := ParseDefinition(body)
		var edit Edit
		if err == nil {
			edit, err = NewCatalog(Header{}, nil, nil).Edit(def, false, time.Time{})
		}
		if err != nil {
			require.IsType(t, new(Problem), err)
			return
		}
		// Sending back what was read changes nothing.
		counts := map[PoolRef]Counts{}
		for i := range edit.Catalog.Pools {
			counts[PoolRef(i)] = Counts{}
		}
		for pool, stock := range edit.Stock {
			counts[pool] = Counts{Stock: stock, Available: stock}
		}
		shown, err := json.Marshal(edit.Catalog.View(edit.Catalog.Listings, counts, time.Now()))
		require.NoError(t, err)
		def, err = ParseDefinition(shown)
		require.NoError(t, err)
		again, err := edit.Catalog.Edit(def, true, time.Time{})
		require.NoError(t, err)
		moves, err := again.Moves(counts)
		require.NoError(t, err)
		require.Empty(t, moves)
		require.Equal(t, edit.Catalog.ListedIn, again.Catalog.ListedIn)
		require.Equal(t, edit.Catalog.Listings, again.Catalog.Listings)
	})
}
