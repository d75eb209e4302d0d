package lab

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/onsale/onsale/bench/rival"
)

// A Contender is onsale or one of its rivals.
type Contender struct {
	Name, Title string
	// Pool is a rival's number of connections, and Pools are those worth trying.
	Pool  int
	Pools []int
}

// Onsale is the real binary with its default settings.
var Onsale = Contender{Name: "onsale", Title: "onsale"}

// IsOnsale tells onsale from its rivals.
func (c Contender) IsOnsale() bool { return c.Name == Onsale.Name }

// Contenders returns onsale and every rival.
func Contenders() []Contender {
	all := []Contender{Onsale}
	for _, s := range rival.Strategies {
		all = append(all, Contender{Name: s.Name, Title: s.Title, Pool: s.Pools[0], Pools: s.Pools})
	}
	return all
}

// startRival runs this program's own rival command.
func (s *Shop) startRival() (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	s.server, err = s.spawn(s.command(self, "rival", s.Name, strconv.Itoa(s.Pool)))
	return err
}

func (s *Shop) startOnsale(ctx context.Context) (err error) {
	if err := s.lab.buildOnsale(ctx); err != nil {
		return err
	}
	natsURL, err := s.startNATS()
	if err != nil {
		return err
	}
	if s.metricsAddr, err = freeAddr(); err != nil {
		return err
	}
	s.env = append(s.env,
		"ONSALE_NATS_URL="+natsURL,
		"ONSALE_URL=http://"+s.addr,
		"ONSALE_ADMIN_KEY="+s.adminKey,
		"ONSALE_SHOP_KEY="+s.ShopKey,
		"ONSALE_BUYER_SECRET="+s.buyerSecret,
	)
	serve := s.command(s.lab.onsale, "serve")
	serve.Env = append(serve.Env, "ONSALE_METRICS_LISTEN="+s.metricsAddr)
	s.server, err = s.spawn(serve)
	return err
}

// startNATS runs this program's own nats command. Embedded here, NATS would
// queue behind the load generator's goroutines.
func (s *Shop) startNATS() (url string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := s.command(self, "nats", filepath.Join(s.dir, "nats"))
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if s.nats, err = s.spawn(cmd); err != nil {
		return "", err
	}
	if url, err = bufio.NewReader(out).ReadString('\n'); err != nil {
		return "", fmt.Errorf("start NATS: %w", err)
	}
	return strings.TrimSpace(url), nil
}

func (l *Lab) buildOnsale(ctx context.Context) error {
	if l.onsale != "" {
		return nil
	}
	path := filepath.Join(l.dir, "onsale")
	build := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/onsale/onsale/cmd/onsale")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w\n%s", err, out)
	}
	l.onsale = path
	return nil
}
