package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/internal/settings"
	"github.com/onsale/onsale/test/chaos/audit"
)

const (
	gateway, reserver, writer = "gateway", "reserver", "writer"
	postgres, redis, nats     = "PostgreSQL", "Redis", "NATS"

	// patience tells a stall from a busy machine. It is no claim about speed.
	patience = time.Minute
)

var (
	roles  = []string{gateway, reserver, writer}
	stores = []string{postgres, redis, nats}
)

// world is two nodes of each role, their servers, and the means to hurt them.
// Only the test's own goroutine uses it.
type world struct {
	*rig.Rig
	t                   *testing.T
	random              *rand.Rand
	dir, binary, skewed string

	servers    map[string]*local.Server
	natsServer *process
	nodes      map[string][2]*node
	redis      *goredis.Client
	js         jetstream.JetStream
	crowd      *crowd

	losses []audit.Span
	// pause is the longest that the current fault has kept awaitSelling waiting.
	pause time.Duration
}

func newWorld(t *testing.T, skews bool) *world {
	w := &world{
		t: t, random: rand.New(rand.NewPCG(*seed, 0)), dir: t.TempDir(), binary: buildOnsale(t),
		servers: map[string]*local.Server{}, nodes: map[string][2]*node{},
	}
	if skews {
		w.skewed = buildSkewed(t)
	}
	t.Cleanup(func() {
		for _, server := range w.servers {
			server.Kill()
		}
	})
	w.startServer(postgres)
	w.startServer(redis)
	natsURL := w.startNATS()
	w.Rig = rig.On(t, settings.Stores{PostgresURL: w.servers[postgres].URL, RedisURL: w.servers[redis].URL, NATSURL: natsURL})

	w.exec(removed(t).statements...)

	options, err := goredis.ParseURL(w.URLs.RedisURL)
	require.NoError(t, err)
	w.redis = goredis.NewClient(options)
	t.Cleanup(func() { _ = w.redis.Close() })
	conn, err := natsgo.Connect(natsURL, natsgo.MaxReconnects(-1), natsgo.ReconnectWait(50*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	w.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	require.NoError(t, err)

	for _, role := range roles {
		w.nodes[role] = [2]*node{w.newNode(role, 0), w.newNode(role, 1)}
	}
	return w
}

func (w *world) startServer(store string) {
	start := local.StartRedis
	if store == postgres {
		start = local.StartPostgres
	}
	server, err := start(w.t.Context(), filepath.Join(w.dir, store))
	require.NoError(w.t, err)
	w.servers[store] = server
}

// startNATS runs NATS as a process, since the embedded one cannot be killed.
func (w *world) startNATS() (url string) {
	address, monitor, config := w.freeAddress(), w.freeAddress(), filepath.Join(w.dir, "nats.conf")
	require.NoError(w.t, os.WriteFile(config, fmt.Appendf(nil,
		"listen: %q\nhttp: %q\njetstream { store_dir: %q, sync_interval: always }\n",
		address, monitor, filepath.Join(w.dir, nats)), 0o600))
	w.natsServer = &process{
		w: w, name: nats, binary: goTool(w.t, "tool", "-n", "nats-server"),
		args: []string{"--config", config}, ready: "http://" + monitor + "/healthz",
	}
	w.natsServer.start()
	return "nats://" + address
}

func (w *world) freeAddress() string {
	port, err := local.FreePort()
	require.NoError(w.t, err)
	return "127.0.0.1:" + strconv.Itoa(port)
}

// pair returns the role's nodes in random order.
func (w *world) pair(role string) (victim, spare *node) {
	i := w.random.IntN(2)
	return w.nodes[role][i], w.nodes[role][1-i]
}

// within reports whether the condition came true in time.
func within(limit time.Duration, condition func() bool) bool {
	for end := time.Now().Add(limit); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

func (w *world) await(what string, condition func() bool) {
	w.t.Helper()
	require.True(w.t, within(patience, condition), "STALLED: waited %s for %s", patience, what)
}

// awaitSelling waits until each partition has decided an attempt sent from now on.
func (w *world) awaitSelling() {
	w.t.Helper()
	since := time.Now()
	for partition := range rig.Partitions {
		w.await(fmt.Sprint("partition ", partition, " to sell"), func() bool {
			return w.crowd.decided[partition].Load() > since.UnixNano()
		})
	}
	w.pause = max(w.pause, time.Since(since))
}

// exists reports whether the query finds a row. A failure counts as no, since
// PostgreSQL may just have been crashed.
func (w *world) exists(query string, args ...any) (found bool) {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	return w.DB.QueryRow(ctx, `SELECT EXISTS (`+query+`)`, args...).Scan(&found) == nil && found
}
