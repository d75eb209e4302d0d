// Package stock keeps available counts in Redis, one hash per partition.
// Redis only proposes: every count found in it is checked against PostgreSQL
// before anyone hears an answer, and the hash can be dropped at any time.
package stock

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Store is a connection to Redis on behalf of one installation.
type Store struct {
	client redis.UniversalClient
	prefix string
}

func init() { redis.SetLogger(debugLog{}) }

// debugLog demotes go-redis's own messages; its callers report the same errors.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// Open understands redis://, rediss:// and unix:// URLs, and the first two with
// +cluster or +sentinel after the scheme. It connects when first used.
func Open(rawURL, installation string) (*Store, error) {
	client, err := newClient(rawURL)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL: %w", err)
	}
	return &Store{client: client, prefix: "onsale:" + installation}, nil
}

// A script that is sent twice finds its own stamp and fails, which is safe but
// pointless, so retries are off.
func newClient(rawURL string) (redis.UniversalClient, error) {
	const timeout, noRetries = 2 * time.Second, -1
	scheme, rest, _ := strings.Cut(rawURL, "://")
	scheme, topology, _ := strings.Cut(scheme, "+")
	switch plain := scheme + "://" + rest; topology {
	case "":
		o, err := redis.ParseURL(plain)
		if err != nil {
			return nil, err
		}
		o.MaxRetries, o.DialTimeout, o.ReadTimeout, o.ContextTimeoutEnabled = noRetries, timeout, timeout, true
		return redis.NewClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(plain)
		if err != nil {
			return nil, err
		}
		o.MaxRetries, o.DialTimeout, o.ReadTimeout, o.ContextTimeoutEnabled = noRetries, timeout, timeout, true
		o.ClusterStateReloadInterval = time.Second
		return redis.NewClusterClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(plain)
		if err != nil {
			return nil, err
		}
		if o.MasterName == "" {
			return nil, errors.New("name the master that the sentinels watch, as in ?master_name=onsale")
		}
		o.MaxRetries, o.DialTimeout, o.ReadTimeout, o.ContextTimeoutEnabled = noRetries, timeout, timeout, true
		return redis.NewFailoverClient(o), nil
	default:
		return nil, fmt.Errorf("unknown topology %q; use +cluster or +sentinel", topology)
	}
}

// Close hangs up.
func (s *Store) Close() { _ = s.client.Close() } // Nothing is buffered.

// Ping reports whether Redis answers.
func (s *Store) Ping(ctx context.Context) error { return s.client.Ping(ctx).Err() }

// IsRefusal reports whether the server turned down the credentials.
func IsRefusal(err error) bool { return redis.IsAuthError(err) }

// Key is the name of a partition's hash.
func (s *Store) Key(partition int) string { return fmt.Sprintf("%s:{%d}", s.prefix, partition) }

// Drop forgets a partition. Its owner notices and loads the counts again.
func (s *Store) Drop(ctx context.Context, partition int) error {
	return s.client.Unlink(ctx, s.Key(partition)).Err()
}
