package load_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/bench/load"
)

func run(t *testing.T, plan load.Plan, handler http.HandlerFunc) (load.Result, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	plan.Connections = 8
	plan.Request = load.NewCrowd().Orders([]load.Cart{{Sale: "s", SKUs: []string{"a", "b"}}}, "secret")
	return load.Run(t.Context(), server.Listener.Addr().String(), plan)
}

func TestEveryOrderHasItsOwnBuyerAndKey(t *testing.T) {
	var seen sync.Map
	result, err := run(t, load.Plan{Requests: 500}, func(w http.ResponseWriter, r *http.Request) {
		var order struct {
			Buyer string          `json:"buyer_id"`
			Items json.RawMessage `json:"items"`
		}
		key := r.Header.Get("Idempotency-Key")
		assert.NoError(t, uuid.Validate(key))
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&order))
		assert.Equal(t, "/v1/sales/s/orders", r.URL.Path)
		assert.Equal(t, "Bearer secret", r.Header.Get("Authorization"))
		assert.JSONEq(t, `[{"sku":"a","quantity":1},{"sku":"b","quantity":1}]`, string(order.Items))
		for _, id := range []string{order.Buyer, key} {
			_, repeated := seen.LoadOrStore(id, true)
			assert.False(t, repeated, id)
		}
		w.WriteHeader(http.StatusCreated)
	})
	require.NoError(t, err)
	require.Equal(t, 500, result.Count[load.Done])
}

func TestRepliesAreCountedByOutcome(t *testing.T) {
	var n atomic.Int64
	result, err := run(t, load.Plan{Requests: 100}, func(w http.ResponseWriter, _ *http.Request) {
		switch n.Add(1) % 5 {
		case 0:
			w.WriteHeader(http.StatusCreated)
		case 1:
			w.WriteHeader(http.StatusAccepted)
		case 2:
			w.WriteHeader(http.StatusConflict)
			_, _ = io.WriteString(w, `{"code":"sold_out"}`)
		case 3:
			w.WriteHeader(http.StatusTooManyRequests)
		case 4:
			panic(http.ErrAbortHandler)
		}
	})
	require.NoError(t, err)
	require.Equal(t, [...]int{load.Done: 20, load.Pending: 20, load.SoldOut: 20, load.TurnedAway: 40}, result.Count)
}

func TestAnUnexpectedReplyEndsTheRun(t *testing.T) {
	_, err := run(t, load.Plan{}, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "limit_reached", http.StatusConflict)
	})
	require.ErrorContains(t, err, "409: limit_reached")
}
