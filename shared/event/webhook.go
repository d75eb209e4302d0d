package event

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/onsale/onsale/shared/sale"
)

// Limits on webhooks.
const (
	MaxWebhooks = 32
	maxURLBytes = 2048
)

// Subscription says where events go.
type Subscription struct {
	URL string `json:"url"`
	// Events is empty for all types.
	Events []Type `json:"events"`
}

// Wants reports whether the subscription covers the type.
func (s *Subscription) Wants(t Type) bool { return len(s.Events) == 0 || slices.Contains(s.Events, t) }

// Webhook is a subscription and how its deliveries are going.
type Webhook struct {
	ID string `json:"id"`
	Subscription
	// Secret is shown only in reply to a PUT.
	Secret string `json:"secret,omitzero"`
	// Disabled is set by a 410 from the receiver, and cleared by a PUT.
	Disabled bool `json:"disabled"`
	// Lag is the age in seconds of the oldest event not yet attempted.
	Lag      float64 `json:"lag_seconds"`
	Retrying int64   `json:"retrying"`
	Failed   int64   `json:"failed"`
	Cursor   Cursor  `json:"-"`
}

// Delivery is an event on its way to one webhook.
type Delivery struct {
	EventID  string `json:"event_id"`
	Type     Type   `json:"type"`
	Attempts int    `json:"attempts"`
	// Error is empty once the receiver has the event.
	Error string `json:"error"`
	// NextAt is zero once the retries have run out.
	NextAt time.Time `json:"next_attempt_at,omitzero"`
	Body   []byte    `json:"-"`
}

// NewSecret returns a signing secret in the form of Standard Webhooks.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// Check reports the first thing wrong with the subscription.
func (s *Subscription) Check() error {
	if err := sale.RequireText("url", s.URL, maxURLBytes); err != nil {
		return err
	}
	target, err := url.Parse(s.URL)
	if err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" {
		return sale.Invalidf("url", "must be an http or https URL")
	}
	if addr, err := netip.ParseAddr(target.Hostname()); err == nil {
		if err := CheckTarget(addr); err != nil {
			return sale.Invalidf("url", "%v", err)
		}
	}
	for _, t := range s.Events {
		if !slices.Contains(Types, t) {
			return sale.Invalidf("events", "%q is not one of %v", t, Types)
		}
	}
	return nil
}

// Two clouds serve their instance metadata outside the link-local ranges.
var metadataServices = []netip.Addr{netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("100.100.100.200")}

// CheckTarget refuses the addresses that no shop's receiver has. Private and
// loopback ones pass: the shop usually runs next door.
func CheckTarget(addr netip.Addr) error {
	addr = addr.Unmap().WithZone("")
	if addr.IsLinkLocalUnicast() || addr.IsMulticast() || addr.IsUnspecified() || slices.Contains(metadataServices, addr) {
		return fmt.Errorf("%s is a link-local, multicast, unspecified or metadata address", addr)
	}
	return nil
}
