package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// buyer is what one buyer was told, and when, counting from the start.
type buyer struct {
	sent, answered time.Duration
	// order is zero unless the buyer got one.
	order   sale.OrderID
	refused bool
	// status is how the order must end, and empty if the buyer cannot know.
	status sale.Status
	// released is when a cancel returned.
	released time.Duration
	// doubt is set by a request that got no answer, and so may yet take effect.
	doubt bool
}

const buyerPrefix = "buyer-"

func buyerID(n int) string { return buyerPrefix + strconv.Itoa(n) }

func chance(percent int) bool { return rand.IntN(100) < percent }

var errStillPending = errors.New("its 202 stayed pending")

func (c *Crowd) visit(ctx context.Context, n int) {
	b, id := &c.buyers[n], buyerID(n)
	c.count(&c.tally.Arrived)
	attempt := client.Post("/v1/sales/"+c.saleID+"/orders", &sale.Intent{BuyerID: id, Items: []sale.Item{{SKU: sku, Quantity: 1}}}).
		With("Idempotency-Key", "key-of-"+id)
	first := attempt
	if chance(c.plan.Async) {
		first = attempt.With("Prefer", "respond-async")
	}
	b.sent = c.now()
	order, err := c.ask(ctx, b, first)
	b.answered = c.now()
	switch {
	case sale.CodeOf(err) == sale.SoldOut:
		b.refused = true
		c.count(&c.tally.Refused)
		return
	case err != nil:
		c.giveUp(id, err)
		return
	}
	b.order = order.ID
	c.count(&c.tally.Ordered)
	c.checkOut(ctx, b, id)
	if chance(c.plan.Repeat) {
		c.repeat(ctx, b, id, attempt)
	}
}

func (c *Crowd) giveUp(id string, err error) {
	c.note(func() {
		c.tally.Unanswered++
		c.tally.LastError = err.Error()
		if isRefusal(err) || errors.Is(err, errStillPending) {
			c.checks.answered.breachf("%s got neither an order nor sold_out: %v", id, err)
		}
	})
}

func (c *Crowd) checkOut(ctx context.Context, b *buyer, id string) {
	path := "/v1/orders/" + b.order.String()
	request, outcome, counter := client.Post(path+"/confirm", &api.Payment{PaymentReference: "payment-of-" + id}), sale.Confirmed, &c.tally.Paid
	if chance(c.plan.Abandon) {
		if chance(50) {
			b.status = sale.Expired
			return
		}
		request, outcome, counter = client.Post(path+"/cancel", &api.Cancellation{}), sale.Cancelled, &c.tally.Cancelled
	}
	switch _, err := c.ask(ctx, b, request); {
	case err == nil:
		if b.status = outcome; outcome == sale.Cancelled {
			b.released = c.now()
		}
		c.count(counter)
	case sale.CodeOf(err) == sale.HoldExpired:
		b.status = sale.Expired
	case isRefusal(err):
		c.note(func() { c.checks.final.breachf("the order of %s could not be %s: %v", id, outcome, err) })
	}
}

func (c *Crowd) repeat(ctx context.Context, b *buyer, id string, attempt client.Request) {
	again, err := c.ask(ctx, b, attempt)
	c.note(func() {
		c.tally.Repeated++
		if isRefusal(err) {
			c.checks.oneOrder.breachf("%s has an order, but a retry was told: %v", id, err)
		} else if err == nil && again.ID != b.order {
			c.checks.oneOrder.breachf("a retry by %s returned another order", id)
		}
	})
}

// isRefusal tells a final answer from a failure that is worth a retry.
func isRefusal(err error) bool {
	code := sale.CodeOf(err)
	return code != "" && code != sale.Unavailable && code != sale.RateLimited && code != sale.AttemptLost
}

// ask sends a request until it gets an order or a refusal, or patience runs out.
func (c *Crowd) ask(ctx context.Context, b *buyer, request client.Request) (order sale.Order, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.plan.Patience)
	defer cancel()
	var poll *client.Request
	for wait := 25 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		next := request
		if poll != nil {
			next = *poll
		}
		response, failure := c.gateway.Do(ctx, next)
		pause := wait
		switch {
		case isRefusal(failure):
			return order, failure
		case failure != nil && ctx.Err() != nil && err != nil:
			return order, err // It says more than "deadline exceeded".
		case failure != nil:
			err, b.doubt, pause = failure, true, max(wait, retryAfter(response))
			c.count(&c.tally.Retried)
			if sale.CodeOf(failure) == sale.AttemptLost {
				poll = nil
			}
		case response.Status == http.StatusAccepted:
			if poll == nil {
				c.count(&c.tally.Queued)
			}
			err, poll = errStillPending, new(client.Get(response.Header.Get("Location"), nil))
		default:
			if err := json.Unmarshal(response.Body, &order); err != nil {
				return order, fmt.Errorf("the answer is not an order: %w", err)
			}
			return order, nil
		}
		if !sleep(ctx, pause+rand.N(pause/2)) {
			return order, err
		}
	}
}

func retryAfter(response *client.Response) time.Duration {
	if response == nil {
		return 0
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return time.Duration(seconds) * time.Second
}
