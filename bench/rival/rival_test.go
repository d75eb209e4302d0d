package rival

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/internal/local"
)

func TestStrategies(t *testing.T) {
	postgresURL, redisURL := startStores(t)
	for _, strategy := range Strategies {
		if strategy.Name == Ceiling {
			continue
		}
		t.Run(strategy.Name, func(t *testing.T) {
			s := serve(t, Config{Strategy: strategy.Name, Pool: 4, PostgresURL: postgresURL, RedisURL: redisURL})

			for _, skus := range [][]string{{"a"}, {"c", "a", "b"}} {
				t.Run(fmt.Sprintf("a flood of %d-line carts", len(skus)), func(t *testing.T) {
					sale := s.createSale(t, `{"sku":"a","stock":50},{"sku":"b","stock":70},{"sku":"c","stock":90}`)
					result, err := load.Run(t.Context(), s.addr, load.Plan{
						Request:     load.NewCrowd().Orders([]load.Cart{{Sale: sale, SKUs: skus}}, "none"),
						Connections: 64, Requests: 300, Insist: true,
					})
					require.NoError(t, err)
					if strategy.Name == NoLock {
						require.Greater(t, result.Count[load.Done], 50)
					} else {
						require.Equal(t, 50, result.Count[load.Done])
					}
					s.awaitOrders(t, sale, result.Count[load.Done])
				})
			}

			t.Run("a cart is all or nothing", func(t *testing.T) {
				sale := s.createSale(t, `{"sku":"a","stock":2},{"sku":"b","stock":1}`)
				s.order(t, http.StatusConflict, sale, "1", `{"sku":"a","quantity":2},{"sku":"b","quantity":2}`)
				s.order(t, http.StatusConflict, sale, "2", `{"sku":"a","quantity":3}`)
				s.order(t, http.StatusCreated, sale, "3", `{"sku":"a","quantity":2},{"sku":"b","quantity":1}`)
				s.order(t, http.StatusConflict, sale, "4", `{"sku":"b","quantity":1}`)
			})

			for name, cart := range map[string]string{
				"line": `{"sku":"a","quantity":1}`,
				"cart": `{"sku":"a","quantity":1},{"sku":"b","quantity":1}`,
			} {
				t.Run("a retried "+name+" takes no stock", func(t *testing.T) {
					sale := s.createSale(t, `{"sku":"a","stock":2},{"sku":"b","stock":2}`)
					first := s.order(t, http.StatusCreated, sale, "1", cart)
					require.Equal(t, first.ID, s.order(t, http.StatusCreated, sale, "1", cart).ID)
					s.order(t, http.StatusCreated, sale, "2", cart)
					require.Equal(t, first.ID, s.order(t, http.StatusCreated, sale, "1", cart).ID, "after sell-out")
					s.order(t, http.StatusUnprocessableEntity, sale, "1", `{"sku":"b","quantity":1}`)
					s.awaitOrders(t, sale, 2)
				})
			}
		})
	}
}

func startStores(t *testing.T) (postgresURL, redisURL string) {
	t.Helper()
	servers, err := local.Start(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, servers.Stop()) })
	return servers.Postgres.URL, servers.Redis.URL
}

type shop struct {
	addr string
	db   *pgx.Conn
}

func serve(t *testing.T, config Config) shop {
	t.Helper()
	db, err := pgx.Connect(t.Context(), config.PostgresURL)
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), "DROP TABLE IF EXISTS orders, stock, units")
	require.NoError(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	done := make(chan error)
	go func() { done <- Serve(t.Context(), l, config) }()
	t.Cleanup(func() {
		assert.NoError(t, <-done)
		assert.NoError(t, db.Close(context.Background()))
	})
	return shop{addr: l.Addr().String(), db: db}
}

func (s shop) call(t *testing.T, want int, method, path, key, body string) []byte {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, "http://"+s.addr+path, strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Idempotency-Key", key)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, want, resp.StatusCode, string(reply))
	return reply
}

func (s shop) createSale(t *testing.T, skus string) string {
	t.Helper()
	id := rand.Text()
	s.call(t, http.StatusCreated, http.MethodPut, "/v1/sales/"+id, "", `{"skus":[`+skus+`]}`)
	return id
}

func (s shop) order(t *testing.T, want int, sale, key, items string) (o order) {
	t.Helper()
	reply := s.call(t, want, http.MethodPost, "/v1/sales/"+sale+"/orders", key, `{"buyer_id":"ann","items":[`+items+`]}`)
	if want == http.StatusCreated {
		require.NoError(t, json.Unmarshal(reply, &o))
	}
	return o
}

func (s shop) awaitOrders(t *testing.T, sale string, want int) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var stored int
		require.NoError(c, s.db.QueryRow(t.Context(), "SELECT count(*) FROM orders WHERE sale = $1", sale).Scan(&stored))
		require.Equal(c, want, stored)
	}, 30*time.Second, 10*time.Millisecond)
}
