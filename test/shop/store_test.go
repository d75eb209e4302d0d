package shop

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

var building sync.Mutex

// storefrontBinary builds the example next to the onsale command.
func storefrontBinary(t *testing.T) string {
	building.Lock()
	defer building.Unlock()
	path := filepath.Join(filepath.Dir(rig.Binary(t)), "storefront")
	if _, err := os.Stat(path); err != nil {
		output, err := exec.Command("go", "build", "-o", path, "../../examples/storefront").CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return path
}

// program is a process whose output a test can wait for.
type program struct {
	*rig.Process
	t *testing.T
}

func launch(t *testing.T, cmd *exec.Cmd) *program {
	return &program{rig.Spawn(t, cmd, syscall.SIGTERM), t}
}

// await returns what the pattern's group matches, once the output has it.
func (p *program) await(pattern string) string {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	require.EventuallyWithT(p.t, func(c *assert.CollectT) { assert.Regexp(c, expression, p.Log()) }, 2*rig.Patience, 20*time.Millisecond)
	return expression.FindStringSubmatch(p.Log())[1]
}

// store is the example storefront on an installation of its own.
type store struct {
	*rig.Rig
	backend *program
	address string
	// meddler, if set, stands between the storefront and the gateway.
	meddler atomic.Pointer[meddler]
}

type meddler func(w http.ResponseWriter, r *http.Request, gateway http.Handler)

func (s *store) meddle(m meddler) { s.meddler.Store(&m) }

// openStore sells the given definition as the sale "drop".
func openStore(t *testing.T, definition string, roles ...string) *store {
	s := &store{Rig: rig.New(t, append(roles, "--cors-origins", "http://127.0.0.1:*")...)}
	s.PutSale("drop", definition)
	target, err := url.Parse(s.URL)
	require.NoError(t, err)
	gateway := httputil.NewSingleHostReverseProxy(target)
	s.meddle(func(w http.ResponseWriter, r *http.Request, gateway http.Handler) { gateway.ServeHTTP(w, r) })
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.meddler.Load())(w, r, gateway) }))
	t.Cleanup(front.Close)

	cmd := exec.Command(storefrontBinary(t))
	cmd.Env = append(s.Env(), "ONSALE_URL="+front.URL, "SHOP_LISTEN=127.0.0.1:0", "SHOP_SALE=drop")
	s.backend = launch(t, cmd)
	s.address = s.backend.await(`Storefront: (\S+)\n`)
	return s
}
