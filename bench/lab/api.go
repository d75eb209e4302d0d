package lab

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
)

// A Sale is the part of the API's sale that the benchmark sets or reads.
type Sale struct {
	StartsAt    time.Time   `json:"starts_at,omitzero"`
	HoldSeconds int         `json:"hold_seconds,omitzero"`
	WaitingRoom WaitingRoom `json:"waiting_room,omitzero"`
	SKUs        []SKU       `json:"skus"`
}

// A SKU has a pool of its own.
type SKU struct {
	SKU   string `json:"sku"`
	Stock int    `json:"stock"`
	Held  int    `json:"held,omitzero"`
}

// A WaitingRoom is a sale's queue.
type WaitingRoom struct {
	AdmitPerMinute int `json:"admit_per_minute"`
	PassSeconds    int `json:"pass_seconds"`
}

// CreateSale works on every contender; the rivals read only the SKUs.
func (s *Shop) CreateSale(ctx context.Context, id string, sale Sale) error {
	return put(ctx, s, "/v1/sales/"+id, "", sale)
}

// UpdateSale overwrites whichever version of the sale is current.
func (s *Shop) UpdateSale(ctx context.Context, id string, sale Sale) error {
	current, err := s.call(ctx, http.MethodGet, "/v1/sales/"+id, "", nil)
	if err != nil {
		return err
	}
	return put(ctx, s, "/v1/sales/"+id, current.etag, sale)
}

// CreateWebhook subscribes url to every event.
func (s *Shop) CreateWebhook(ctx context.Context, id, url string) error {
	return put(ctx, s, "/v1/webhooks/"+id, "", struct {
		URL string `json:"url"`
	}{url})
}

// Get reads path with the admin key.
func Get[T any](ctx context.Context, s *Shop, path string) (value T, err error) {
	r, err := s.call(ctx, http.MethodGet, path, "", nil)
	if err == nil {
		err = json.Unmarshal(r.body, &value)
	}
	return value, err
}

func put[T any](ctx context.Context, s *Shop, path, etag string, value T) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, err = s.call(ctx, http.MethodPut, path, etag, body)
	}
	return err
}

type reply struct {
	body []byte
	etag string
}

func (s *Shop) call(ctx context.Context, method, path, etag string, body []byte) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://"+s.addr+path, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Authorization", "Bearer "+s.adminKey)
	req.Header.Set("Content-Type", "application/json")
	if etag != "" {
		req.Header.Set("If-Match", etag)
	}
	return do(req)
}

var client = &http.Client{Timeout: 10 * time.Minute}

func do(req *http.Request) (reply, error) {
	resp, err := client.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", req.Method, req.URL.Path, resp.Status, body)
	}
	return reply{body: body, etag: resp.Header.Get("ETag")}, err
}
