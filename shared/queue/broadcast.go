package queue

import (
	"log/slog"

	"github.com/nats-io/nats.go"
	"github.com/tinylib/msgp/msgp"

	"github.com/onsale/onsale/shared/sale"
)

// Nothing sent from here is needed for a promise. A lost answer turns a 201
// into a 202, and lost gossip loosens a rate limit or dents a chart.

type addressee struct {
	gateway sale.ID
	handle  func(*Answer)
}

// SendAnswer tells a gateway the committed verdicts on one of its envelopes.
func (q *Queue) SendAnswer(gateway sale.ID, answer *Answer) error {
	if own := q.ownGateway.Load(); own != nil && own.gateway == gateway {
		own.handle(answer)
		return nil
	}
	return q.send("answers."+gateway.String(), answer)
}

// OnAnswer receives a gateway's answers until stop is called. handle must
// neither block nor change them.
func (q *Queue) OnAnswer(gateway sale.ID, handle func(*Answer)) (stop func(), err error) {
	unsubscribe, err := listen(q, "answers."+gateway.String(), handle)
	if err != nil {
		return nil, err
	}
	q.ownGateway.Store(&addressee{gateway, handle})
	return func() {
		q.ownGateway.Store(nil)
		unsubscribe()
	}, nil
}

// SendSpending tells all gateways, this one included.
func (q *Queue) SendSpending(spending *Spending) error { return q.send("spending", spending) }

// OnSpending receives what gateways have spent until stop is called.
func (q *Queue) OnSpending(handle func(*Spending)) (stop func(), err error) {
	return listen(q, "spending", handle)
}

// OnTallies receives every process's tallies until stop is called.
func (q *Queue) OnTallies(handle func(*Tallies)) (stop func(), err error) {
	return listen(q, "tallies", handle)
}

func (q *Queue) send(leaf string, message msgp.Marshaler) error {
	data, err := message.MarshalMsg(nil)
	if err != nil {
		return err
	}
	return q.conn.Publish(q.subject(leaf), data)
}

func listen[T any, P interface {
	*T
	msgp.Unmarshaler
}](q *Queue, leaf string, handle func(P)) (stop func(), err error) {
	subscription, err := q.conn.Subscribe(q.subject(leaf), func(msg *nats.Msg) {
		message := P(new(T))
		if _, err := message.UnmarshalMsg(msg.Data); err != nil {
			slog.Warn("dropped an unreadable message", "subject", msg.Subject, "error", err)
			return
		}
		handle(message)
	})
	return func() { _ = subscription.Unsubscribe() }, err // It fails only on a closed connection.
}
