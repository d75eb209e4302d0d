// Package client calls onsale's HTTP API, for the admin commands and the tests.
package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/onsale/onsale/shared/api"
)

// Client calls one gateway with one credential.
type Client struct {
	URL        string
	Credential string
	HTTP       *http.Client
}

// New returns a client that keeps enough connections open for a crowd.
func New(baseURL, credential string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost, transport.IdleConnTimeout = 0, 4096, 30*time.Second
	return &Client{strings.TrimSuffix(baseURL, "/"), credential, &http.Client{Transport: transport, Timeout: 150 * time.Second}}
}

// As returns a client with another credential, on the same connections.
func (c *Client) As(credential string) *Client { return &Client{c.URL, credential, c.HTTP} }

// Request is a call to the API.
type Request struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         []byte
	err          error
}

// Get is a GET request.
func Get(path string, query url.Values) Request {
	return Request{Method: http.MethodGet, Path: path, Query: query}
}

// Post is a POST request with a JSON body.
func Post[T any](path string, body *T) Request { return withBody(http.MethodPost, path, body) }

// Put is a PUT request with a JSON body.
func Put[T any](path string, body *T) Request { return withBody(http.MethodPut, path, body) }

func withBody[T any](method, path string, body *T) Request {
	data, err := json.Marshal(body)
	return Request{Method: method, Path: path, Body: data, err: err}
}

// With returns the request with one more header.
func (r Request) With(name, value string) Request {
	if r.Header = r.Header.Clone(); r.Header == nil {
		r.Header = http.Header{}
	}
	r.Header.Add(name, value)
	return r
}

// Response is a reply, read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request. A status of 400 or more gives both the response and an
// error, which is a *sale.Problem if it came from onsale.
func (c *Client) Do(ctx context.Context, r Request) (*Response, error) {
	if r.err != nil {
		return nil, r.err
	}
	target := c.URL + r.Path
	if len(r.Query) > 0 {
		target += "?" + r.Query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, target, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, r.Header)
	if len(r.Body) > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Credential != "" {
		request.Header.Set("Authorization", "Bearer "+c.Credential)
	}
	reply, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	response := &Response{Status: reply.StatusCode, Header: reply.Header}
	if response.Body, err = io.ReadAll(reply.Body); err != nil {
		return nil, err
	}
	if response.Status < http.StatusBadRequest {
		return response, nil
	}
	var problem api.Problem
	if json.Unmarshal(response.Body, &problem) != nil || problem.Code == "" {
		return response, fmt.Errorf("%s answered %s", c.URL, reply.Status)
	}
	return response, &problem.Problem
}

// Call sends a request and decodes the reply.
func Call[T any](ctx context.Context, c *Client, r Request) (body T, err error) {
	response, err := c.Do(ctx, r)
	if err == nil {
		err = json.Unmarshal(response.Body, &body)
	}
	return body, err
}
