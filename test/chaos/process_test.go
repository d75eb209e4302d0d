package chaos

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
)

// process is a program that can be killed, frozen and started again.
type process struct {
	w            *world
	name, binary string
	args, env    []string
	// ready is a URL that answers 200 once the program is.
	ready string
	cmd   *exec.Cmd
	done  chan struct{}
}

func (p *process) logPath() string { return filepath.Join(p.w.dir, p.name+".log") }

func (p *process) start() {
	log, err := os.OpenFile(p.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(p.w.t, err)
	defer log.Close()
	p.cmd = exec.Command(p.binary, p.args...)
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = p.env, log, log
	wait, err := local.Tether(p.cmd, syscall.SIGKILL)
	require.NoError(p.w.t, err)
	done := make(chan struct{})
	p.done = done
	go func() {
		defer close(done)
		_ = wait() // Being killed is its job.
	}()
	p.w.await(p.name+" to be ready", func() bool {
		require.False(p.w.t, p.exited(), "%s exited", p.name)
		reply, err := (&http.Client{Timeout: 5 * time.Second}).Get(p.ready)
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *process) signal(s syscall.Signal) {
	require.NoError(p.w.t, p.cmd.Process.Signal(s), "%s ended by itself", p.name)
}

func (p *process) end(s syscall.Signal) {
	p.signal(s)
	p.w.await(p.name+" to exit", p.exited)
}

// adopt ends the process with the test, and shows its last words if that failed.
func (w *world) adopt(p *process) {
	w.t.Cleanup(func() {
		if p.cmd == nil || p.cmd.Process == nil {
			return
		}
		_ = p.cmd.Process.Kill() // A failed fault may have left it dead.
		<-p.done
		if w.t.Failed() {
			lines := strings.Split(readFile(w.t, p.logPath()), "\n")
			w.t.Logf("%s:\n%s", p.name, strings.Join(lines[max(0, len(lines)-12):], "\n"))
		}
	})
	p.start()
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
	w.adopt(&nd.process)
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
