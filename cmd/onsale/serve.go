package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/onsale/onsale/internal/node"
	"github.com/onsale/onsale/internal/settings"
)

type serveCommand struct {
	Roles           []node.Role `arg:"" optional:"" enum:"gateway,reserver,writer" help:"gateway, reserver or writer; all three if none is named."`
	settings.Stores `embed:"" group:"Stores"`
	node.Settings   `embed:""`
	logging         `embed:""`
}

func (*serveCommand) Help() string {
	return `Creates or migrates the schema and the streams. Only a gateway needs the secrets.

Examples:

  onsale serve
  ONSALE_LISTEN=127.0.0.1:8081 onsale serve reserver writer`
}

func (c *serveCommand) Run(ctx context.Context) error {
	config := node.Config{Settings: c.Settings, Stores: c.Stores, Roles: c.Roles}
	if config.Has(node.Gateway) {
		if err := config.Check(settings.MinSecret); err != nil {
			return err
		}
	}
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, c.options())))
	tuneGC()
	return node.Run(ctx, config)
}

type logging struct {
	LogLevel slog.Level `default:"info" env:"ONSALE_LOG_LEVEL" help:"debug, info, warn or error."`
}

func (l logging) options() *slog.HandlerOptions { return &slog.HandlerOptions{Level: l.LogLevel} }

// tuneGC trades memory for fewer collections, each of which scans the stack of
// every open connection. The runtime's own variables take precedence.
func tuneGC() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(520 << 20)
	}
}
