package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/listener"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

const (
	headerKey      = "Idempotency-Key"
	headerReplayed = "Idempotent-Replayed"
	headerPass     = "Admission-Pass"
	headerPrefer   = "Prefer"

	smallBody = 32 << 10
	largeBody = 96 << 20

	defaultPageSize = 100
)

// request is a call that has passed authentication and the address limit.
type request struct {
	echo.Context
	caller
	ctx context.Context
	// store has the connections that are set aside for this kind of caller.
	store *postgres.Store
}

func (g *gateway) serveRoute(route route) echo.HandlerFunc {
	labels := prometheus.Labels{"route": route.method + " " + route.path}
	duration, responses := requestSeconds.With(labels), responses.MustCurryWith(labels)
	return func(c echo.Context) error {
		started := time.Now()
		listener.Watch(c.Request(), route.limit != batched)
		if err := g.serveRequest(route, c); err != nil {
			if _, limited := errors.AsType[throttled](err); limited || errors.Is(err, errBusy) {
				g.limits.pace()
			}
			g.writeError(err, c)
		}
		duration.Observe(time.Since(started).Seconds())
		responses.WithLabelValues(strconv.Itoa(c.Response().Status)).Inc()
		return nil
	}
}

func (g *gateway) serveRequest(route route, c echo.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
		}
	}()
	r := &request{Context: c, ctx: c.Request().Context(), store: g.control}
	if err := g.admit(r, route.access); err != nil {
		return err
	}
	limit := route.limit
	if !r.hasKey() {
		r.store, limit = g.public, min(limit, quick)
	}
	if limit == slow {
		control, deadline := http.NewResponseController(c.Response()), time.Now().Add(slow+quick)
		if err := errors.Join(control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)); err != nil {
			return err
		}
	}
	if limit != batched {
		var cancel context.CancelFunc
		r.ctx, cancel = context.WithTimeout(r.ctx, limit)
		defer cancel()
	}
	return route.handle(r)
}

// readBody passes the body to parse, which must not keep it.
func (r *request) readBody(limit int64, parse func([]byte) error) error {
	tooLarge := func() error { return sale.Problemf(sale.TooLarge, "body: is larger than %d bytes", limit) }
	if r.Request().ContentLength > limit {
		return tooLarge()
	}
	return withBuffer(func(buffer *bytes.Buffer) error {
		_, err := buffer.ReadFrom(http.MaxBytesReader(r.Response().Writer, r.Request().Body, limit))
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return tooLarge()
		} else if err != nil {
			return sale.Invalidf("body", "did not arrive whole")
		}
		return parse(buffer.Bytes())
	})
}

// decode leaves the target as it is if there is no body. Where one is required,
// the first required field says so.
func decode[T any](r *request, limit int64, into *T) error {
	return r.readBody(limit, func(body []byte) error {
		if len(bytes.TrimSpace(body)) == 0 {
			return nil
		}
		return sale.Decode(body, into)
	})
}

// idempotencyKey takes the header bare or as a quoted string.
func (r *request) idempotencyKey() (string, error) {
	values := r.Request().Header[headerKey]
	switch {
	case len(values) == 0:
		return "", nil
	case len(values) > 1:
		return "", sale.Invalidf(headerKey, "is given more than once")
	}
	key := values[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = quotedPairs.Replace(key[1 : len(key)-1])
	}
	return key, nil
}

var quotedPairs = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// query reads the named parameters. It refuses others, and empty ones, because
// a filter that is silently dropped selects everything.
func (r *request) query(bind func(*echo.ValueBinder), names ...string) error {
	values, err := url.ParseQuery(r.QueryString())
	if err != nil {
		return sale.Invalidf("query", "%v", err)
	}
	for name, given := range values {
		switch {
		case !slices.Contains(names, name):
			return sale.Invalidf(strconv.Quote(name), "unknown parameter; there are %s", strings.Join(names, ", "))
		case given[0] == "" && name != "cursor":
			return sale.Invalidf(name, "is empty")
		}
		if err := sale.CheckText(name, given[0], 8<<10); err != nil {
			return err
		}
	}
	binder := echo.QueryParamsBinder(r.Context)
	bind(binder)
	if bad, ok := errors.AsType[*echo.BindingError](binder.BindError()); ok {
		return sale.Invalidf(bad.Field, "%q cannot be read", bad.Values[0])
	}
	return nil
}

// page reads limit and, through bind, the cursor and any filters.
func (r *request) page(bind func(*echo.ValueBinder), filters ...string) (limit int, err error) {
	limit = defaultPageSize
	if err := r.query(func(b *echo.ValueBinder) { bind(b.Int("limit", &limit)) }, append(filters, "limit", "cursor")...); err != nil {
		return 0, err
	}
	return limit, sale.CheckPageSize(limit)
}

// cut takes rows that were read with one to spare. If the spare is there, it
// is dropped and the last row becomes the cursor.
func cut[Row any](rows []Row, limit int, cursor func(Row) string) ([]Row, api.Paged) {
	if len(rows) <= limit {
		return rows, api.Paged{}
	}
	return rows[:limit], api.Paged{NextCursor: cursor(rows[limit-1])}
}
