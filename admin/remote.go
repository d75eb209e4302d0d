package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/settings"
	"github.com/onsale/onsale/shared/sale"
)

const defaultURL = "http://127.0.0.1:8080"

// remote is the flags of a command that calls a gateway.
type remote struct {
	URL          string   `group:"Connection" placeholder:"URL" env:"ONSALE_URL" help:"The gateway (default: that of onsale dev, else http://127.0.0.1:8080)."`
	AdminKey     []string `group:"Connection" placeholder:"KEY" env:"ONSALE_ADMIN_KEY" help:"The operator's key (default: that of onsale dev)."`
	settings.Dir `embed:"" group:"Connection"`

	client *client.Client
}

// connect takes what was not given from the folder of `onsale dev`.
func (r *remote) connect() (_ *client.Client, err error) {
	if r.client != nil {
		return r.client, nil
	}
	var dev settings.Dev
	key := first(r.AdminKey)
	if r.URL == "" || key == "" {
		if dev, err = r.Load(); err != nil {
			return nil, err
		}
	}
	base := strings.TrimSuffix(cmp.Or(r.URL, dev.URL, defaultURL), "/")
	target, err := url.Parse(base)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fmt.Errorf("--url or ONSALE_URL must look like %s", defaultURL)
	}
	if key == "" && (base == dev.URL || isLoopback(target.Hostname())) {
		key = first(dev.AdminKey)
	}
	if key == "" {
		return nil, fmt.Errorf("no admin key for %s: set ONSALE_ADMIN_KEY or, for `onsale dev` on this machine, give its folder with --dir", target.Redacted())
	}
	r.client = client.New(base, key)
	return r.client, nil
}

func isLoopback(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return host == "localhost" || addr.IsLoopback()
}

// first is the secret in use, of a list that is being rotated.
func first(secrets []string) string {
	if len(secrets) == 0 {
		return ""
	}
	return strings.TrimSpace(secrets[0])
}

// do sends a request, and words a failure for the operator.
func (r *remote) do(ctx context.Context, request client.Request) ([]byte, error) {
	gateway, err := r.connect()
	if err != nil {
		return nil, err
	}
	response, err := gateway.Do(ctx, request)
	if err == nil {
		return response.Body, nil
	}
	dial, _ := errors.AsType[*net.OpError](err)
	switch code := sale.CodeOf(err); {
	case ctx.Err() != nil:
		return nil, errInterrupted
	case dial != nil && dial.Op == "dial":
		return nil, fmt.Errorf("no gateway answers at %s (%w); start one with `onsale dev`, or name one with --url or ONSALE_URL", gateway.URL, dial.Err)
	case code == sale.Unauthorized || code == sale.Forbidden:
		return nil, fmt.Errorf("%s does not take this key as its admin key; check ONSALE_ADMIN_KEY, or --dir for `onsale dev`", gateway.URL)
	case code != "":
		return nil, &sale.Problem{Code: code, Detail: screen.Clean(err.Error())}
	default:
		return nil, errors.New(screen.Clean(err.Error()))
	}
}

var errInterrupted = errors.New("interrupted")

func call[T any](ctx context.Context, r *remote, request client.Request) (reply T, err error) {
	body, err := r.do(ctx, request)
	if err != nil {
		return reply, err
	}
	return decode[T](r, body)
}

func decode[T any](r *remote, body []byte) (reply T, err error) {
	if err := json.Unmarshal(body, &reply); err != nil {
		return reply, fmt.Errorf("%s does not answer like onsale: %w", r.client.URL, err)
	}
	return reply, nil
}

// ofSale is the start of a command about one sale.
type ofSale struct {
	Sale string `arg:"" help:"The sale's id."`
	output
	remote
}

func salePath(id, rest string) string { return "/v1/sales/" + url.PathEscape(id) + rest }

func (c *ofSale) path(rest string) string { return salePath(c.Sale, rest) }

// view reads a sale with its first SKUs or, given 0, with all of them.
func (r *remote) view(ctx context.Context, id string, skus uint) (sale.View, error) {
	return call[sale.View](ctx, r, client.Get(salePath(id, ""), url.Values{"limit": {fmt.Sprint(skus)}}))
}

// put replaces that version of a sale, or creates the sale if the version is 0.
func (r *remote) put(ctx context.Context, def sale.Definition, version int64) (sale.View, error) {
	request := client.Put(salePath(def.ID, ""), &def)
	if version != 0 {
		request = request.With("If-Match", fmt.Sprintf(`"%d"`, version))
	}
	return call[sale.View](ctx, r, request)
}

// query leaves out empty values, which the gateway would refuse.
func query(values map[string]string) url.Values {
	q := url.Values{}
	for name, value := range values {
		if value != "" {
			q.Set(name, value)
		}
	}
	return q
}
