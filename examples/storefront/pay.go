package main

import (
	"context"
	"log"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// paymentTime is the longest that the payment provider takes.
const paymentTime = 2 * time.Minute

type extension struct {
	Until time.Time `json:"until"`
}

type payment struct {
	Reference string `json:"payment_reference"`
}

// pay takes the money for a held order. Each step is safe to repeat.
func (s *shop) pay(w http.ResponseWriter, r *http.Request) error {
	// A buyer who closes the tab must not stop this between charge and confirm.
	ctx := context.WithoutCancel(r.Context())
	path := "/v1/orders/" + url.PathEscape(r.PathValue("id"))

	// The owner and the amount come from onsale, never from the browser.
	o, err := call[order, struct{}](ctx, s.onsale, http.MethodGet, path, nil)
	switch {
	case statusOf(err) == http.StatusNotFound, err == nil && (o.BuyerID != currentBuyer(r) || o.Sale != s.sale):
		return refusal{http.StatusNotFound, "You have no such order."}
	case err != nil:
		return err
	case o.Status == "confirmed":
		return reply(w, o)
	}

	// From here on the hold outlasts the payment, and the buyer cannot cancel.
	_, err = call[order](ctx, s.onsale, http.MethodPost, path+"/extend", &extension{time.Now().Add(paymentTime)})
	if statusOf(err) == http.StatusConflict {
		return refusal{http.StatusConflict, "This order is no longer waiting for payment."}
	} else if err != nil {
		return err
	}

	paid := charge(o)
	// The money is taken, so this goes on until onsale says yes or no.
	o, err = backoff.Retry(ctx, func() (order, error) {
		o, err := call[order](ctx, s.onsale, http.MethodPost, path+"/confirm", &paid)
		if statusOf(err)/100 == 4 {
			err = backoff.Permanent(err)
		}
		return o, err
	})
	// Only a 409 says that the order will never be confirmed with this payment.
	if statusOf(err) == http.StatusConflict {
		refund(paid)
		return refusal{http.StatusConflict, "Your hold ended before the payment arrived, so we have refunded it."}
	} else if err != nil {
		return err
	}
	return reply(w, o)
}

// PRETEND: no money moves. Give your provider the order's id as its idempotency
// key, so that a second click is not a second charge, and confirm from its
// webhook too, in case this process stops in between.

func charge(o order) payment {
	log.Printf("pretending to charge %d minor units of %s for order %s", o.Total, o.Currency, o.ID)
	return payment{"pretend-" + o.ID}
}

func refund(p payment) { log.Printf("pretending to refund %s", p.Reference) }
