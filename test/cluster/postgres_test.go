package cluster

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

// pooler is PgBouncer in transaction mode, with few server connections, handed
// out in turn so that nothing can get by on meeting the same one twice.
type pooler struct {
	*rig.Process
	at          address
	config, url string
}

func startPooler(t *testing.T, database string) *pooler {
	u, err := url.Parse(database)
	require.NoError(t, err)
	secret, _ := u.User.Password()
	p := &pooler{at: freeAddress(t)}
	p.config = writeFile(t, "pgbouncer.ini", fmt.Sprintf(`[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
max_client_conn = 300
log_connections = 0
log_disconnections = 0
`, u.Hostname(), u.Port(), p.at, writeFile(t, "users", fmt.Sprintf("%q %q\n", u.User.Username(), secret))))
	u.Host = p.at.String()
	p.url = u.String()
	p.start(t)
	return p
}

func (p *pooler) start(t *testing.T) {
	cmd := exec.Command(find(t, "pgbouncer"), p.config)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	p.Process = rig.Spawn(t, cmd, syscall.SIGKILL)
	p.at.await(t)
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pooler := startPooler(t, s.URLs.PostgresURL)
	s = s.with(t, "ONSALE_POSTGRES_URL="+pooler.url)
	// There are more of them than the pooler has connections.
	members := s.migrateAtOnce(4)
	c := s.newCrowd(members...).arrive()

	s.PutSale("paid", `{"hold_seconds": 1, "skus": [{"sku": "seat", "stock": 5}]}`)
	order := s.MustBuy("paid", "ada", "seat", 2)
	s.Await(order.ID, sale.Expired)
	_, err := s.Act(order.ID, sale.Confirm, "")
	require.NoError(t, err)

	s.Exec(`UPDATE pools SET available = available + 1, sold = sold - 1 WHERE sale = (SELECT ref FROM sales WHERE id = 'paid')`)
	require.Equal(t, 1, s.run("reconcile").ExitCode())
	s.reconcile("--repair")
	require.Equal(t, sale.Whereabouts{Available: 3, Sold: 2}, s.Counts("paid", "seat"))
	c.requireNoFailures()

	c.through("kill -9 and restart of PgBouncer", func() {
		pooler.Kill()
		// It stays away until no process is ready and every lease has run out.
		for _, m := range members {
			eventually(t, func(c *assert.CollectT) { assert.Error(c, m.ready()) })
		}
		eventually(t, func(c *assert.CollectT) {
			assert.Zero(c, s.Number(`SELECT count(*) FROM reservers WHERE lease_until > now()`))
		})
		pooler.start(t)
	})
	c.sellOut()
}

func TestSynchronousCommitIsTurnedBackOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Exec(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`)
	// Deferred triggers see the setting as it is at the commit.
	s.Exec(`
		CREATE TABLE witnessed (relation text, setting text);
		CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO witnessed VALUES (TG_TABLE_NAME, current_setting('synchronous_commit'));
			RETURN NULL;
		END $$`)
	tables := []string{"partitions", "sales", "pools", "orders", "ledger", "outcomes"}
	for _, table := range tables {
		s.Exec(`CREATE CONSTRAINT TRIGGER witness AFTER INSERT OR UPDATE ON ` + table + ` INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION witness()`)
	}
	gateway := s.gateway()
	assert.Contains(t, gateway.Log(), "PostgreSQL has synchronous_commit = off")

	c := s.newCrowd(gateway).arrive()
	s.PutSale("paid", `{"hold_seconds": 1, "skus": [{"sku": "seat", "stock": 5}]}`)
	order := s.MustBuy("paid", "ada", "seat", 1)
	s.Await(order.ID, sale.Expired)
	for _, action := range []sale.Action{sale.Confirm, sale.Refund} {
		_, err := s.Act(order.ID, action, "")
		require.NoError(t, err)
	}
	c.sellOut()

	rows, _ := s.DB.Query(t.Context(), `SELECT relation FROM witnessed GROUP BY relation HAVING every(setting = 'on')`)
	durable, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	assert.ElementsMatch(t, tables, durable)
}

// alterSystem changes a setting of the site's own PostgreSQL.
func (s *site) alterSystem(name, value string) {
	s.Exec(fmt.Sprintf(`ALTER SYSTEM SET %s = '%s'`, name, value))
	s.Exec(`SELECT pg_reload_conf()`)
	eventually(s.t, func(c *assert.CollectT) {
		assert.EqualValues(c, 1, s.Number(`SELECT count(*) WHERE current_setting($1) = $2`, name, value))
	})
}

func TestWarningsAtStart(t *testing.T) {
	t.Parallel()
	s := newSiteWithPostgres(t, t.TempDir())
	warnings := func(settings ...string) string {
		writer := s.with(t, settings...).serve("writer")
		writer.Stop()
		return writer.Log()
	}
	assert.NotContains(t, warnings(), "PostgreSQL has")

	log := warnings("ONSALE_NATS_URL="+startNATS(t, "max_payload: 256KB").url(), "ONSALE_NATS_SYNCED=false")
	assert.Contains(t, log, "max_payload under 1MB")
	assert.Contains(t, log, "sync_interval: always")

	for _, name := range []string{"fsync", "full_page_writes", "autovacuum"} {
		s.alterSystem(name, "off")
		assert.Contains(t, warnings(), name+" = off")
	}

	standby, err := pgconn.Connect(t.Context(), s.URLs.PostgresURL+"&replication=true")
	require.NoError(t, err)
	defer standby.Close(t.Context())
	assert.Contains(t, warnings(), "only asynchronous standbys")

	s.alterSystem("synchronous_commit", "local")
	s.alterSystem("synchronous_standby_names", "standby")
	assert.Contains(t, warnings(), "synchronous_commit = local")
}
