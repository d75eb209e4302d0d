package chaos

import (
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

// process is a program that can be killed, frozen and started again.
type process struct {
	w            *world
	name, binary string
	args, env    []string
	// ready is a URL that answers 200 once the program is.
	ready string
	*rig.Process
}

func (p *process) start() {
	cmd := exec.Command(p.binary, p.args...)
	cmd.Env = p.env
	p.Process = rig.Spawn(p.w.t, cmd, syscall.SIGKILL)
	p.w.await(p.name+" to be ready", func() bool {
		require.False(p.w.t, p.Exited(), "%s exited", p.name)
		reply, err := (&http.Client{Timeout: 5 * time.Second}).Get(p.ready)
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
}

func (p *process) end(s syscall.Signal) {
	p.Signal(s)
	p.w.await(p.name+" to exit", p.Exited)
}

// node is a process that runs one role, with a link of its own to each store.
type node struct {
	process
	url   string
	links map[string]*link
}

func (w *world) newNode(role string, n int) *node {
	address := w.freeAddress()
	nd := &node{url: "http://" + address, links: map[string]*link{}}
	nd.process = process{
		w: w, name: fmt.Sprint(role, n), binary: w.binary, ready: nd.url + "/readyz", env: w.Env(),
		// The whole crowd has one address, and a minute's grace would outlast the run.
		args: []string{"serve", role, "--listen", address, "--address-rate", "0", "--outage-grace", "2s"},
	}
	for store, direct := range map[string]string{postgres: w.URLs.PostgresURL, redis: w.URLs.RedisURL, nats: w.URLs.NATSURL} {
		u, err := url.Parse(direct)
		require.NoError(w.t, err)
		l := &link{w: w, listen: w.freeAddress(), upstream: u.Host}
		l.connect()
		w.t.Cleanup(l.cut)
		u.Host, nd.links[store] = l.listen, l
		nd.env = append(nd.env, "ONSALE_"+strings.ToUpper(store)+"_URL="+u.String())
	}
	nd.start()
	return nd
}

// link is one node's way to one store.
type link struct {
	w                *world
	listen, upstream string
	proxy            *toxiproxy.Proxy
}

func (l *link) connect() {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l.proxy = toxiproxy.NewProxy(server, l.listen, l.listen, l.upstream)
	require.NoError(l.w.t, l.proxy.Start())
}

// cut closes the link's connections, and refuses new ones until connect.
func (l *link) cut() { l.proxy.Stop() }

// delay holds back what the store sends, until clear.
func (l *link) delay(by time.Duration) {
	toxic := fmt.Sprintf(`{"type": "latency", "attributes": {"latency": %d}}`, by.Milliseconds())
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(toxic))
	require.NoError(l.w.t, err)
}

func (l *link) stall() { l.delay(time.Hour) }

func (l *link) clear() { l.proxy.Toxics.ResetToxics(l.w.t.Context()) }
