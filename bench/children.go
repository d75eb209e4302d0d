package main

import (
	"context"
	"fmt"
	"net"
	"runtime/debug"

	"github.com/onsale/onsale/bench/rival"
	"github.com/onsale/onsale/internal/local"
)

// The lab runs these commands to give a rival, or NATS, a process of its own.

type rivalCommand struct {
	Strategy    string `arg:""`
	Pool        int    `arg:""`
	Listen      string `env:"ONSALE_LISTEN" required:""`
	PostgresURL string `env:"ONSALE_POSTGRES_URL" required:""`
	RedisURL    string `env:"ONSALE_REDIS_URL" required:""`
}

func (c *rivalCommand) Run(ctx context.Context) error {
	debug.SetGCPercent(400) // as onsale does
	l, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return err
	}
	return rival.Serve(ctx, l, rival.Config{
		Strategy: c.Strategy, Pool: c.Pool, PostgresURL: c.PostgresURL, RedisURL: c.RedisURL,
	})
}

type natsCommand struct {
	Dir string `arg:""`
}

func (c *natsCommand) Run(ctx context.Context) error {
	server, err := local.StartNATS(ctx, c.Dir)
	if err != nil {
		return err
	}
	fmt.Println(server.URL)
	<-ctx.Done()
	return server.Stop()
}
