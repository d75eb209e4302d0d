package cluster

import (
	"maps"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/rig"
)

// site is an installation whose roles run as processes of the real binary. The
// rig's own connections only look at PostgreSQL.
type site struct {
	*rig.Rig
	t   *testing.T
	env []string
}

// newSite uses the shared servers, except where a setting names another.
func newSite(t *testing.T, settings ...string) *site {
	r := rig.Bare(t)
	return &site{Rig: r, t: t, env: append(r.Env(), settings...)}
}

// newSiteWithPostgres has a PostgreSQL of its own in dir.
func newSiteWithPostgres(t *testing.T, dir string) *site {
	server, err := local.StartPostgres(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	urls := rig.Bare(t).URLs
	urls.PostgresURL = server.URL
	r := rig.On(t, urls)
	return &site{Rig: r, t: t, env: r.Env()}
}

// with returns the same installation under other settings.
func (s *site) with(t *testing.T, settings ...string) *site {
	return &site{Rig: s.Rig, t: t, env: slices.Concat(s.env, settings)}
}

func (s *site) run(args ...string) *rig.Process {
	cmd := exec.Command(rig.Binary(s.t), args...)
	cmd.Env = s.env
	return rig.Spawn(s.t, cmd, syscall.SIGKILL)
}

// member is one `onsale serve`.
type member struct {
	*rig.Process
	*rig.Node
	t *testing.T
}

// launch does not wait for the process to come up.
func (s *site) launch(args ...string) *member {
	listen := freeAddress(s.t).String()
	return &member{s.run(append([]string{"serve", "--listen", listen}, args...)...), rig.Dial("http://" + listen), s.t}
}

func (m *member) Stop() { m.Process.Stop() }

func (m *member) ready() error {
	_, err := m.Public.Do(m.t.Context(), client.Get("/readyz", nil))
	return err
}

func (m *member) awaitReady() {
	eventually(m.t, func(c *assert.CollectT) { assert.NoError(c, m.ready()) })
}

func (s *site) serve(args ...string) *member {
	m := s.launch(args...)
	m.awaitReady()
	return m
}

// gateway is serve for the process through which the test makes its own calls.
func (s *site) gateway(args ...string) *member {
	m := s.serve(args...)
	s.Node = m.Node
	return m
}

// awaitShares waits until the live reservers own this many partitions each.
func (s *site) awaitShares(want ...int) {
	s.t.Helper()
	eventually(s.t, func(c *assert.CollectT) {
		partitions, err := s.Postgres.Partitions(s.t.Context())
		require.NoError(c, err)
		shares := map[string]int{}
		for _, p := range partitions {
			require.NotEmpty(c, p.Owner, "partition %d", p.ID)
			shares[p.Owner]++
		}
		assert.ElementsMatch(c, want, slices.Collect(maps.Values(shares)))
	})
}

func (s *site) partitionOf(saleID string) int {
	at, err := s.Postgres.FindSale(s.t.Context(), saleID)
	require.NoError(s.t, err)
	return at.Partition
}

// emptyDatabase undoes the rig's migration.
func (s *site) emptyDatabase() { s.Exec(`DROP SCHEMA public CASCADE; CREATE SCHEMA public`) }

// reconcile requires exit 0, and returns what the command printed.
func (s *site) reconcile(args ...string) string {
	s.t.Helper()
	p := s.run(append([]string{"reconcile"}, args...)...)
	require.Zero(s.t, p.ExitCode())
	return p.Log()
}
