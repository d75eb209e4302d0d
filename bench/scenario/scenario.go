// Package scenario holds the benchmark's measurements and onsale's targets in
// each. All of them go through the public HTTP API and commands.
package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/report"
)

// A Scenario prints one table and records its targets.
type Scenario struct {
	Name string
	// onsaleOnly scenarios measure what no rival has.
	onsaleOnly bool
	run        func(*Bench, context.Context) error
}

// All lists the scenarios in the order that they run.
var All = []Scenario{
	{"hot", false, (*Bench).hot},
	{"flood", false, (*Bench).flood},
	{"many", false, (*Bench).many},
	{"carts", false, (*Bench).carts},
	{"lone", false, (*Bench).lone},
	{"tokens", true, (*Bench).tokens},
	{"connections", true, (*Bench).connections},
	{"overload", true, (*Bench).overload},
	{"webhooks", true, (*Bench).webhooks},
	{"catalog", true, (*Bench).catalog},
	{"lifecycle", true, (*Bench).lifecycle},
	{"expiry", true, (*Bench).expiry},
	{"queue", true, (*Bench).queue},
	{"millions", true, (*Bench).millions},
}

// A Bench is one invocation of the benchmark.
type Bench struct {
	Lab         *lab.Lab
	Out         io.Writer
	Contenders  []lab.Contender
	Rounds      int
	Duration    time.Duration
	Connections int
	// Scale multiplies the big counts: orders, SKUs, joins, the 10,000 connections.
	Scale float64
	// Chart is the SVG file that the hot scenario writes, if it has every contender.
	Chart string

	machine string
	targets report.Targets
}

// Run reports the scenarios as they finish, and then the targets. One that
// fails does not stop the rest. A missed target is a result, not an error.
func (b *Bench) Run(ctx context.Context, scenarios []Scenario) error {
	versions, err := b.Lab.Versions(ctx)
	if err != nil {
		return err
	}
	b.machine = fmt.Sprintf("%d cores shared with the load, %s", runtime.NumCPU(), versions)
	fmt.Fprintf(b.Out, "%s/%s, %s, %s.\nMedians of %d rounds of %s over %d connections, at scale %g.\n",
		runtime.GOOS, runtime.GOARCH, runtime.Version(), b.machine, b.Rounds, b.Duration, b.Connections, b.Scale)

	var failures []error
	for _, s := range scenarios {
		if s.onsaleOnly && !slices.ContainsFunc(b.Contenders, lab.Contender.IsOnsale) {
			continue
		}
		start := time.Now()
		switch err := s.run(b, ctx); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			slog.Error("scenario failed", "scenario", s.Name)
			failures = append(failures, fmt.Errorf("%s: %w", s.Name, err))
		default:
			slog.Info("scenario done", "scenario", s.Name, "took", time.Since(start).Round(time.Second))
		}
	}
	if table := b.targets.Table(); table != nil {
		b.print("Targets", table)
	}
	return errors.Join(failures...)
}

func (b *Bench) print(title string, table *report.Table) {
	fmt.Fprintf(b.Out, "\n## %s\n\n%s\n", title, table)
}

func (b *Bench) scaled(n int) int { return max(1, int(float64(n)*b.Scale)) }

// median picks the middle sample by one measure, the lower of two.
func median[T any, N int | float64 | time.Duration](samples []T, measure func(T) N) N {
	values := make([]N, len(samples))
	for i, sample := range samples {
		values[i] = measure(sample)
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
