// Package pipeline tests the whole of onsale through HTTP, on real servers.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

func TestMain(m *testing.M) { rig.Main(m) }

// ok stands beside the codes of refusals.
const ok sale.Reason = "ok"

func resultOf(err error) sale.Reason {
	switch code := sale.CodeOf(err); {
	case err == nil:
		return ok
	case code == "":
		return sale.Reason(err.Error())
	default:
		return code
	}
}

// crowd runs n calls over so many connections, and counts their results.
func crowd(n, connections int, call func(i int) error) map[sale.Reason]int {
	var mu sync.Mutex
	results := map[sale.Reason]int{}
	var group errgroup.Group
	group.SetLimit(connections)
	for i := range n {
		group.Go(func() error {
			result := resultOf(call(i))
			mu.Lock()
			defer mu.Unlock()
			results[result]++
			return nil
		})
	}
	_ = group.Wait() // Errors are counted above.
	return results
}

func buyer(i int) string { return fmt.Sprint("buyer-", i) }

// tickets is a sale of one SKU, called t, with any further fields.
func tickets(stock int, fields string) string {
	return fmt.Sprintf(`{%s"skus": [{"sku": "t", "stock": %d, "price": 500}]}`, fields, stock)
}

// refusal requires a problem with the given code.
func refusal(t *testing.T, code sale.Reason, err error) sale.Problem {
	t.Helper()
	problem, _ := errors.AsType[*sale.Problem](err)
	require.NotNil(t, problem, "want %s, got %v", code, err)
	require.Equal(t, code, problem.Code, problem.Detail)
	return *problem
}

// errOf drops the value of a call whose error is all that matters.
func errOf[T any](_ T, err error) error { return err }

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func assertCounts(t *testing.T, r *rig.Rig, saleID, sku string, available, held, sold int64) {
	t.Helper()
	assert.Equal(t, sale.Whereabouts{Available: available, Held: held, Sold: sold}, r.Counts(saleID, sku))
}

// stall keeps anything from being committed for the sale until release is called.
func stall(t *testing.T, r *rig.Rig, saleID string) (release func()) {
	tx, err := r.DB.Begin(t.Context())
	require.NoError(t, err)
	_, err = tx.Exec(t.Context(), `SELECT FROM partitions WHERE id = (SELECT partition FROM sales WHERE id = $1) FOR UPDATE`, saleID)
	require.NoError(t, err)
	release = sync.OnceFunc(func() { require.NoError(t, tx.Rollback(context.Background())) })
	t.Cleanup(release)
	return release
}

// enqueue returns the request that looks the attempt up.
func enqueue(t *testing.T, c *client.Client, attempt client.Request) client.Request {
	t.Helper()
	response, err := c.Do(t.Context(), attempt.With("Prefer", "respond-async"))
	require.NoError(t, err)
	require.Equal(t, 202, response.Status)
	return client.Get(response.Header.Get("Location"), nil)
}

// expire ends a hold now, by the same path as when its time comes.
func expire(r *rig.Rig, id sale.OrderID) {
	r.Exec(`WITH o AS (UPDATE orders SET expires_at = now() WHERE id = $1 RETURNING *)
		INSERT INTO deadlines (due_at, sale, size, first_order, last_order) SELECT expires_at, sale, 1, id, id FROM o`, id.String())
	r.Await(id, sale.Expired)
}

func post(r *rig.Rig, path, body string) error {
	return errOf(r.Admin.Do(context.Background(), rig.Raw("POST", path, body).With("Idempotency-Key", sale.NewID().String())))
}
