package cluster

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/rig"
)

// address is a loopback port.
type address int

func freeAddress(t *testing.T) address {
	port, err := local.FreePort()
	require.NoError(t, err)
	return address(port)
}

func (a address) String() string { return "127.0.0.1:" + strconv.Itoa(int(a)) }

func (a address) await(t *testing.T) {
	eventually(t, func(c *assert.CollectT) {
		conn, err := net.Dial("tcp", a.String())
		require.NoError(c, err)
		require.NoError(c, conn.Close())
	})
}

// patience allows for an election on a busy machine.
const patience = 2 * rig.Patience

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 50*time.Millisecond)
}

func find(t *testing.T, program string) string {
	path, err := local.Find(program)
	require.NoError(t, err)
	return path
}

// writeFile puts a file in a folder of its own, and returns its path.
func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
