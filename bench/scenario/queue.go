package scenario

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
	"github.com/onsale/onsale/bench/rival"
)

// queue fills a waiting room before its sale opens, polls it, and opens it
// while another sale is selling.
func (b *Bench) queue(ctx context.Context) error {
	ceiling, err := b.ceiling(ctx)
	if err != nil {
		return err
	}
	buyers, crowd := b.scaled(500_000), load.NewCrowd()
	return b.withSale(ctx, func(s *lab.Shop, other load.Cart) error {
		const id, path = "queued", "/v1/sales/queued/queue"
		sale := saleOf(ample, "item")
		sale.StartsAt = time.Now().Add(time.Hour).Truncate(time.Second)
		sale.WaitingRoom = lab.WaitingRoom{AdmitPerMinute: max(buyers, 600), PassSeconds: 600}
		if err := s.CreateSale(ctx, id, sale); err != nil {
			return err
		}

		usual, err := s.Run(ctx, b.orders(s, other))
		if err != nil {
			return err
		}
		joins, err := b.exactly(ctx, s, "joins", buyers, crowd.Calls(buyers, http.MethodPost, path, s.ShopKey))
		if err != nil {
			return err
		}

		// The length of the joins is known only now, so the opening is moved up.
		sale.StartsAt = time.Now().Add(2 * time.Second).Truncate(time.Second)
		if err := s.UpdateSale(ctx, id, sale); err != nil {
			return err
		}
		if err := sleepUntil(ctx, sale.StartsAt.Add(-100*time.Millisecond)); err != nil {
			return err
		}
		opening, err := b.sellDuring(ctx, s, "opening", other, func() error {
			if err := awaitAdmission(ctx, s, path, crowd, buyers); err != nil {
				return err
			}
			return sleepUntil(ctx, sale.StartsAt.Add(b.Duration))
		})
		if err != nil {
			return err
		}
		polls, err := s.Measure(ctx, "polls", load.Plan{
			Request:     crowd.Calls(buyers, http.MethodGet, path+"/me", s.ShopKey),
			Connections: b.Connections, Duration: b.Duration,
		})
		if err != nil {
			return err
		}

		b.print("A waiting room of "+report.Number(buyers), stepTable(
			step{"Orders", usual},
			step{"Joins", joins},
			step{"Orders in another sale while the queue opens", opening},
			step{"Polls after the opening", polls},
			step{"Do nothing (ceiling)", ceiling},
		))
		b.targets.AtLeast("Joins/s against orders/s", report.Percent, joins.Rate(load.Done)/usual.Rate(load.Done), 1)
		b.targets.AtLeast("Polls/s against the ceiling", report.Percent, polls.Rate(load.Done)/ceiling.Rate(load.Done), 0.7)
		b.targets.AtMost("Slowest order while the queue opens", report.Seconds, opening.Slowest.Seconds(), stall.Seconds())
		return nil
	})
}

// awaitAdmission asks for one buyer after another until it meets one who has
// been admitted, which shows that the shuffle is over.
func awaitAdmission(ctx context.Context, s *lab.Shop, path string, crowd load.Crowd, buyers int) error {
	type place struct {
		State string `json:"state"`
	}
	n := 0
	return lab.Await(ctx, 2*time.Minute, func() error {
		n++
		p, err := lab.Get[place](ctx, s, path+"/me?buyer_id="+crowd.Buyer(n%buyers))
		if err == nil && p.State != "admitted" {
			err = fmt.Errorf("nobody is admitted; the last buyer asked is %s", p.State)
		}
		return err
	})
}

func (b *Bench) ceiling(ctx context.Context) (load.Result, error) {
	all := lab.Contenders()
	i := slices.IndexFunc(all, func(c lab.Contender) bool { return c.Name == rival.Ceiling })
	m, err := b.round(ctx, b.workload("ceiling", ""), all[i])
	return m.Result, err
}
