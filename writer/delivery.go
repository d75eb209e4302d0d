package writer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/postgres"
)

const (
	parallelDeliveries = 32
	deliveryTimeout    = 15 * time.Second
)

// retryDelays come to more than a day even at the least jitter.
var retryDelays = []time.Duration{
	time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 12 * time.Hour,
}

var deliveryAttempts = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "onsale_webhook_attempts_total", Help: "Webhook requests, by whether the receiver accepted them.",
}, []string{"accepted"})

var errGone = errors.New("the receiver answered 410, which disables the webhook")

// newClient checks each address after DNS and before connecting. It follows no
// redirect and uses no proxy, as either would go around that check.
func newClient() *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return event.CheckTarget(target.Addr())
	}}
	return &http.Client{
		Timeout:       deliveryTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: parallelDeliveries,
			IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

// deliver tries each delivery, notes the result on it, and counts the accepted.
func (d *dispatcher) deliver(ctx context.Context, claim *postgres.Claim, deliveries []*event.Delivery) (int64, error) {
	signer, err := standardwebhooks.NewWebhook(claim.Secret)
	if err != nil {
		return 0, err
	}
	started := time.Now()
	// Receivers reject timestamps that are off, so they come from PostgreSQL.
	now := func() time.Time { return claim.Now.Add(time.Since(started)) }
	var accepted atomic.Int64
	var gone atomic.Bool
	var requests errgroup.Group
	requests.SetLimit(parallelDeliveries)
	for _, delivery := range deliveries {
		requests.Go(func() error {
			delivery.Error, delivery.NextAt = "waiting its turn", now()
			if time.Since(started) > roundPatience || gone.Load() {
				return nil
			}
			err := d.post(ctx, signer, claim.URL, delivery, now())
			if err != nil && ctx.Err() != nil {
				return nil //nolint:nilerr // This writer is stopping, which costs the event no retry.
			}
			deliveryAttempts.WithLabelValues(strconv.FormatBool(err == nil)).Inc()
			if delivery.Error = ""; err == nil {
				accepted.Add(1)
				return nil
			}
			gone.CompareAndSwap(false, errors.Is(err, errGone))
			postpone(delivery, err, now())
			return nil
		})
	}
	err = requests.Wait()
	claim.Disabled = gone.Load()
	return accepted.Load(), err
}

func (d *dispatcher) post(ctx context.Context, signer *standardwebhooks.Webhook, target string, delivery *event.Delivery, now time.Time) error {
	signature, err := signer.Sign(delivery.EventID, now, delivery.Body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(delivery.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "onsale")
	request.Header.Set(standardwebhooks.HeaderWebhookID, delivery.EventID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := d.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // Only so that the connection can be used again.
	switch {
	case response.StatusCode == http.StatusGone:
		return errGone
	case response.StatusCode/100 != 2:
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}

// postpone schedules the next attempt, or none if the retries have run out.
func postpone(delivery *event.Delivery, cause error, now time.Time) {
	// The URL may hold a secret.
	if failed, ok := errors.AsType[*url.Error](cause); ok {
		cause = failed.Err
	}
	// The text may quote the receiver, and PostgreSQL takes no NUL.
	delivery.Error, delivery.NextAt = strings.Trim(fmt.Sprintf("%.200q", cause.Error()), `"`), time.Time{}
	if delivery.Attempts < len(retryDelays) {
		delay := retryDelays[delivery.Attempts]
		delivery.NextAt = now.Add(delay*4/5 + rand.N(delay*2/5))
	}
	delivery.Attempts++
}
