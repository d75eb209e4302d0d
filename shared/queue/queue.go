// Package queue is everything that travels over NATS: envelopes of intents in
// one JetStream stream per partition and, over plain subjects, batches to the
// writers, answers to the gateways, and gossip between processes.
package queue

//go:generate go tool msgp -file wire.go -io=false -tests=false

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Config says how to reach NATS.
type Config struct {
	URL string
	// Credentials is the path of a .creds file, if the URL is not enough.
	Credentials string
	// Replicas of each stream; 0 means three in a cluster, else one.
	Replicas int
	// StreamBytes is the backlog at which a partition refuses envelopes.
	StreamBytes int64
	// Synced is the operator's word that the server syncs every message.
	Synced bool
}

// Queue is a connection to NATS on behalf of one installation.
type Queue struct {
	conn   *nats.Conn
	js     jetstream.JetStream
	config Config
	name   string
	// absence is why the first try to connect failed, if it did.
	absence error

	// A writer or a gateway in this process is called directly, which saves
	// encoding every order and the trips through the server.
	ownWriter  atomic.Pointer[CommitFunc]
	ownGateway atomic.Pointer[addressee]
}

// requestTimeout bounds every wait for the server.
const requestTimeout = 2 * time.Second

// Connect keeps trying in the background if the server is not there, because
// payments must be confirmed without it.
func Connect(config Config, installation string) (*Queue, error) {
	options := []nats.Option{
		nats.Name("onsale"),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250 * time.Millisecond),
		// An envelope must not reach the queue long after its buyers got a 503.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(time.Second),
		nats.MaxPingsOutstanding(3),
		nats.FlusherTimeout(requestTimeout),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { slog.Warn("lost NATS", "error", err) }),
		nats.ReconnectHandler(func(conn *nats.Conn) { slog.Info("reached NATS again", "server", conn.ConnectedAddr()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("NATS error", "error", err) }),
	}
	if config.Credentials != "" {
		options = append(options, nats.UserCredentials(config.Credentials))
	}
	// The first try is made apart, since the background ones hide why they fail.
	conn, absence := nats.Connect(config.URL, options...)
	if absence != nil {
		var err error
		if conn, err = nats.Connect(config.URL, append(options, nats.RetryOnFailedConnect(true))...); err != nil {
			return nil, fmt.Errorf("NATS: %w", err)
		}
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Queue{conn: conn, js: js, config: config, name: "onsale-" + installation, absence: absence}, nil
}

// Close sends what is still buffered and hangs up.
func (q *Queue) Close() { q.conn.Close() }

// Ping reports whether the server answers.
func (q *Queue) Ping(ctx context.Context) error {
	if !q.conn.IsConnected() {
		return cmp.Or(q.absence, q.conn.LastError(), nats.ErrDisconnected)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return q.conn.FlushWithContext(ctx)
}

// IsRefusal reports whether the server turned down the credentials.
func IsRefusal(err error) bool { return errors.Is(err, nats.ErrAuthorization) }

// Hazards names what about the server would break a promise.
func (q *Queue) Hazards(ctx context.Context) ([]string, error) {
	if err := q.Ping(ctx); err != nil {
		return nil, fmt.Errorf("NATS: %w", err)
	}
	if _, err := q.js.AccountInfo(ctx); err != nil {
		return nil, fmt.Errorf("JetStream: %w", err)
	}
	var hazards []string
	if q.conn.MaxPayload() < minPayload {
		hazards = append(hazards, "NATS has max_payload under 1MB: large batches cannot be sent, which stalls a busy sale")
	}
	if q.replicas() == 1 && !q.config.Synced {
		hazards = append(hazards, "streams have one replica: unless NATS has sync_interval: always, which clients cannot see, "+
			"a power failure can lose attempts that were answered 202; if it has, say so with --nats-synced")
	}
	return hazards, nil
}

func (q *Queue) replicas() int {
	switch {
	case q.config.Replicas > 0:
		return q.config.Replicas
	case q.conn.ConnectedClusterName() != "":
		return 3
	default:
		return 1
	}
}

func (q *Queue) subject(leaf string) string { return q.name + "." + leaf }

// StreamName is the name of a partition's stream.
func (q *Queue) StreamName(partition int) string { return q.name + "-" + strconv.Itoa(partition) }

// StreamSubject is the subject of a partition's envelopes.
func (q *Queue) StreamSubject(partition int) string {
	return q.subject("intents." + strconv.Itoa(partition))
}

// stream opens a partition's stream, and creates it if it is gone.
func (q *Queue) stream(ctx context.Context, partition int) (jetstream.Stream, error) {
	// During an election a request gets no reply at all, so ask again soon.
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := q.js.Stream(ctx, q.StreamName(partition))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return q.js.CreateStream(ctx, jetstream.StreamConfig{
			Name:     q.StreamName(partition),
			Subjects: []string{q.StreamSubject(partition)},
			Storage:  jetstream.FileStorage,
			Replicas: q.replicas(),
			MaxBytes: q.config.StreamBytes,
			Discard:  jetstream.DiscardNew,
		})
	}
	return stream, err
}
