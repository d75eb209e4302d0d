package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/internal/local"
	"github.com/onsale/onsale/internal/node"
	"github.com/onsale/onsale/internal/settings"
)

type devCommand struct {
	settings.Dir  `embed:""`
	Demo          bool `help:"Create a sale called demo, and print a command that buys from it."`
	node.Settings `embed:""`
	logging       `embed:""`
}

func (*devCommand) Help() string {
	return `Runs all three roles, with NATS embedded and PostgreSQL and Redis as child processes. Data and generated secrets stay in DIR, where the other commands find them.

Examples:

  onsale dev --demo
  onsale dev --dir ~/shop-data --listen 127.0.0.1:9000`
}

func (c *devCommand) Run(ctx context.Context, out io.Writer) (err error) {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, c.options())))
	tuneGC()
	saved, err := c.Load()
	if err != nil {
		return err
	}
	c.Complete(saved.Secrets)
	if err := c.Check(1); err != nil {
		return err
	}
	servers, err := local.Start(ctx, c.Dir.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, servers.Stop()) }()
	listener, err := node.Listen(c.Listen, "--listen")
	if err != nil {
		return err
	}
	dev := settings.Dev{
		URL: baseURL(listener), Secrets: c.Secrets,
		Stores: settings.Stores{PostgresURL: servers.Postgres.URL, RedisURL: servers.Redis.URL, NATSURL: servers.NATS.URL},
	}
	if err := c.Save(dev); err != nil {
		return err
	}

	c.NATSSynced = true
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return node.Run(ctx, node.Config{Settings: c.Settings, Stores: dev.Stores, Listener: listener})
	})
	group.Go(func() error { return c.welcome(ctx, out, dev) })
	group.Go(func() error { return servers.Supervise(ctx) })
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// baseURL names loopback for a listener on every address.
func baseURL(listener net.Listener) string {
	addr := *listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return fmt.Sprintf("http://%s", &addr)
}
