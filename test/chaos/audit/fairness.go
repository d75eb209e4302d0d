package audit

import (
	"cmp"
	"time"
)

// checkFirstComeFirstServed fails an order that was placed behind one whose
// attempt had not even been sent when its own was accepted.
func (a *auditor) checkFirstComeFirstServed() {
	for _, s := range a.steps {
		if s.kind != "placed" || s.order.attempt == nil {
			continue
		}
		if by := s.order.attempt; !by.Accepted.IsZero() && s.lastSent.After(by.Accepted) {
			a.broke("P5: first come, first served", "attempt %d was overtaken by one sent %s after its 202", by.Number, s.lastSent.Sub(by.Accepted))
		}
	}
}

// checkTickets holds the orders of 202s to the exact order of the stream. A loss
// starts the numbers again, so tickets do not compare across one.
func (a *auditor) checkTickets() {
	var ahead *Attempt
	for _, s := range a.steps {
		if s.kind != "placed" || s.order.attempt == nil || s.order.attempt.Ticket == nil {
			continue
		}
		by := s.order.attempt
		if ahead != nil && cmp.Or(by.Ticket.Seq-ahead.Ticket.Seq, by.Ticket.Index-ahead.Ticket.Index) <= 0 &&
			!a.lossDuring(by.Sent, s.at) && !a.lossDuring(ahead.Sent, s.at) {
			a.broke("P5: the stream's order holds", "%+v was served after %+v", *by.Ticket, *ahead.Ticket)
		}
		ahead = by
	}
}

// checkWaitlist fails a unit that went to anyone, buyer or waiter, who came
// after a waiter who was still without an offer.
func (a *auditor) checkWaitlist() {
	wishes, offered := map[string]Wish{}, map[string]bool{}
	for _, wish := range a.Wishes {
		wishes[wish.Buyer] = wish
	}
	var lastServed time.Time
	serve := func(wish Wish) {
		if !offered[wish.Buyer] && !wish.Accepted.IsZero() && lastServed.After(wish.Accepted) {
			a.broke("the wait-list comes first, in order", "%s was passed over", wish.Buyer)
		}
		offered[wish.Buyer] = true
	}
	for _, s := range a.steps {
		if lastServed = later(lastServed, s.lastSent); s.kind != "offered" {
			continue
		}
		wish, asked := wishes[s.order.Buyer]
		if !asked {
			a.broke("an offer is for a waiter", "order %s", s.order.ID)
		}
		serve(wish)
		lastServed = later(lastServed, wish.Sent)
	}
	for _, wish := range a.Wishes {
		serve(wish)
	}
}

// checkPlaces wants one lasting place per buyer, and one buyer per place.
func (a *auditor) checkPlaces() {
	stored, positions, holders := map[string]bool{}, map[string]int{}, map[int]string{}
	for _, arrival := range a.arrivals {
		stored[arrival.Buyer] = true
	}
	for _, p := range a.Places {
		a.report.Seen["places told"]++
		if !stored[p.Buyer] {
			a.broke("a place is never lost", "%s", p.Buyer)
		}
		if p.Position == 0 {
			continue
		}
		was, holder := cmp.Or(positions[p.Buyer], p.Position), cmp.Or(holders[p.Position], p.Buyer)
		if was != p.Position || holder != p.Buyer {
			a.broke("a place never changes", "%s was told %d, then %d, which is %s's", p.Buyer, was, p.Position, holder)
		}
		positions[p.Buyer], holders[p.Position] = p.Position, p.Buyer
	}
}
