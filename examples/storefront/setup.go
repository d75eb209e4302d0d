package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// drop has so few test pressings that one person can see them sell out.
const drop = `{
	"name": "Night Signals", "currency": "USD", "starts_at": %q, "hold_seconds": 120, "max_per_buyer": 1,
	"waiting_room": {"admit_per_minute": 60, "pass_seconds": 1800}, "waitlist": {},
	"skus": [
		{"sku": "test-pressing", "name": "Signed test pressing", "stock": 1, "price": 12000},
		{"sku": "amber", "name": "Amber vinyl", "stock": 3, "price": 4200},
		{"sku": "black", "name": "Black vinyl", "stock": 500, "price": 2800}
	]}`

type subscription struct {
	URL    string   `json:"url"`
	Events []string `json:"events"`
}

// setUp creates the drop, unless it exists, and the webhook. An operator does
// this once: a real shop is given the webhook's secret, and no admin key.
func setUp(ctx context.Context, admin onsale, sale, webhookURL string) (*standardwebhooks.Webhook, error) {
	definition := json.RawMessage(fmt.Sprintf(drop, time.Now().Add(30*time.Second).Format(time.RFC3339)))
	_, err := call[struct{}](ctx, admin, http.MethodPut, "/v1/sales/"+url.PathEscape(sale), &definition)
	if err != nil && statusOf(err) != http.StatusPreconditionRequired {
		return nil, fmt.Errorf("creating the sale: %w", err)
	}
	webhook, err := call[struct {
		Secret string `json:"secret"`
	}](ctx, admin, http.MethodPut, "/v1/webhooks/storefront", &subscription{webhookURL, slices.Sorted(maps.Keys(mails))})
	if err != nil {
		return nil, fmt.Errorf("creating the webhook: %w", err)
	}
	return standardwebhooks.NewWebhook(webhook.Secret)
}
