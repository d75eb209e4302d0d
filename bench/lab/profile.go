package lab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/bench/load"
)

// Measure is Run for the load that a scenario is about. If the lab takes
// profiles, it saves onsale's under that name: for the length of the run, or
// for two seconds if that is not known.
func (s *Shop) Measure(ctx context.Context, name string, plan load.Plan) (result load.Result, err error) {
	g, ctx := errgroup.WithContext(ctx)
	if s.IsOnsale() && s.lab.Profiles != "" {
		g.Go(func() error { return s.profile(ctx, name, cmp.Or(plan.Duration, 2*time.Second)) })
	}
	g.Go(func() (err error) {
		result, err = s.Run(ctx, plan)
		return err
	})
	err = g.Wait()
	return result, err
}

func (s *Shop) profile(ctx context.Context, name string, length time.Duration) error {
	url := fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%d", s.metricsAddr, max(1, length/time.Second))
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	profile, err := do(req)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.lab.Profiles, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.lab.Profiles, name+".pprof"), profile.body, 0o644)
}
