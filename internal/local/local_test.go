package local_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
)

// parentDir makes the test binary a parent of servers, for a test to kill.
const parentDir = "LOCAL_TEST_PARENT_DIR"

func TestMain(m *testing.M) {
	dir := os.Getenv(parentDir)
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := local.Start(context.Background(), dir)
	if err != nil {
		panic(err)
	}
	fmt.Println(strings.Join(urls(s), " "))
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = s.Stop()
}

func TestServers(t *testing.T) {
	ctx := t.Context()
	closed := filepath.Join(t.TempDir(), "closed to others")
	require.NoError(t, os.Mkdir(closed, 0o700))
	dir := filepath.Join(closed, strings.Repeat("long name ", 15))
	s := start(t, dir)

	t.Run("a folder has one user at a time", func(t *testing.T) {
		_, err := local.Start(ctx, dir)
		require.ErrorIs(t, err, local.ErrInUse)
	})

	t.Run("the secret is needed", func(t *testing.T) {
		_, err := pgx.Connect(ctx, "postgres://postgres:guess@"+host(t, s.Postgres.URL)+"/onsale")
		require.ErrorContains(t, err, "password authentication failed")
		stranger := redis.NewClient(&redis.Options{Addr: host(t, s.Redis.URL)})
		defer stranger.Close()
		require.ErrorContains(t, stranger.Ping(ctx).Err(), "NOAUTH")
		_, err = nats.Connect(host(t, s.NATS.URL))
		require.ErrorIs(t, err, nats.ErrAuthorization)
	})

	t.Run("Ctrl-C does not reach the children", func(t *testing.T) {
		for _, server := range []*local.Server{s.Postgres, s.Redis} {
			group, err := syscall.Getpgid(server.PID)
			require.NoError(t, err)
			require.NotEqual(t, syscall.Getpgrp(), group)
		}
	})

	_, err := postgres(t, s).Exec(ctx, "CREATE TABLE kept AS SELECT 'é' AS word")
	require.NoError(t, err)
	_, err = streams(t, s).CreateStream(ctx, jetstream.StreamConfig{Name: "kept"})
	require.NoError(t, err)

	// Data and URLs survive a crash, and then a clean stop.
	s.Postgres.Kill()
	s.Redis.Kill()
	s.NATS.Kill()
	before := urls(s)
	for range 2 {
		require.NoError(t, s.Stop())
		s = start(t, dir)
		require.Equal(t, before, urls(s))
		var letters int
		require.NoError(t, postgres(t, s).QueryRow(ctx, "SELECT length(word) FROM kept").Scan(&letters))
		require.Equal(t, 1, letters)
		_, err = streams(t, s).Stream(ctx, "kept")
		require.NoError(t, err)
	}

	info, err := os.Stat(closed)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
}

func TestServersDieWithTheirParent(t *testing.T) {
	dir := t.TempDir()
	startAndKill := func() []string {
		parent := exec.Command(os.Args[0])
		parent.Env = append(os.Environ(), parentDir+"="+dir)
		parent.Stderr = os.Stderr
		_, err := parent.StdinPipe()
		require.NoError(t, err)
		out, err := parent.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, parent.Start())
		line, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		require.NoError(t, parent.Process.Kill())
		require.Error(t, parent.Wait())
		return strings.Fields(line)
	}

	first := startAndKill()
	require.Equal(t, first, startAndKill(), "a restart straight after kill -9")
	for _, server := range first {
		addr := host(t, server)
		require.Eventually(t, func() bool {
			conn, err := net.Dial("tcp", addr)
			if err == nil {
				conn.Close()
			}
			return err != nil
		}, 30*time.Second, 20*time.Millisecond, "%s still listens", addr)
	}
}

func TestATakenPortIsReplaced(t *testing.T) {
	dir := t.TempDir()
	first, err := local.StartNATS(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, first.Stop())
	squatter, err := net.Listen("tcp", host(t, first.URL))
	require.NoError(t, err)
	defer squatter.Close()

	second, err := local.StartNATS(t.Context(), dir)
	require.NoError(t, err)
	require.NotEqual(t, first.URL, second.URL)
	require.NoError(t, second.Stop())
}

func TestFindSaysHowToInstall(t *testing.T) {
	_, err := local.Find("no-such-server")
	require.Error(t, err)
	require.Regexp(t, `(install|conda-forge) no-such-server$`, err.Error())
}

func start(t *testing.T, dir string) *local.Servers {
	t.Helper()
	s, err := local.Start(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Stop()) })
	return s
}

func urls(s *local.Servers) []string { return []string{s.Postgres.URL, s.Redis.URL, s.NATS.URL} }

func host(t *testing.T, rawURL string) string {
	t.Helper()
	u, err := url.Parse(rawURL)
	require.NoError(t, err)
	return u.Host
}

func postgres(t *testing.T, s *local.Servers) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.Postgres.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func streams(t *testing.T, s *local.Servers) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(s.NATS.URL, nats.NoReconnect())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}
