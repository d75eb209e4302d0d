package local

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// Both are long because PostgreSQL may have gigabytes of WAL to replay or
	// to checkpoint.
	startTimeout = 5 * time.Minute
	stopTimeout  = 2 * time.Minute
)

// A Server is one running store. Starting another in the same folder after it
// has exited finds the same data at the same URL, unless the port was taken
// meanwhile.
type Server struct {
	// URL includes the password.
	URL string
	// PID is the server's main process: this one, for the embedded NATS.
	PID int

	name        string
	stop, crash func()
	done        chan struct{}
}

// Stop shuts the server down cleanly and waits for it. Stopping a server that
// has exited does nothing.
func (s *Server) Stop() error {
	s.stop()
	select {
	case <-s.done:
		return nil
	case <-time.After(stopTimeout):
		s.Kill()
		return fmt.Errorf("%s did not stop within %s and was killed", s.name, stopTimeout)
	}
}

// Kill ends the server as a crash would and waits for it. NATS shares this
// process, so it is only stopped.
func (s *Server) Kill() {
	s.crash()
	<-s.done
}

// Done is closed once the server has exited, for whatever reason.
func (s *Server) Done() <-chan struct{} { return s.done }

// await returns once ping succeeds, and kills the server if it never does.
func (s *Server) await(ctx context.Context, ping func(context.Context) error) error {
	err := poll(ctx, startTimeout, func() error {
		select {
		case <-s.done:
			return backoff.Permanent(errors.New("it exited"))
		default:
		}
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		return ping(ctx)
	})
	if err != nil {
		s.Kill()
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	return nil
}

// poll calls try until it succeeds or patience runs out.
func poll(ctx context.Context, patience time.Duration, try func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, try() },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)),
		backoff.WithMaxElapsedTime(patience))
	return err
}
