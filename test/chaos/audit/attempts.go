package audit

import (
	"slices"
	"sort"
)

// checkAttempts asks of every answer whether it was true.
func (a *auditor) checkAttempts() {
	made := map[[2]string]*order{}
	for _, o := range a.orders {
		made[[2]string{o.Buyer, o.Key}] = o
	}
	for _, attempt := range a.Attempts {
		a.report.Seen["attempts"]++
		if attempt.Ticket != nil {
			a.report.Seen["202"]++
		}
		o := made[[2]string{attempt.Buyer, attempt.Key}]
		switch {
		case attempt.Accepted.IsZero():
			a.report.Seen["unknown"]++
		case attempt.Answered.IsZero():
			a.broke("P6: every 202 ends", "attempt %d is still pending", attempt.Number)
		case attempt.Refusal != "":
			a.report.Seen[attempt.Refusal]++
			a.checkRefusal(attempt, o)
		case o == nil || o.ID != attempt.Order:
			a.broke("P4: one key, one order", "attempt %d was given %s, which is not its key's order", attempt.Number, attempt.Order)
		case o.Number != attempt.Number:
			a.report.Seen["replayed"]++
		}
	}
}

func (a *auditor) checkRefusal(attempt *Attempt, made *order) {
	if attempt.Refusal == "attempt_lost" {
		if !a.lossDuring(attempt.Sent, attempt.Answered) {
			a.broke("P6: only JetStream loses attempts", "attempt %d", attempt.Number)
		}
		return
	}
	first, last := a.window(attempt)
	if made != nil && made.reached["held"] <= first {
		a.broke("P4: a retry returns the order", "attempt %d heard %s after %s was made", attempt.Number, attempt.Refusal, made.ID)
	}
	needs := a.needs(attempt.Buyer, attempt.Code, attempt.Items)
	lacked := func(relevant func(counter) bool) bool {
		return slices.ContainsFunc(needs, func(need move) bool { return relevant(need.counter) && a.ranShort(need, first, last) })
	}
	var truthful bool
	switch attempt.Refusal {
	case "sold_out":
		truthful = len(attempt.Short) > 0
		for _, sku := range attempt.Short {
			truthful = truthful && lacked(func(c counter) bool { return c == a.poolOf(sku) || a.isCap(c) })
		}
	case "limit_reached":
		truthful = lacked(func(c counter) bool { return c.kind == units || c.kind == holds })
	case "code_invalid":
		truthful = lacked(func(c counter) bool { return c.kind == code })
	case "sale_not_open":
		truthful = attempt.Sent.Before(a.Sale.StartsAt)
	case "admission_required":
		truthful = a.Sale.WaitingRoom != nil && attempt.Pass == ""
	}
	if !truthful {
		a.broke("P2: "+attempt.Refusal+" was true", "attempt %d, for %v, between steps %d and %d", attempt.Number, attempt.Items, first, last)
	}
}

func (a *auditor) isCap(c counter) bool {
	return slices.ContainsFunc(a.Sale.Phases, func(p Phase) bool { return c == counter{pool, p.ID} })
}

// window bounds where in the timeline an attempt can have been decided: after
// all that any client had been told when it was sent, before its answer, and
// ahead of every attempt sent once it had been accepted.
func (a *auditor) window(attempt *Attempt) (first, last int) {
	told := sort.Search(len(a.known), func(i int) bool { return !a.known[i].at.Before(attempt.Sent) })
	end := sort.Search(len(a.steps), func(i int) bool {
		return a.steps[i].at.After(attempt.Answered) || a.steps[i].lastSent.After(attempt.Accepted)
	})
	return a.known[told-1].step, end - 1
}

// ranShort reports whether the counter was below the need at some step of the
// window, counting the attempts ahead in the queue. Those are the orders of the
// next two batches, one being committed and one decided behind it: a unit may
// come back while they are on their way to the database.
func (a *auditor) ranShort(need move, first, last int) bool {
	left := a.left(need.counter, first)
	// The lowest levels seen from an instant before the current batch, and from
	// one before either it or the batch before it.
	withOne, withTwo := left, left
	for i := first + 1; i <= last && withTwo >= need.by; i++ {
		s, before := &a.steps[i], &a.steps[i-1]
		if before.kind == "placed" && before.entry != s.entry {
			withOne, withTwo = left, withOne
		}
		by := s.moved(need.counter)
		if left += by; s.kind == "placed" {
			withOne, withTwo = withOne+by, withTwo+by
		} else {
			withOne, withTwo = min(withOne, left), min(withTwo, left)
		}
	}
	return withTwo < need.by
}
