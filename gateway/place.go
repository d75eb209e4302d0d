package gateway

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

const (
	defaultWait = 5 * time.Second
	maxWait     = 30 * time.Second
)

func (g *gateway) placeOrder(r *request) error {
	at, err := g.sale(r)
	if err != nil {
		return err
	}
	wait := preferredWait(r.Request().Header[headerPrefer])
	a := &attempt{deadline: time.Now().Add(wait)}
	intent := &a.intent
	fate, err := g.submit(r, at, a)
	if err != nil {
		g.countShed(at.Ref, err)
		return err
	}
	verdict := fate.verdict
	// Not waiting for the verdict must be no way to guess for free.
	if verdict == nil && wait < defaultWait || verdict != nil && verdict.Refusal != nil && verdict.Refusal.Code == sale.CodeInvalid {
		g.limits.guessed(r, intent.BuyerID, intent.Code)
	}
	switch {
	case verdict == nil:
		link, err := g.attemptLink(fate.ticket, at.ID, intent.BuyerID)
		if err != nil {
			return err
		}
		return pending(r, link)
	case verdict.Refusal != nil:
		return verdict.Refusal
	case verdict.Replayed:
		r.Response().Header().Set(headerReplayed, "true")
	}
	r.Response().Header()[echo.HeaderLocation] = []string{"/v1/orders/" + verdict.Order.ID.String()}
	return replyOrder(r, http.StatusCreated, verdict.Order)
}

// submit reads the intent, and queues it if it is sound and within the limits.
func (g *gateway) submit(r *request, at postgres.Address, a *attempt) (_ fate, err error) {
	intent := &a.intent
	if err := decode(r, smallBody, intent); err != nil {
		return fate{}, err
	}
	if intent.Key, err = r.idempotencyKey(); err != nil {
		return fate{}, err
	}
	if intent.BuyerID, err = g.actFor(r, intent.BuyerID); err != nil {
		return fate{}, err
	}
	if err := cmp.Or(intent.Normalize(), g.limits.mayGuess(r, intent.BuyerID, intent.Code)); err != nil {
		return fate{}, err
	}
	if err := g.limits.take(perSale, at.ID); err != nil {
		return fate{}, err
	}
	intent.Sale, intent.Admitted = at.Ref, g.admitted(r, at.ID, intent.BuyerID)
	return g.publisher.batches.do(at.Partition, a)
}

// countShed counts the attempts that no reserver will.
func (g *gateway) countShed(ref sale.Ref, err error) {
	code := cmp.Or(sale.CodeOf(err), sale.Unavailable)
	if _, ok := errors.AsType[throttled](err); ok {
		code = sale.RateLimited
	}
	g.score.Add(ref, string(code), 1)
}

// preferredWait reads RFC 7240's wait and respond-async. As that asks, it
// ignores what it does not understand.
func preferredWait(headers []string) time.Duration {
	wait := defaultWait
	for _, header := range headers {
		for preference := range strings.SplitSeq(strings.ToLower(header), ",") {
			preference, _, _ = strings.Cut(preference, ";")
			name, value, _ := strings.Cut(preference, "=")
			switch strings.TrimSpace(name) {
			case "respond-async":
				wait = 0
			case "wait":
				if seconds, err := strconv.ParseUint(strings.Trim(value, ` "`), 10, 32); err == nil {
					return min(time.Duration(seconds)*time.Second, maxWait)
				}
			}
		}
	}
	return wait
}
