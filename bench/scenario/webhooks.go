package scenario

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/bench/report"
)

func (b *Bench) webhooks(ctx context.Context) error {
	none := b.plain(ctx, "Orders with no receiver")
	dead := b.receiver(ctx, "dead", func(*http.Request) { panic(http.ErrAbortHandler) })
	slow := b.receiver(ctx, "slow", func(r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
		_ = sleepUntil(r.Context(), time.Now().Add(5*time.Second))
	})
	if err := b.contrast(ctx, "Webhook receivers that hang up or take 5 s", none, dead, slow); err != nil {
		return err
	}
	b.targets.AtLeast("Orders/s with a dead webhook receiver against none", report.Percent, dead.rate()/none.rate(), 0.9)
	b.targets.AtLeast("Orders/s with a slow webhook receiver against none", report.Percent, slow.rate()/none.rate(), 0.9)
	return nil
}

// receiver starts the clock only once deliveries are arriving, so that the
// round cannot end before onsale has noticed the webhook.
func (b *Bench) receiver(ctx context.Context, kind string, receive func(*http.Request)) *variant {
	run := func(s *lab.Shop, cart load.Cart) (load.Result, error) {
		var called atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			called.Store(true)
			receive(r)
		}))
		defer server.Config.Close() // server.Close would wait for the slow handlers

		if err := s.CreateWebhook(ctx, kind, server.URL); err != nil {
			return load.Result{}, err
		}
		one := b.orders(s, cart)
		one.Connections, one.Requests = 1, 1
		if _, err := s.Run(ctx, one); err != nil {
			return load.Result{}, err
		}
		err := lab.Await(ctx, 30*time.Second, func() error {
			if !called.Load() {
				return errors.New("no webhook was delivered")
			}
			return nil
		})
		if err != nil {
			return load.Result{}, err
		}
		return s.Measure(ctx, "webhooks-"+kind, b.orders(s, cart))
	}
	return &variant{title: "Orders with a " + kind + " receiver", run: run}
}
