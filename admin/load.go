package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/onsale/onsale/admin/rehearsal"
	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type load struct {
	rehearsal.Plan
	output
	remote
}

func (*load) Help() string {
	return `Buyers arrive on schedule however slow the answers are, and latency counts from that schedule. They retry with the same key, follow 202s, and pay, cancel or walk away. What they were told is then held against the orders and the counts. The sale sends no events or webhooks and is closed at the end.

Exits with 0 if every promise held, 1 if one was broken, and 2 if the rehearsal could not be finished.

Examples:

  onsale load
  onsale load --buyers 500000 --units 20000 --rate 10000 --url https://onsale.shop.example`
}

func (c *load) Run(ctx context.Context, out io.Writer) error {
	report, err := c.rehearse(ctx)
	if err == nil {
		err = show(out, c.output, report, func(p *screen.Page) { describeRehearsal(p, report) })
	}
	switch {
	case err != nil:
		return cannotCheck{err}
	case !report.Kept():
		return errors.New("a promise was broken")
	case report.Unanswered > 0:
		return cannotCheck{fmt.Errorf("%s gave up without an answer: %s", screen.Count(report.Unanswered, "buyer"), screen.Clean(report.LastError))}
	}
	return nil
}

func (c *load) rehearse(ctx context.Context) (report rehearsal.Report, err error) {
	gateway, err := c.connect()
	if err != nil {
		return report, err
	}
	crowd := rehearsal.NewCrowd(gateway, c.Plan)
	stage := crowd.Sale()
	// Creating and closing ignore Ctrl-C, so that no sale is left open.
	if _, err := c.put(context.WithoutCancel(ctx), stage, 0); err != nil {
		return report, err
	}
	defer func() {
		request := client.Request{Method: http.MethodPost, Path: salePath(stage.ID, "/close")}
		if _, failure := c.do(context.WithoutCancel(ctx), request); failure != nil {
			err = errors.Join(err, fmt.Errorf("%w\nclose the sale with `onsale sale close %s`", failure, stage.ID))
		}
	}()

	var progress screen.Progress
	defer progress.Done()
	crowd.Run(ctx, func(t rehearsal.Tally) {
		done := 20 * (t.Ordered + t.Refused + t.Unanswered) / int64(c.Buyers)
		progress.Stepf("%s%s %s arrived, %s ordered, %s paid, %s refused", strings.Repeat("█", int(done)), strings.Repeat("·", 20-int(done)),
			screen.Number(t.Arrived), screen.Number(t.Ordered), screen.Number(t.Paid), screen.Number(t.Refused))
	})
	counts, err := c.settle(ctx, stage.ID, &progress)
	if err != nil {
		return report, err
	}
	progress.Stepf("Auditing")
	audit := crowd.Audit()
	for page, err := range pages[api.Orders](ctx, &c.remote, client.Get(salePath(stage.ID, "/orders"), query(nil))) {
		if err != nil {
			return report, err
		}
		audit.Add(page.Orders)
	}
	return audit.Finish(counts), nil
}

// settle waits for the last holds to expire, so that the audit sees a sale at rest.
func (c *load) settle(ctx context.Context, id string, progress *screen.Progress) (sale.Whereabouts, error) {
	// After an outage, holds last a minute longer by default.
	deadline := time.Now().Add(c.Hold + 90*time.Second)
	for ; ; time.Sleep(100 * time.Millisecond) {
		view, err := c.view(ctx, id, 1)
		if err != nil {
			return sale.Whereabouts{}, err
		}
		counts := *view.SKUs[0].Whereabouts
		if counts.Held <= 0 || time.Now().After(deadline) {
			return counts, nil
		}
		progress.Stepf("Waiting for %s to expire", screen.Count(counts.Held, "hold"))
	}
}

func describeRehearsal(p *screen.Page, r rehearsal.Report) {
	n := screen.Number[int64]
	p.Field("Sale", r.Sale)
	p.Field("Crowd", fmt.Sprintf("%s at %s in %.1f s (%s a second)",
		screen.Count(r.Arrived, "buyer"), screen.Count(r.Units, "unit"), r.Seconds, n(int64(float64(r.Arrived)/r.Seconds))))
	p.Field("Answers", fmt.Sprintf("%s ordered, %s sold out, %s unanswered", n(r.Ordered), n(r.Refused), n(r.Unanswered)))
	p.Field("Orders", fmt.Sprintf("%s paid, %s cancelled, %s left to expire", n(r.Paid), n(r.Cancelled), n(r.Ordered-r.Paid-r.Cancelled)))
	p.Field("Stock", fmt.Sprintf("%s sold, %s held, %s available", n(r.Stock.Sold), n(r.Stock.Held), n(r.Stock.Available)))
	p.Field("On the way", fmt.Sprintf("%s sent twice, %s followed a 202, %s retried after a failure", n(r.Repeated), n(r.Queued), n(r.Retried)))
	p.Field("Latency", fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, max %.1f ms", r.Latency.P50, r.Latency.P99, r.Latency.Max))
	screen.Table(p, "AUDIT PROMISE EXAMPLE", r.Checks, func(check *rehearsal.Check) []string {
		return []string{cmp.Or(flag(check.Breaches > 0, "BROKEN x"+screen.Number(check.Breaches)), "kept"), check.Promise, check.Example}
	})
}
