package admin

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/internal/settings"
)

func TestMain(m *testing.M) { rig.Main(m) }

func execute(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	command, err := kong.Must(new(Commands), kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(&out, (*io.Writer)(nil))).Parse(args)
	if err == nil {
		err = command.Run()
	}
	return out.String(), err
}

func exitCode(err error) int {
	if coded, ok := errors.AsType[cannotCheck](err); ok {
		return coded.ExitCode()
	} else if err != nil {
		return 1
	}
	return 0
}

// operator runs commands on an installation, which they find as they would
// find `onsale dev`.
type operator struct {
	*rig.Rig
	t   *testing.T
	dir string
}

func newOperator(t *testing.T) operator {
	r := rig.New(t)
	secrets := settings.Secrets{AdminKey: []string{rig.AdminKey}, BuyerSecret: []string{rig.BuyerSecret}}
	return operator{r, t, devDir(t, settings.Dev{URL: r.URL, Stores: r.URLs, Secrets: secrets})}
}

func devDir(t *testing.T, dev settings.Dev) string {
	dir := settings.Dir{Dir: t.TempDir()}
	require.NoError(t, dir.Save(dev))
	return dir.Dir
}

// try splits the line at spaces, and adds the other arguments whole.
func (o operator) try(line string, args ...string) (string, error) {
	return execute(o.t.Context(), append(append(strings.Fields(line), args...), "--dir", o.dir)...)
}

func (o operator) run(line string, args ...string) string {
	o.t.Helper()
	out, err := o.try(line, args...)
	require.NoError(o.t, err, line)
	return out
}

func (o operator) fails(message, line string, args ...string) {
	o.t.Helper()
	_, err := o.try(line, args...)
	assert.ErrorContains(o.t, err, message, line)
}

func result[T any](o operator, line string, args ...string) (value T) {
	o.t.Helper()
	require.NoError(o.t, json.Unmarshal([]byte(o.run(line, append(args, "--json")...)), &value))
	return value
}

func tempFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestEveryCommandHasAnExampleAndJSON(t *testing.T) {
	for _, command := range kong.Must(new(Commands)).Model.Leaves(false) {
		assert.Contains(t, command.Detail, "\n  onsale "+command.Path())
		var flags []string
		for _, flag := range command.Flags {
			flags = append(flags, flag.Name)
		}
		assert.Contains(t, flags, "json", command.Path())
	}
}

func TestWhereTheKeyOfDevGoes(t *testing.T) {
	const own = "http://dev.invalid:8080"
	dir := settings.Dir{Dir: devDir(t, settings.Dev{URL: own, Secrets: settings.Secrets{AdminKey: []string{"new", "old"}}})}
	for url, sent := range map[string]bool{
		"": true, own + "/": true, "http://127.0.0.1:9": true, "http://localhost:9": true, "http://[::1]:9": true,
		"https://shop.invalid": false, "http://dev.invalid:8081": false, "http://127.0.0.1@shop.invalid": false,
	} {
		// This only settles the settings; nothing is dialled.
		gateway, err := (&remote{URL: url, Dir: dir}).connect()
		if sent {
			require.NoError(t, err, url)
			assert.Equal(t, "new", gateway.Credential)
		} else {
			assert.ErrorContains(t, err, "set ONSALE_ADMIN_KEY", url)
		}
	}
}

func TestConnecting(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	assert.Contains(t, o.run("console"), o.URL+"/console/#token=")
	o.run("sale list --admin-key", rig.AdminKey+",retired")
	o.fails("check ONSALE_ADMIN_KEY", "console --admin-key", rig.ShopKey)
	o.fails("must look like", "sale list --url localhost:8080")
	o.fails("set ONSALE_REDIS_URL, ONSALE_NATS_URL", "reconcile --postgres-url", o.URLs.PostgresURL)
	o.Stop()
	o.fails("start one with `onsale dev`", "sale list")
}

func TestReconcile(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run("sale apply ../examples/concert.yaml")
	o.MustBuy("concert", "alice", "poster", 1)
	o.Stop()
	assert.Contains(t, o.run("reconcile"), "Everything is consistent")
	assert.Equal(t, rig.Partitions+1, strings.Count(o.run("status"), "\n"))

	o.Exec(`UPDATE pools SET available = available - 7, sold = sold + 7 WHERE name = 'poster'`)
	for range 2 {
		out, err := o.try("reconcile --sale concert")
		assert.Equal(t, 1, exitCode(err))
		assert.Regexp(t, `poster.* 7 +0 +\+7 +--repair: \w`, out)
	}
	assert.Contains(t, o.run("reconcile --repair"), "REPAIRED")
	o.RequireConsistent()

	_, err := o.try("reconcile --sale nothing")
	assert.Equal(t, 2, exitCode(err))
	_, err = execute(t.Context(), "reconcile", "--dir", t.TempDir())
	assert.Equal(t, 2, exitCode(err))
}
