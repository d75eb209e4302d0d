package admin

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type saleWatch struct {
	ofSale
	Every time.Duration `default:"1s" help:"How often to look."`
	Count uint          `placeholder:"N" help:"Stop after this many looks (default: at Ctrl-C)."`
}

func (*saleWatch) Help() string {
	return `Shows the first 15 SKUs, and attempts a second by result across all gateways. It carries on through an outage. With --json each look is one line.

Examples:

  onsale sale watch concert
  onsale sale watch concert --every 5s --json >> concert.jsonl`
}

// look is a sale at one moment, with its last minute.
type look struct {
	Sale sale.View `json:"sale"`
	api.Activity
}

const (
	watchedSKUs    = 15
	watchedSeconds = 60
)

func (c *saleWatch) Run(ctx context.Context, out io.Writer) error {
	if c.Every < 100*time.Millisecond {
		return errors.New("--every must be at least 100ms")
	}
	ticks := time.Tick(c.Every)
	for n := uint(1); ctx.Err() == nil; n++ {
		switch now, err := c.look(ctx); {
		case err == nil:
			if err := c.print(out, now); err != nil {
				return err
			}
		case n == 1:
			return err
		case ctx.Err() == nil:
			screen.Notef("%s: %v", when(time.Now()), err)
		}
		if n == c.Count {
			break
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
	return nil
}

func (c *saleWatch) look(ctx context.Context) (now look, err error) {
	if now.Sale, err = c.view(ctx, c.Sale, watchedSKUs); err != nil {
		return now, err
	}
	now.Activity, err = call[api.Activity](ctx, &c.remote, client.Get(c.path("/activity"), nil))
	now.Seconds = now.Seconds[max(0, len(now.Seconds)-watchedSeconds):]
	return now, err
}

func (c *saleWatch) print(out io.Writer, now look) error {
	if c.JSON {
		return screen.JSON(out, now)
	}
	var p screen.Page
	p.Linef("%s is %s at %s", now.Sale.ID, now.Sale.State, when(now.Sale.ServerTime))
	if room := now.Sale.Queue; room != nil {
		p.Linef("Waiting room: %s joined, %s let in", screen.Number(room.Joined), screen.Number(room.NowServing))
	}
	describeStock(&p, now.Sale)
	describeActivity(&p, now.Seconds)
	if screen.IsTerminal(out) {
		return screen.Redraw(out, &p)
	}
	p.Gap()
	_, err := p.WriteTo(out)
	return err
}

func describeActivity(p *screen.Page, seconds []api.Second) {
	totals := map[string]int64{}
	for _, second := range seconds {
		for result, n := range second.Results {
			totals[result] += n
		}
	}
	if len(totals) == 0 {
		p.Gap()
		p.Linef("No attempts in the last minute.")
		return
	}
	screen.Table(p, "RESULT >SECOND >MINUTE TREND", slices.Sorted(maps.Keys(totals)), func(result string) []string {
		trend := make([]int64, (len(seconds)+1)/2)
		for i, second := range seconds {
			trend[i/2] += second.Results[result]
		}
		return []string{result, screen.Number(seconds[len(seconds)-1].Results[result]), screen.Number(totals[result]), sparkline(trend)}
	})
}

func sparkline(values []int64) string {
	bars, highest := []rune("·▁▂▃▄▅▆▇█"), max(1, slices.Max(values))
	line := make([]rune, len(values))
	for i, n := range values {
		line[i] = bars[(n*int64(len(bars)-1)+highest-1)/highest]
	}
	return string(line)
}
