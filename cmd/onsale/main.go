// Command onsale sells exactly the stock to a crowd that arrives at once.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/onsale/onsale/admin"
)

type cli struct {
	Dev            devCommand   `cmd:"" help:"Run everything on this machine, with private servers."`
	Serve          serveCommand `cmd:"" help:"Run some or all roles against outside servers."`
	admin.Commands `embed:""`
	Version        kong.VersionFlag `help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process without draining.
	context.AfterFunc(ctx, stop)
	build, _ := debug.ReadBuildInfo()
	parser := kong.Must(new(cli),
		kong.Name("onsale"),
		kong.Description("Sells exactly the stock, in order, once per request, to a crowd that arrives at once."),
		kong.Vars{"version": build.Main.Version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(os.Stdout, (*io.Writer)(nil)),
	)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		// 2 is also what reconcile means by "could not check".
		parser.Errorf("%v; see --help", err)
		os.Exit(2)
	}
	parser.FatalIfErrorf(command.Run())
}
