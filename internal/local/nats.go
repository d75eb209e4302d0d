package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// StartNATS runs NATS inside this process, with JetStream's files in dir.
// Every message is on disk before it is acknowledged.
func StartNATS(ctx context.Context, dir string) (*Server, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	at, err := claimEndpoint(ctx, dir)
	if err != nil {
		return nil, err
	}
	nats, err := server.NewServer(&server.Options{
		Host:          loopback,
		Port:          at.Port,
		Authorization: at.Secret,
		JetStream:     true,
		StoreDir:      dir,
		SyncAlways:    true,
		// Streams reserve their whole byte limit. By default that must fit
		// the free disk, although they stay nearly empty.
		JetStreamMaxStore: 1 << 40,
		NoSigs:            true,
		NoLog:             true,
	})
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	log := &fatalLog{errs: make(chan error, 1)}
	nats.SetLogger(log, false, false)
	nats.Start()
	select {
	case err := <-log.errs:
		nats.Shutdown()
		return nil, fmt.Errorf("start NATS: %w", err)
	default:
	}

	s := &Server{
		URL:   fmt.Sprintf("nats://%s@%s", at.Secret, at.addr()),
		PID:   os.Getpid(),
		name:  "NATS",
		stop:  nats.Shutdown,
		crash: nats.Shutdown,
		done:  make(chan struct{}),
	}
	go func() {
		defer close(s.done)
		nats.WaitForShutdown()
	}()
	err = s.await(ctx, func(context.Context) error {
		if !nats.ReadyForConnections(time.Second) {
			return errors.New("it accepts no connections")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// fatalLog keeps the first fatal message and drops the rest of the log. NATS
// has no other way to say why it could not start.
type fatalLog struct{ errs chan error }

func (l *fatalLog) Fatalf(format string, v ...any) {
	select {
	case l.errs <- fmt.Errorf(format, v...):
	default:
	}
}

func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
