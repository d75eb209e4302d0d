package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
)

// Process is a program that ends with its test at the latest.
type Process struct {
	t       testing.TB
	cmd     *exec.Cmd
	logPath string
	done    chan struct{}
}

// Spawn starts a program, which gets the farewell signal when the test ends. If
// the test has failed, the end of the program's output is shown.
func Spawn(t testing.TB, cmd *exec.Cmd, farewell syscall.Signal) *Process {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	name := filepath.Base(cmd.Path) + " " + strings.Join(cmd.Args[1:], " ")
	wait, err := local.Tether(cmd, farewell)
	require.NoError(t, err)

	p := &Process{t: t, cmd: cmd, logPath: log.Name(), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = wait() // ExitCode reports it.
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(farewell) // It may have exited.
		<-p.done
		if text := p.Log(); t.Failed() && text != "" {
			t.Logf("the log of %s ends with:\n%s", name, text[max(0, len(text)-2000):])
		}
	})
	return p
}

// Log is all that the program has written.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	require.NoError(p.t, err)
	return string(text)
}

// Pid is the id of the process, and of its group.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Signal requires the program to be running.
func (p *Process) Signal(signal syscall.Signal) {
	require.NoError(p.t, p.cmd.Process.Signal(signal), "the process ended by itself")
}

// Freeze suspends the program until Thaw.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Kill returns once the program is dead.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have exited.
	<-p.done
}

// Stop requires a clean exit.
func (p *Process) Stop() {
	p.Signal(syscall.SIGTERM)
	require.Zero(p.t, p.ExitCode())
}

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// ExitCode waits for the program to end.
func (p *Process) ExitCode() int {
	select {
	case <-p.done:
	case <-time.After(Patience):
		require.FailNow(p.t, "the process does not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}
