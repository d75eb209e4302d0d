package admin

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/admin/rehearsal"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// A meddler answers a request in place of the gateway, to which it may forward.
type meddler func(r client.Request, forward func(client.Request) *client.Response) *client.Response

func (o operator) proxy(meddle meddler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := client.Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header, Body: body}
		response := meddle(request, func(request client.Request) *client.Response {
			if response, _ := o.Admin.Do(r.Context(), request); response != nil {
				return response
			}
			return problem(http.StatusServiceUnavailable, sale.Unavailable)
		})
		maps.Copy(w.Header(), response.Header)
		w.Header().Del("Content-Length")
		w.WriteHeader(response.Status)
		_, _ = w.Write(response.Body)
	}))
	o.t.Cleanup(server.Close)
	return server.URL
}

func problem(status int, code sale.Reason) *client.Response {
	return &client.Response{Status: status, Body: fmt.Appendf(nil, `{"code": %q}`, code)}
}

func isFirstBuyer(r client.Request) bool { return bytes.Contains(r.Body, []byte(`"buyer-0"`)) }

func TestLoadRidesOutLostAnswers(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	var posts atomic.Int64
	lossy := o.proxy(func(r client.Request, forward func(client.Request) *client.Response) *client.Response {
		response := forward(r)
		if r.Method == http.MethodPost && !strings.HasSuffix(r.Path, "/close") && posts.Add(1)%7 == 0 {
			return problem(http.StatusServiceUnavailable, sale.Unavailable)
		}
		return response
	})
	report := result[rehearsal.Report](o, "load --buyers 300 --units 100 --rate 500 --abandon 30 --async 20 --repeat 50 --hold 1s --url", lossy)
	assert.EqualValues(t, 300, report.Ordered+report.Refused)
	assert.Equal(t, report.Paid, o.Number(`SELECT count(*) FROM orders WHERE status = 'confirmed'`))
	for _, n := range []int64{report.Retried, report.Queued, report.Repeated, report.Cancelled} {
		assert.Positive(t, n, "%+v", report.Tally)
	}
	assert.Equal(t, sale.Closed, result[sale.View](o, "sale show", report.Sale).State)
	assert.Empty(t, result[[]sale.Order](o, "order list --status held", report.Sale))
	events, err := client.Call[api.Events](t.Context(), o.Admin, client.Get("/v1/events", nil))
	require.NoError(t, err)
	assert.Empty(t, events.Events)
}

func TestLoadCatchesLies(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	type forwarder = func(client.Request) *client.Response
	for promise, lie := range map[string]meddler{
		"Nothing is oversold": func(r client.Request, forward forwarder) *client.Response {
			r.Body = bytes.Replace(r.Body, []byte(`"stock":10`), []byte(`"stock":11`), 1)
			return forward(r)
		},
		`"Sold out" was true`: func(r client.Request, forward forwarder) *client.Response {
			r.Body = bytes.Replace(r.Body, []byte(`"stock":10`), []byte(`"stock":9`), 1)
			return forward(r)
		},
		"Every answer is final": func(r client.Request, forward forwarder) *client.Response {
			if strings.HasSuffix(r.Path, "/confirm") {
				r.Path, r.Body = strings.Replace(r.Path, "confirm", "cancel", 1), nil
			}
			return forward(r)
		},
		"One key makes one order": func(r client.Request, forward forwarder) *client.Response {
			r.Header.Set("Idempotency-Key", sale.NewID().String())
			return forward(r)
		},
		"Accepted means answered": func(r client.Request, forward forwarder) *client.Response {
			if isFirstBuyer(r) {
				return &client.Response{Status: http.StatusAccepted, Header: http.Header{"Location": {"/v1/attempts/forgotten"}}}
			}
			return forward(r)
		},
		"The counts match the orders": func(r client.Request, forward forwarder) *client.Response {
			response := forward(r)
			response.Body = bytes.Replace(response.Body, []byte(`"available":0`), []byte(`"available":1`), 1)
			return response
		},
	} {
		out, err := o.try("load --json --buyers 30 --units 10 --abandon 0 --repeat 100 --hold 1s --url", o.proxy(lie))
		require.Equal(t, 1, exitCode(err), "%s: %v", promise, err)
		var report rehearsal.Report
		require.NoError(t, json.Unmarshal([]byte(out), &report))
		breaches := map[string]int{}
		for _, check := range report.Checks {
			breaches[check.Promise] = check.Breaches
		}
		assert.Positive(t, breaches[promise], promise)
	}
}

func TestInterruptedLoadClosesItsSale(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	url := o.proxy(func(r client.Request, forward func(client.Request) *client.Response) *client.Response {
		if isFirstBuyer(r) {
			interrupt()
		}
		return forward(r)
	})
	_, err := execute(ctx, "load", "--buyers=100", "--rate=1", "--url", url, "--dir", o.dir)
	assert.EqualError(t, err, "interrupted")
	assert.Equal(t, sale.Closed, result[[]sale.Summary](o, "sale list")[0].State)
}
