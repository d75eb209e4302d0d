package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Report is the result of an audit.
type Report struct {
	// Seen counts what the run exercised: answers, and kinds of change to orders.
	Seen map[string]int
	// Broken has the violations of each rule.
	Broken map[string][]string
}

// Verdict lists the broken rules, each with an example. It is empty if all held.
func (r *Report) Verdict() string {
	var text strings.Builder
	for _, rule := range slices.Sorted(maps.Keys(r.Broken)) {
		fmt.Fprintf(&text, "BROKEN %s, %d times; first: %s\n", rule, len(r.Broken[rule]), r.Broken[rule][0])
	}
	return text.String()
}

// auditor examines one sale.
type auditor struct {
	*History
	*books
	*timeline
	report *Report
	// losses are the times at which JetStream was made to lose messages.
	losses []Span
}

// Check audits sales that have closed and have no holds left.
func Check(ctx context.Context, db *pgxpool.Pool, histories []*History, losses []Span) (*Report, error) {
	report := &Report{Seen: map[string]int{}, Broken: map[string][]string{}}
	return report, pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		for _, history := range histories {
			a := &auditor{History: history, report: report, losses: losses}
			if a.books, err = readBooks(ctx, tx, history.Sale.ID); err != nil {
				return err
			}
			a.replay()
			a.checkBalances()
			a.checkOrders()
			a.checkSightings()
			a.checkAttempts()
			a.checkFirstComeFirstServed()
			a.checkTickets()
			a.checkWaitlist()
			a.checkPlaces()
		}
		return nil
	})
}

func (a *auditor) broke(rule, format string, args ...any) {
	a.report.Broken[rule] = append(a.report.Broken[rule], "sale "+a.Sale.ID+": "+fmt.Sprintf(format, args...))
}

func (a *auditor) lossDuring(from, to time.Time) bool {
	return slices.ContainsFunc(a.losses, func(s Span) bool { return s.overlaps(from, to) })
}
