// Package periodic runs background chores.
package periodic

import (
	"context"
	"log/slog"
	"time"
)

// Run calls chore now and then at every interval, until ctx ends. It logs when
// the chore starts to fail and when it works again, not each time between.
func Run(ctx context.Context, name string, interval time.Duration, chore func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := chore(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			slog.Warn("cannot "+name, "error", err)
		case err == nil && failing:
			slog.Info("can " + name + " again")
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// Bounded gives each call of chore a time limit, so that a dead link cannot
// hold it up for good.
func Bounded(limit time.Duration, chore func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return chore(ctx)
	}
}
