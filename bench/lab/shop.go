package lab

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/bench/load"
	"github.com/onsale/onsale/internal/local"
)

// A Shop is a running contender.
type Shop struct {
	Contender
	ShopKey string

	lab                   *Lab
	dir                   string
	env                   []string
	addr, metricsAddr     string
	adminKey, buyerSecret string

	db           *pgx.Conn
	log          *os.File
	server, nats *child
}

func newShop(ctx context.Context, l *Lab, c Contender, postgresURL string) (s *Shop, err error) {
	secret := func() string { return rand.Text() + rand.Text() }
	s = &Shop{Contender: c, lab: l, ShopKey: secret(), adminKey: secret(), buyerSecret: secret()}
	if s.addr, err = freeAddr(); err != nil {
		return nil, err
	}
	s.env = []string{"ONSALE_LISTEN=" + s.addr, "ONSALE_POSTGRES_URL=" + postgresURL, "ONSALE_REDIS_URL=" + l.redis.URL}
	if s.dir, err = os.MkdirTemp(l.dir, "run-"); err != nil {
		return nil, err
	}
	if s.log, err = os.Create(filepath.Join(s.dir, "log")); err != nil {
		return nil, err
	}
	s.db, err = pgx.Connect(ctx, postgresURL)
	return s, err
}

func (s *Shop) start(ctx context.Context) (err error) {
	if s.IsOnsale() {
		err = s.startOnsale(ctx)
	} else {
		err = s.startRival()
	}
	if err != nil {
		return err
	}
	return Await(ctx, time.Minute, func() error {
		select {
		case <-s.server.done:
			return backoff.Permanent(fmt.Errorf("exited at start: %w", s.server.err))
		default:
			_, err := s.call(ctx, http.MethodGet, "/readyz", "", nil)
			return err
		}
	})
}

func (s *Shop) close() {
	for _, c := range []*child{s.server, s.nats} {
		if c != nil {
			c.kill()
		}
	}
	s.db.Close(context.Background())
	s.log.Close()
	os.RemoveAll(s.dir)
}

func (s *Shop) logTail() string {
	log, err := os.ReadFile(s.log.Name())
	if err != nil || len(log) == 0 {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return "\nits log ends with:\n" + strings.Join(lines[max(0, len(lines)-10):], "\n")
}

// Run puts the shop under load.
func (s *Shop) Run(ctx context.Context, plan load.Plan) (load.Result, error) {
	return load.Run(ctx, s.addr, plan)
}

// Dawdle leaves n requests half sent.
func (s *Shop) Dawdle(ctx context.Context, n int) (hangUp func(), err error) {
	return load.Dawdle(ctx, s.addr, n)
}

// PeakMB is the most resident memory that the contender's own process has had.
func (s *Shop) PeakMB() float64 { return s.server.peakMB() }

// WriteFile makes a file that commands can read by that name.
func (s *Shop) WriteFile(name string, content []byte) error {
	return os.WriteFile(filepath.Join(s.dir, name), content, 0o600)
}

// BuyerTokens signs a token for each of the first n buyers of a crowd.
func (s *Shop) BuyerTokens(crowd load.Crowd, n int) (tokens []string, err error) {
	tokens = make([]string, n)
	expiry := jwt.NewNumericDate(time.Now().Add(time.Hour))
	for i := range tokens {
		claims := jwt.RegisteredClaims{Subject: crowd.Buyer(i), ExpiresAt: expiry}
		tokens[i], err = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(s.buyerSecret))
		if err != nil {
			return nil, err
		}
	}
	return tokens, nil
}

// Await calls try until it succeeds or patience runs out.
func Await(ctx context.Context, patience time.Duration, try func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, try() },
		backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)),
		backoff.WithMaxElapsedTime(patience))
	return err
}

func freeAddr() (string, error) {
	port, err := local.FreePort()
	return fmt.Sprintf("127.0.0.1:%d", port), err
}
