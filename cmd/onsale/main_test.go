package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/internal/settings"
	"github.com/onsale/onsale/shared/sale"
)

func TestMain(m *testing.M) { rig.Main(m) }

// withoutSettings is the environment, less any that the developer's shell has.
func withoutSettings() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ONSALE_") })
}

type dev struct {
	settings.Dev
	process *os.Process
	wait    func() error
	// welcome is what it printed, down to the curl line.
	welcome string
}

func startDev(t *testing.T, folder string) *dev {
	cmd := exec.Command(rig.Binary(t), "dev", "--demo", "--listen", "127.0.0.1:0")
	cmd.Dir, cmd.Env, cmd.Stderr = folder, withoutSettings(), t.Output()
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	wait, err := local.Tether(cmd, syscall.SIGKILL)
	require.NoError(t, err)
	d := &dev{process: cmd.Process, wait: sync.OnceValue(wait)}
	t.Cleanup(func() {
		_ = d.process.Signal(syscall.SIGTERM) // It may be gone already.
		_ = d.wait()
	})
	for lines := bufio.NewScanner(stdout); !strings.Contains(d.welcome, "curl "); d.welcome += lines.Text() + "\n" {
		require.True(t, lines.Scan(), "it stopped after printing: %s", d.welcome)
	}
	d.Dev, err = settings.Dir{Dir: filepath.Join(folder, ".onsale")}.Load()
	require.NoError(t, err)
	return d
}

// buy sends what the printed curl line would.
func (d *dev) buy(t *testing.T) sale.Order {
	quoted := strings.Split(d.welcome[strings.Index(d.welcome, "curl "):], "'")
	buyer := client.New(d.URL, strings.TrimPrefix(quoted[1], "Authorization: Bearer "))
	name, value, _ := strings.Cut(quoted[3], ": ")
	order, err := rig.Place(t.Context(), buyer, rig.Raw("POST", strings.TrimPrefix(strings.Fields(quoted[0])[1], d.URL), quoted[5]).With(name, value))
	require.NoError(t, err)
	return order
}

func TestDevKeepsItsDataAndItsServersAlive(t *testing.T) {
	folder := t.TempDir()
	first := startDev(t, folder)
	order := first.buy(t)
	assert.EqualValues(t, 12000, order.Total)
	assert.NotContains(t, first.welcome, first.AdminKey[0])
	info, err := os.Stat(filepath.Join(folder, ".onsale", "env"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())

	options, err := redis.ParseURL(first.RedisURL)
	require.NoError(t, err)
	options.MaxRetries = -1 // A retry would shut down the next Redis too.
	rdb := redis.NewClient(options)
	defer func() { _ = rdb.Close() }()
	_ = rdb.ShutdownNoSave(t.Context()) // The connection ends instead of a reply.
	assert.Equal(t, order, first.buy(t))

	require.NoError(t, first.process.Kill())
	require.Error(t, first.wait())
	require.Eventually(t, func() bool { return rdb.Ping(t.Context()).Err() != nil }, rig.Patience, 50*time.Millisecond, "Redis outlived it")

	second := startDev(t, folder)
	assert.Equal(t, first.Secrets, second.Secrets)
	assert.Equal(t, order, second.buy(t))
	list := exec.Command(rig.Binary(t), "sale", "list")
	list.Dir, list.Env = folder, withoutSettings()
	output, err := list.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "demo")
	require.NoError(t, second.process.Signal(syscall.SIGINT))
	assert.NoError(t, second.wait())
}

func TestServeHasNoDefaultSecrets(t *testing.T) {
	for want, env := range map[string][]string{
		"ONSALE_ADMIN_KEY is not set":        nil,
		"ONSALE_SHOP_KEY is shorter than 32": {"ONSALE_SHOP_KEY=" + rig.ShopKey + ",short"},
		"is the same as ONSALE_ADMIN_KEY":    {"ONSALE_SHOP_KEY=" + rig.AdminKey, "ONSALE_ADMIN_KEY=" + rig.AdminKey},
	} {
		cmd := exec.Command(rig.Binary(t), "serve")
		cmd.Env = append(env, "ONSALE_LISTEN=127.0.0.1:0")
		output, err := cmd.CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), want)
	}
}
