package settings

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/stock"
)

// checkURLs runs before the clients' own parsers, whose errors quote the URL or
// whichever part of a password they took for a port or a path.
func (s Stores) checkURLs() error {
	var missing []string
	for _, setting := range []struct {
		name string
		urls []string
	}{
		{"ONSALE_POSTGRES_URL", []string{s.PostgresURL}},
		{"ONSALE_REDIS_URL", []string{s.RedisURL}},
		{"ONSALE_NATS_URL", strings.Split(s.NATSURL, ",")},
	} {
		if setting.urls[0] == "" {
			missing = append(missing, setting.name)
			continue
		}
		for _, raw := range setting.urls {
			if !wellFormed(strings.TrimSpace(raw)) {
				return fmt.Errorf("%s is not of the form scheme://user:password@host:port; "+
					"in a password, percent-encode everything but letters and digits", setting.name)
			}
		}
	}
	if missing != nil {
		return fmt.Errorf("set %s, or run `onsale dev` for servers of its own", strings.Join(missing, ", "))
	}
	return nil
}

// wellFormed also refuses a URL whose password has spilled past the host.
func wellFormed(raw string) bool {
	u, err := url.Parse(raw)
	return err == nil && strings.Contains(raw, "://") && !strings.Contains(u.Opaque+u.EscapedPath()+u.RawQuery+u.Fragment, "@")
}

// checkLogins fails on what waiting will not cure. A process that carried on
// would pass for ready and sell nothing. An expired certificate is an outage
// like any other, which must not keep a gateway from confirming payments.
func (c *Connections) checkLogins(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, store := range []struct {
		name      string
		ping      func(context.Context) error
		isRefusal func(error) bool
	}{
		{"NATS", c.Queue.Ping, queue.IsRefusal},
		{"Redis", c.Stock.Ping, stock.IsRefusal},
	} {
		switch err := store.ping(ctx); {
		case store.isRefusal(err):
			return fmt.Errorf("%s refused the credentials: %w", store.name, err)
		case Untrusted(err):
			return fmt.Errorf("%s: %w; SSL_CERT_FILE names a private authority", store.name, err)
		}
	}
	return nil
}

// Untrusted reports whether a server's certificate is from an unknown authority
// or for another name.
func Untrusted(err error) bool {
	return errors.As(err, new(x509.UnknownAuthorityError)) || errors.As(err, new(x509.HostnameError))
}
