package gateway

import (
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

const (
	methodNotAllowed sale.Reason = "method_not_allowed"
	internalError    sale.Reason = "internal"
)

var statuses = map[sale.Reason]int{
	sale.InvalidRequest:    http.StatusBadRequest,
	sale.Unauthorized:      http.StatusUnauthorized,
	sale.Forbidden:         http.StatusForbidden,
	sale.AdmissionRequired: http.StatusForbidden,
	sale.NotFound:          http.StatusNotFound,
	methodNotAllowed:       http.StatusMethodNotAllowed,
	sale.NotOpen:           http.StatusConflict,
	sale.CodeInvalid:       http.StatusConflict,
	sale.LimitReached:      http.StatusConflict,
	sale.SoldOut:           http.StatusConflict,
	sale.InvalidTransition: http.StatusConflict,
	sale.AlreadyPaid:       http.StatusConflict,
	sale.HoldExpired:       http.StatusConflict,
	sale.StockInUse:        http.StatusConflict,
	sale.AttemptLost:       http.StatusGone,
	sale.VersionConflict:   http.StatusPreconditionFailed,
	sale.TooLarge:          http.StatusRequestEntityTooLarge,
	sale.KeyReused:         http.StatusUnprocessableEntity,
	sale.UnknownSKU:        http.StatusUnprocessableEntity,
	sale.Unprocessable:     http.StatusUnprocessableEntity,
	sale.VersionRequired:   http.StatusPreconditionRequired,
	sale.RateLimited:       http.StatusTooManyRequests,
	internalError:          http.StatusInternalServerError,
	sale.Unavailable:       http.StatusServiceUnavailable,
}

var (
	errPanic = errors.New("panic")
	errBusy  = sale.Problemf(sale.Unavailable, "too many requests are waiting; retry with the same key")
)

// throttled is a rate limit's refusal: how long until it would say yes.
type throttled time.Duration

func (t throttled) Error() string { return "too many requests; retry with the same key" }

// An outage fails every request, and one line a second tells of it well enough.
var outageLog = rate.Sometimes{Interval: time.Second}

// problemOf keeps the detail of anything unexpected for the log.
func problemOf(err error, c echo.Context) *sale.Problem {
	if problem, ok := errors.AsType[*sale.Problem](err); ok {
		return problem
	}
	switch _, limited := errors.AsType[throttled](err); {
	case limited:
		return &sale.Problem{Code: sale.RateLimited, Detail: err.Error()}
	case errors.Is(err, echo.ErrNotFound):
		return sale.Problemf(sale.NotFound, "no such path; /openapi.yaml lists them")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return sale.Problemf(methodNotAllowed, "this path does not take that method")
	case errors.Is(err, errPanic) || postgres.IsBug(err):
		slog.Error("request failed", "route", c.Path(), "error", err)
		return sale.Problemf(internalError, "something went wrong; the gateway's log says what")
	default:
		if c.Request().Context().Err() == nil {
			outageLog.Do(func() { slog.Warn("answering 503", "route", c.Path(), "error", err) })
		}
		return sale.Problemf(sale.Unavailable, "a store is busy or out of reach, so the result is unknown; retry with the same key")
	}
}

func (g *gateway) writeError(err error, c echo.Context) {
	if c.Response().Committed {
		return // The caller hung up in mid-reply.
	}
	problem := problemOf(err, c)
	switch header := c.Response().Header(); problem.Code {
	case sale.Unauthorized:
		header.Set(echo.HeaderWWWAuthenticate, "Bearer")
	case sale.RateLimited, sale.Unavailable:
		wait, _ := errors.AsType[throttled](err)
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(int(time.Duration(wait)/time.Second)+1))
	}
	// A crowd hears the same refusal by the million.
	last := g.lastRefusal.Load()
	if last == nil || !last.Equal(problem) {
		last = newRefusal(problem)
		g.lastRefusal.Store(last)
	}
	_ = send(c, statuses[problem.Code], last.body) // Nobody is left to tell.
}

// refusal is a problem and its reply.
type refusal struct {
	*sale.Problem
	body []byte
}

func newRefusal(problem *sale.Problem) *refusal {
	p := &api.Problem{Type: "urn:onsale:problem:" + string(problem.Code), Status: statuses[problem.Code], Problem: *problem}
	p.Title, p.Detail = http.StatusText(p.Status), problem.Error()
	body, _ := json.Marshal(p, jsontext.AllowInvalidUTF8(true)) // Nothing else could fail it.
	return &refusal{problem, append(body, '\n')}
}
