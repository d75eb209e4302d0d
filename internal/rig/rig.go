// Package rig gives each test an installation of its own on real servers: a
// fresh database, and with it fresh streams and Redis keys.
package rig

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/settings"
	"github.com/onsale/onsale/shared/postgres"
)

// The secrets of every rig.
const (
	AdminKey    = "admin-key-for-tests-0123456789abcdef"
	ShopKey     = "shop-key-for-tests-0123456789abcdef"
	BuyerSecret = "buyer-secret-for-tests-0123456789abcdef"
)

// Partitions is fewer than the default, which makes a rig quicker to start.
const Partitions = 4

var (
	scratch   string
	servers   *local.Servers
	databases atomic.Int64

	startServers = sync.OnceValue(func() (err error) {
		servers, err = local.Start(context.Background(), filepath.Join(scratch, "servers"))
		return err
	})
	build = sync.OnceValues(func() ([]byte, error) {
		return exec.Command("go", "build", "-o", filepath.Join(scratch, "onsale"), "github.com/onsale/onsale/cmd/onsale").CombinedOutput()
	})
)

// Main is the TestMain of a package that uses rigs. Its tests share one set of
// servers, so a test that breaks a server must start its own; see On.
func Main(m *testing.M) {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	// Tests would otherwise get the developer's own settings and installation.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ONSALE_") {
			_ = os.Unsetenv(name)
		}
	}
	var err error
	if scratch, err = os.MkdirTemp("", "onsale-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
	if servers != nil {
		if err := servers.Stop(); err != nil {
			panic(err)
		}
	}
}

// Binary builds the onsale command, once, and returns its path.
func Binary(t testing.TB) string {
	output, err := build()
	require.NoError(t, err, "%s", output)
	return filepath.Join(scratch, "onsale")
}

// Rig is one installation.
type Rig struct {
	// Node is the process that New started.
	*Node
	*settings.Connections
	URLs settings.Stores
	// DB is for looking, or tampering, behind onsale's back.
	DB *pgxpool.Pool

	t testing.TB
}

// New returns an installation with all roles running under the given flags.
func New(t testing.TB, flags ...string) *Rig {
	r := Bare(t)
	r.Node = r.Start(flags...)
	return r
}

// Bare returns an installation with nothing running.
func Bare(t testing.TB) *Rig {
	require.NoError(t, startServers())
	name := fmt.Sprintf("test%d", databases.Add(1))
	conn, err := pgx.Connect(t.Context(), servers.Postgres.URL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name)
	require.NoError(t, errors.Join(err, conn.Close(t.Context())))

	database, err := url.Parse(servers.Postgres.URL)
	require.NoError(t, err)
	database.Path = name
	return On(t, settings.Stores{PostgresURL: database.String(), RedisURL: servers.Redis.URL, NATSURL: servers.NATS.URL})
}

// On is Bare on servers that the test has started itself.
func On(t testing.TB, urls settings.Stores) *Rig {
	r := &Rig{URLs: urls, t: t}
	var err error
	r.Connections, err = urls.Connect(t.Context(), settings.Streams{StreamMB: 8},
		func(db *postgres.Store) error { return db.Migrate(t.Context(), Partitions) })
	require.NoError(t, err)
	t.Cleanup(r.Close)
	r.DB, err = pgxpool.New(context.Background(), urls.PostgresURL)
	require.NoError(t, err)
	t.Cleanup(r.DB.Close)
	return r
}

// Env is the environment in which the onsale command uses this installation.
func (r *Rig) Env() []string {
	env := append(os.Environ(),
		"ONSALE_POSTGRES_URL="+r.URLs.PostgresURL, "ONSALE_REDIS_URL="+r.URLs.RedisURL, "ONSALE_NATS_URL="+r.URLs.NATSURL,
		"ONSALE_ADMIN_KEY="+AdminKey, "ONSALE_SHOP_KEY="+ShopKey, "ONSALE_BUYER_SECRET="+BuyerSecret,
		fmt.Sprint("ONSALE_PARTITIONS=", Partitions), "ONSALE_STREAM_MB=8", "ONSALE_NATS_SYNCED=true")
	if r.Node != nil {
		env = append(env, "ONSALE_URL="+r.URL)
	}
	return env
}
