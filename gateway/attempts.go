package gateway

import (
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

// ticket is an intent's place in the queue.
type ticket struct {
	Partition int
	Seq       uint64
	Envelope  sale.ID
	Index     int
}

const ticketFormat = "%d %d %x %d %x"

var errNoAttempt = sale.Problemf(sale.NotFound, "no such attempt; its link is good for 7 days")

// attemptLink is signed: a buyer who could alter one could read the outcome of
// a neighbour in the envelope, or have the whole envelope declared lost.
func (g *gateway) attemptLink(t ticket, saleID, buyerID string) (string, error) {
	subject := fmt.Sprintf(ticketFormat, t.Partition, t.Seq, t.Envelope[:], t.Index, g.pseudonym(buyerID))
	link, err := g.links.Sign(subject, saleID, g.clock.now().Add(sale.AttemptLifetime))
	return "/v1/attempts/" + link, err
}

// pseudonym keeps a buyer's id out of URLs, and so out of proxies' logs.
func (g *gateway) pseudonym(buyerID string) string {
	return token.Derive(g.Installation.Secret, "buyer "+buyerID)[:12]
}

func pending(r *request, link string) error {
	r.Response().Header().Set(echo.HeaderLocation, link)
	r.Response().Header().Set(echo.HeaderRetryAfter, "1")
	return reply(r, http.StatusAccepted, &api.Pending{Status: "pending", Location: link})
}

func (g *gateway) lookUpAttempt(r *request) error {
	claims, err := g.links.Verify(r.Param("attempt"))
	if err != nil {
		return errNoAttempt
	}
	var t ticket
	var envelope []byte
	var owner string
	if _, err := fmt.Sscanf(claims.Subject, ticketFormat, &t.Partition, &t.Seq, &envelope, &t.Index, &owner); err != nil {
		return errNoAttempt
	}
	copy(t.Envelope[:], envelope)
	if !r.hasKey() && (owner != g.pseudonym(r.buyerID) || !r.mayEnter(claims.Sale)) {
		return errNoAttempt
	}

	outcome, err := g.outcome(r.ctx, r.store, t)
	switch {
	case err != nil:
		return err
	case outcome == nil:
		return pending(r, r.Request().URL.Path)
	case outcome.Refusal != nil:
		return outcome.Refusal
	}
	order, err := r.store.Order(r.ctx, *outcome.Order)
	if err != nil {
		return err
	}
	return replyOrder(r, http.StatusOK, order)
}

// outcome returns nil while the attempt waits in the queue.
func (g *gateway) outcome(ctx context.Context, store *postgres.Store, t ticket) (*sale.Outcome, error) {
	if outcome, err := store.Outcome(ctx, t.Envelope, t.Index); outcome != nil || err != nil {
		return outcome, err
	}
	// While NATS cannot say, all that is known is that there is no verdict yet.
	if queued, err := g.Queue.Holds(ctx, t.Partition, t.Seq, t.Envelope); queued || err != nil {
		return nil, nil //nolint:nilerr // See above.
	}
	// It is lost, or it was decided and trimmed just now. The mark settles which.
	if err := store.MarkLost(ctx, t.Envelope); err != nil {
		return nil, err
	}
	return store.Outcome(ctx, t.Envelope, t.Index)
}
