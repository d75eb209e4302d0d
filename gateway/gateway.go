// Package gateway is the HTTP API. It authenticates, validates and rate-limits,
// hands intents to the queue, and reports what was committed. It keeps nothing
// that cannot be rebuilt, and never refuses an order from a cache: that is how
// a winner who retries gets told that they lost.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onsale/onsale/shared/inspect"
	"github.com/onsale/onsale/shared/listener"
	"github.com/onsale/onsale/shared/periodic"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

// Config is what a gateway runs on.
type Config struct {
	inspect.Stores
	Settings
	Listener net.Listener
	// Health answers /healthz and /readyz.
	Health       http.Handler
	Installation postgres.Installation

	AdminKeys, ShopKeys, BuyerSecrets []string
}

// Settings are what an operator can tune.
type Settings struct {
	CORSOrigins    []string      `name:"cors-origins" placeholder:"ORIGIN" env:"ONSALE_CORS_ORIGINS" help:"Origins whose pages may call the API."`
	TrustedProxies []string      `placeholder:"CIDR" env:"ONSALE_TRUSTED_PROXIES" help:"Proxies whose X-Forwarded-For is believed."`
	OutageGrace    time.Duration `default:"1m" env:"ONSALE_OUTAGE_GRACE" help:"How long running holds last at least, once gateways return from an outage."`
	BuyerRate      float64       `default:"10" env:"ONSALE_BUYER_RATE" help:"Requests a second per buyer; 0 for no limit."`
	AddressRate    float64       `default:"1000" env:"ONSALE_ADDRESS_RATE" help:"Requests a second per address, for callers without a key; 0 for no limit."`
	SaleRate       float64       `default:"0" env:"ONSALE_SALE_RATE" help:"Attempts a second per sale; 0 for no limit."`
}

const (
	// crowded is the number of connections past which only keys are served;
	// past maxConnections, new ones are closed at once.
	crowded        = 16_000
	maxConnections = 19_000
	// A stopping gateway gives waiting attempts hurryAfter to get their verdict.
	hurryAfter   = 3 * time.Second
	drainTimeout = 10 * time.Second
	heartbeat    = 250 * time.Millisecond
)

type gateway struct {
	Config
	// Each has connections of its own, so that none can starve another: payments
	// for keys' changes to orders, control for their other calls, public for the
	// crowd's, and showcase for the public view.
	payments, control, public, showcase *postgres.Store

	clock                           clock
	buyers, passes, links, sessions *token.Keyring
	limits                          *limits
	directory                       *directory
	publisher                       *publisher
	commands                        *batcher[commandLane, *sale.Command, postgres.Result]
	joiners                         *batcher[postgres.Address, *postgres.Joiner, error]
	waiters                         *batcher[sale.Ref, string, *sale.Waiter]
	views                           *publicViews
	rooms                           *rooms
	activity                        activity
	score                           queue.Scoreboard
	lastRefusal                     atomic.Pointer[refusal]
	connections                     atomic.Int64
}

// Run serves until ctx ends, then lets the requests under way finish.
func Run(ctx context.Context, config Config) error {
	db := config.Postgres
	g := &gateway{Config: config, payments: db.Fork(4), control: db.Fork(6), public: db.Fork(6), showcase: db.Fork(2)}
	pulse := db.Fork(1)
	for _, store := range []*postgres.Store{g.payments, g.control, g.public, g.showcase, pulse} {
		defer store.Close()
	}
	g.assemble()
	handler, err := g.handler()
	if err != nil {
		return err
	}

	for _, subscribe := range []func() (func(), error){
		func() (func(), error) { return g.Queue.OnAnswer(g.publisher.id, g.publisher.answered) },
		func() (func(), error) { return g.Queue.OnSpending(g.limits.hear) },
		func() (func(), error) {
			return g.Queue.OnTallies(func(t *queue.Tallies) { g.activity.add(g.clock.now(), t) })
		},
	} {
		unsubscribe, err := subscribe()
		if err != nil {
			return err
		}
		defer unsubscribe()
	}

	// The chores outlast ctx, as requests still need them while they drain.
	chores, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	beat := periodic.Bounded(4*time.Second, func(ctx context.Context) error {
		return g.clock.set(func() (time.Time, error) { return pulse.GatewayAlive(ctx, g.OutageGrace) })
	})
	// The first beat comes before the first order, so that the order's hold is
	// not taken for one that ran during an outage.
	if err := beat(ctx); err != nil {
		return err
	}
	running.Go(func() { periodic.Run(chores, "reach PostgreSQL", heartbeat, beat) })
	running.Go(func() { g.limits.share(chores, g.Queue) })
	running.Go(func() { g.score.Broadcast(chores, g.Queue) })
	return g.serve(ctx, handler)
}

func (g *gateway) assemble() {
	secret := func(purpose string) string { return token.Derive(g.Installation.Secret, purpose) }
	id := sale.NewID()
	g.buyers = token.NewKeyring(g.clock.now, g.BuyerSecrets...)
	g.passes = token.NewKeyring(g.clock.now, secret("pass"))
	g.links = token.NewKeyring(g.clock.now, secret("attempt"))
	g.sessions = token.ConsoleKeyring(g.clock.now, g.AdminKeys...)
	g.limits = newLimits(id, secret("rate"), g.Settings)
	g.directory = newDirectory()
	g.publisher = newPublisher(id, g.Queue)
	g.commands = newBatcher(sale.MaxPageSize, nil, eachCall(applyCommands))
	g.joiners = newBatcher(sale.MaxPageSize, nil, eachCall(g.public.JoinWaitlist))
	g.waiters = newBatcher(sale.MaxPageSize, nil, eachCall(g.findWaiters))
	g.views = newPublicViews(g.showcase)
	g.rooms = newRooms(g.public)
}

func (g *gateway) serve(ctx context.Context, handler http.Handler) error {
	// Requests outlast ctx while they drain, but not the server.
	requests, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	server := &http.Server{
		BaseContext:    func(net.Listener) context.Context { return requests },
		Handler:        handler,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   maxWait + 15*time.Second,
		IdleTimeout:    75 * time.Second,
		MaxHeaderBytes: 12 << 10,
		ConnState:      g.countConnection,
		// The server's own messages quote addresses.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- listener.Serve(server, g.Listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(hurryAfter, g.publisher.hurry).Stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	slog.Warn("closing connections that did not finish in time")
	return server.Close()
}

func (g *gateway) countConnection(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		openConnections.Inc()
		if g.connections.Add(1) > maxConnections {
			_ = conn.Close() // The server notices, and reports StateClosed.
		}
	case http.StateClosed:
		openConnections.Dec()
		g.connections.Add(-1)
	}
}
