package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// A child is a server that runs as a process of its own.
type child struct {
	name        string
	url         string
	dir         string // receives server.log
	cmd         *exec.Cmd
	stop, crash syscall.Signal
	ping        func(context.Context) error
}

func (c child) start(ctx context.Context) (*Server, error) {
	log, err := os.OpenFile(filepath.Join(c.dir, "server.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c.cmd.Stdout, c.cmd.Stderr = log, log

	wait, err := Tether(c.cmd, c.crash)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", c.name, err)
	}
	// Signalling fails only when the process is already gone.
	s := &Server{
		URL:   c.url,
		PID:   c.cmd.Process.Pid,
		name:  c.name,
		stop:  func() { _ = c.cmd.Process.Signal(c.stop) },
		crash: func() { _ = c.cmd.Process.Signal(c.crash) },
		done:  make(chan struct{}),
	}
	go func() {
		defer close(s.done)
		_ = wait() // the log says why it exited
	}()

	if err := s.await(ctx, c.ping); err != nil {
		if ctx.Err() != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%w; %s ends with:\n%s", err, log.Name(), lastLines(log.Name(), 8))
	}
	return s, nil
}

// occupy opens and locks a server's data folder. The server inherits the open
// folder and with it the lock, which therefore lasts until its last process is
// gone: a start right after a crash waits here for the old server to finish dying.
func occupy(ctx context.Context, dir string) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = poll(ctx, 15*time.Second, func() error {
		return syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	})
	if err != nil {
		folder.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("%s is %w", dir, ErrInUse)
		}
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return folder, nil
}

func lastLines(path string, n int) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		return []byte(err.Error())
	}
	lines := bytes.SplitAfter(bytes.TrimSpace(text), []byte("\n"))
	return bytes.Join(lines[max(0, len(lines)-n):], nil)
}
