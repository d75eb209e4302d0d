package lab

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/onsale/onsale/internal/local"
)

// A child is a running program.
type child struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error // set before done is closed
	peak atomic.Uint64
}

// command sees the shop's ONSALE_* variables and nothing of this process's own
// environment.
func (s *Shop) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, slices.Clone(s.env)
	return cmd
}

func (s *Shop) spawn(cmd *exec.Cmd) (*child, error) {
	cmd.Stderr = s.log
	if cmd.Stdout == nil {
		cmd.Stdout = s.log
	}
	wait, err := local.Tether(cmd, syscall.SIGKILL)
	if err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.err = wait()
	}()
	go c.watchMemory()
	return c, nil
}

// watchMemory samples, because the peak in the exit status is of no use: on
// Linux it starts at this process's own. The first samples come quickly, so
// that a short command gets some.
func (c *child) watchMemory() {
	p := process.Process{Pid: int32(c.cmd.Process.Pid)}
	for pause := time.Millisecond; ; pause = min(pause+time.Millisecond, 20*time.Millisecond) {
		select {
		case <-time.After(pause):
			if memory, err := p.MemoryInfo(); err == nil {
				c.peak.Store(max(c.peak.Load(), memory.RSS))
			}
		case <-c.done:
			return
		}
	}
}

func (c *child) peakMB() float64 { return float64(c.peak.Load()) / 1e6 }

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // fails only if it has exited
	<-c.done
}

// Usage is what a command took.
type Usage struct {
	Elapsed time.Duration
	PeakMB  float64
}

// Command runs an onsale admin command, which must succeed. With a nil out,
// its output goes to the log.
func (s *Shop) Command(ctx context.Context, out io.Writer, args ...string) (Usage, error) {
	cmd := s.command(s.lab.onsale, args...)
	cmd.Stdout = out
	start := time.Now()
	c, err := s.spawn(cmd)
	if err != nil {
		return Usage{}, err
	}
	defer context.AfterFunc(ctx, c.kill)()
	<-c.done
	if c.err != nil {
		return Usage{}, fmt.Errorf("onsale %v: %w", args, c.err)
	}
	return Usage{Elapsed: time.Since(start), PeakMB: c.peakMB()}, nil
}
