package shop

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
)

func TestRunScriptTiesTheStorefrontToDev(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "onsale run ")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	run := func(shopAddress string) *program {
		cmd := exec.Command("../../scripts/run.sh", "--dir", dir, "--listen", "127.0.0.1:0", "--partitions", "1")
		cmd.Env = append(os.Environ(), "BIN="+filepath.Dir(storefrontBinary(t)), "SHOP_LISTEN="+shopAddress)
		return launch(t, cmd)
	}
	get := func(url, path string) error {
		_, err := client.New(url, "").Do(t.Context(), client.Get(path, nil))
		return err
	}
	awaitGone := func(url string) {
		require.Eventually(t, func() bool { return get(url, "/") != nil }, rig.Patience, 20*time.Millisecond)
	}

	dev := run("127.0.0.1:0")
	shop := dev.await(`Storefront: (\S+)\n`)
	require.NoError(t, get(shop, "/api/session"))
	require.NoError(t, get(dev.await(`running at (\S+)\n`), "/v1/sales/night-signals"))
	require.NoError(t, syscall.Kill(-dev.Pid(), syscall.SIGINT), "Ctrl-C")
	awaitGone(shop)
	require.Zero(t, dev.ExitCode())

	dev = run("127.0.0.1:0")
	shop = dev.await(`Storefront: (\S+)\n`)
	dev.Kill()
	awaitGone(shop)

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	dev = run(taken.Addr().String())
	dev.await(`(choose another address with SHOP_LISTEN)`)
	require.NoError(t, get(dev.await(`running at (\S+)\n`), "/readyz"))
}
