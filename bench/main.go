// Command bench measures onsale against the usual designs for selling limited
// stock, and against its own targets. It prints Markdown.
//
// Against rivals, an order is one counted in PostgreSQL. A refusal is a
// sold_out, and "turned away" is a 429, a 503 or a dropped connection, whatever
// stock remained. Oversold and unsold units are the worst round's. Memory is
// the peak of the contender's own process, without the stores.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/onsale/onsale/bench/lab"
	"github.com/onsale/onsale/bench/scenario"
)

type cli struct {
	Options options `embed:""`

	Run   runCommand   `cmd:"" hidden:"" default:"1"`
	Rival rivalCommand `cmd:"" hidden:""`
	NATS  natsCommand  `cmd:"" hidden:"" name:"nats"`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var scenarios, contenders []string
	for _, s := range scenario.All {
		scenarios = append(scenarios, s.Name)
	}
	for _, c := range lab.Contenders() {
		contenders = append(contenders, c.Name)
	}
	command := kong.Parse(new(cli),
		kong.Name("bench"),
		kong.Description("Measure onsale against the usual designs for selling limited stock."),
		kong.Vars{"scenarios": strings.Join(scenarios, ","), "contenders": strings.Join(contenders, ",")},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run())
}

type options struct {
	Scenarios   []string      `short:"s" enum:"${scenarios}" default:"${scenarios}" placeholder:"NAME" help:"Comma-separated; by default all of ${scenarios}."`
	Contenders  []string      `short:"c" enum:"${contenders}" default:"${contenders}" placeholder:"NAME" help:"Comma-separated; by default all of ${contenders}."`
	Rounds      int           `short:"r" default:"3" help:"Rounds to take the median of."`
	Duration    time.Duration `short:"d" default:"2s" help:"Length of a round."`
	Connections int           `default:"512" help:"Requests in flight."`
	Scale       float64       `default:"1" help:"Multiplies the big counts: orders, holds, SKUs, joins and the 10,000 connections."`
	Profile     string        `placeholder:"DIR" help:"Write CPU profiles of onsale here. Profiling slows it a little."`
	Chart       string        `placeholder:"FILE" help:"Draw the hot scenario's chart here, if every contender runs."`
	Dir         string        `default:".tools" help:"Where the servers keep their data during the run. It should be on a real disk."`
}

func (c *options) check() error {
	if c.Rounds < 1 || c.Duration < 100*time.Millisecond || c.Connections < 1 || c.Scale < 0.001 {
		return errors.New("the least are 1 round, 100ms, 1 connection and a scale of 0.001")
	}
	return nil
}

type runCommand struct{}

func (runCommand) Run(ctx context.Context, root *cli) error {
	c := root.Options
	if err := c.check(); err != nil {
		return err
	}
	// The load generator's collections would be taken out of the contender's time.
	debug.SetGCPercent(800)

	l, err := lab.Open(ctx, c.Dir)
	if err != nil {
		return err
	}
	l.Profiles = c.Profile
	bench := scenario.Bench{
		Lab: l, Out: os.Stdout, Chart: c.Chart,
		Rounds: c.Rounds, Duration: c.Duration, Connections: c.Connections, Scale: c.Scale,
		Contenders: slices.DeleteFunc(lab.Contenders(), func(k lab.Contender) bool {
			return !slices.Contains(c.Contenders, k.Name)
		}),
	}
	err = bench.Run(ctx, slices.DeleteFunc(slices.Clone(scenario.All), func(s scenario.Scenario) bool {
		return !slices.Contains(c.Scenarios, s.Name)
	}))
	return errors.Join(err, l.Close())
}
