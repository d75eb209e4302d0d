package cluster

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/rig"
)

// process is a program that ends with its test at the latest.
type process struct {
	t       *testing.T
	cmd     *exec.Cmd
	logPath string
	done    chan struct{}
}

func spawn(t *testing.T, cmd *exec.Cmd) *process {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	name := filepath.Base(cmd.Path) + " " + strings.Join(cmd.Args[1:], " ")
	cmd.Stdout, cmd.Stderr = log, log
	wait, err := local.Tether(cmd, syscall.SIGKILL)
	require.NoError(t, err)

	p := &process{t: t, cmd: cmd, logPath: log.Name(), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = wait() // exitCode reports it.
	}()
	t.Cleanup(func() {
		p.kill()
		if text := p.log(); t.Failed() {
			t.Logf("the log of %s ends with:\n%s", name, text[max(0, len(text)-2000):])
		}
	})
	return p
}

func (p *process) log() string {
	text, err := os.ReadFile(p.logPath)
	require.NoError(p.t, err)
	return string(text)
}

func (p *process) signal(signal syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(signal)) }

func (p *process) freeze() { p.signal(syscall.SIGSTOP) }
func (p *process) thaw()   { p.signal(syscall.SIGCONT) }

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have exited.
	<-p.done
}

// stop requires a clean exit.
func (p *process) stop() {
	p.signal(syscall.SIGTERM)
	require.Zero(p.t, p.exitCode())
}

func (p *process) exitCode() int {
	select {
	case <-p.done:
	case <-time.After(rig.Patience):
		require.FailNow(p.t, "the process does not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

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
