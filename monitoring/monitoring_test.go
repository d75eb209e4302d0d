// Package monitoring holds the alert rules and the dashboard against the
// metrics of a running node.
package monitoring

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/event"
)

func TestMain(m *testing.M) { rig.Main(m) }

var (
	selector = regexp.MustCompile(`(onsale_\w+)(?:\{([^}]*)\})?`)
	grouping = regexp.MustCompile(`by \(([^)]*)\)`)
	declared = regexp.MustCompile(`(?m)^# TYPE (onsale_\w+)`)
)

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// scrape returns the metrics of a node that has sold something and told a webhook.
func scrape(t *testing.T) (metrics string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	r := rig.New(t, "--metrics-listen", free.Addr().String())
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	rig.Must[event.Webhook](r, r.Admin, client.Put("/v1/webhooks/shop", &event.Subscription{URL: receiver.URL}))
	r.PutSale("gig", `{"skus": [{"sku": "a", "stock": 1}]}`)
	r.MustBuy("gig", "ann", "a", 1)
	r.Eventually(func(c *assert.CollectT) {
		response, err := client.New("http://"+free.Addr().String(), "").Do(t.Context(), client.Get("/metrics", nil))
		require.NoError(c, err)
		metrics = string(response.Body)
		assert.Contains(c, metrics, "onsale_webhook_attempts_total")
	})
	return metrics
}

// requireAnswerable wants a series for each of the query's selectors, with the
// labels that it matches and groups by.
func requireAnswerable(t *testing.T, metrics, query string) {
	selectors := selector.FindAllStringSubmatch(query, -1)
	require.NotEmpty(t, selectors, query)
	for _, s := range selectors {
		series := regexp.MustCompile(`(?m)^`+s[1]+`(_count)?[{ ].*`).FindAllString(metrics, -1)
		require.NotEmpty(t, series, "%s: no such metric", query)
		assert.Contains(t, strings.Join(series, "\n"), s[2], query)
		for _, by := range grouping.FindAllStringSubmatch(query, -1) {
			for label := range strings.SplitSeq(by[1], ", ") {
				assert.Contains(t, series[0], label+"=", query)
			}
		}
	}
}

func TestEveryMetricExistsAndIsDocumented(t *testing.T) {
	metrics, manual := scrape(t), string(read(t, "../docs/monitoring.md"))

	var alerts struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	require.NoError(t, yaml.Unmarshal(read(t, "alerts.yaml"), &alerts))
	require.NotEmpty(t, alerts.Groups[0].Rules)
	for _, rule := range alerts.Groups[0].Rules {
		requireAnswerable(t, metrics, rule.Expr)
		assert.True(t, strings.Contains(manual, "`"+rule.Alert+"`"), "docs/monitoring.md lacks %s", rule.Alert)
	}

	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr string }
		}
	}
	require.NoError(t, json.Unmarshal(read(t, "dashboard.json"), &dashboard, json.MatchCaseInsensitiveNames(true)))
	require.NotEmpty(t, dashboard.Panels)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			requireAnswerable(t, metrics, target.Expr)
		}
	}

	for _, name := range selector.FindAllString(manual, -1) {
		requireAnswerable(t, metrics, name)
	}
	for _, metric := range declared.FindAllStringSubmatch(metrics, -1) {
		assert.True(t, strings.Contains(manual, "`"+metric[1]+"`"), "docs/monitoring.md lacks %s", metric[1])
	}
}
