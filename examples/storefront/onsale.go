package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// onsale calls the API with one key.
type onsale struct{ url, key string }

// order is the part of an order that this shop needs.
type order struct {
	ID       string `json:"id"`
	Sale     string `json:"sale"`
	BuyerID  string `json:"buyer_id"`
	Status   string `json:"status"`
	Total    int64  `json:"total"`
	Currency string `json:"currency"`
}

// problem is onsale's answer to a call that failed.
type problem struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return p.Code + ": " + p.Detail }

// statusOf is the HTTP status of a problem, and 0 for any other error.
func statusOf(err error) int {
	if p, ok := errors.AsType[*problem](err); ok {
		return p.Status
	}
	return 0
}

var client = &http.Client{Timeout: 10 * time.Second}

func call[Reply, Body any](ctx context.Context, api onsale, method, path string, body *Body) (reply Reply, err error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return reply, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, api.url+path, &encoded)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+api.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()

	decoder := json.NewDecoder(response.Body)
	if response.StatusCode < http.StatusBadRequest {
		err = decoder.Decode(&reply)
		return reply, err
	}
	failure := new(problem)
	if err := decoder.Decode(failure); err != nil {
		return reply, fmt.Errorf("onsale answered %s", response.Status)
	}
	return reply, failure
}
