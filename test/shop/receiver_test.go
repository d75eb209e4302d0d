package shop

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/event"
)

// receiver is a webhook's far end, on loopback.
type receiver struct {
	*httptest.Server
	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []received
}

type received struct {
	header http.Header
	body   []byte
}

func answer(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func newReceiver(t *testing.T, handler http.HandlerFunc) *receiver {
	rec := &receiver{handler: handler}
	rec.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The writer is stopping.
		}
		rec.mu.Lock()
		rec.requests = append(rec.requests, received{r.Header, body})
		handler := rec.handler
		rec.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(rec.Close)
	return rec
}

func (rec *receiver) become(handler http.HandlerFunc) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.handler = handler
}

func (rec *receiver) got() []received {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clone(rec.requests)
}

func (rec *receiver) ids() (ids []string) {
	for _, request := range rec.got() {
		ids = append(ids, request.header.Get("Webhook-Id"))
	}
	return ids
}

func subscribe(r *rig.Rig, id, url string, types ...event.Type) event.Webhook {
	return rig.Must[event.Webhook](r, r.Admin, client.Put("/v1/webhooks/"+id, &event.Subscription{URL: url, Events: types}))
}

func undelivered(r *rig.Rig, id string) []*event.Delivery {
	return rig.Must[api.Deliveries](r, r.Admin, client.Get("/v1/webhooks/"+id+"/deliveries", nil)).Deliveries
}

func health(r *rig.Rig, id string) event.Webhook {
	webhooks := rig.Must[api.Webhooks](r, r.Admin, client.Get("/v1/webhooks", nil)).Webhooks
	return webhooks[slices.IndexFunc(webhooks, func(w event.Webhook) bool { return w.ID == id })]
}

// awaitDelivered waits until the webhook has accepted every event so far.
func awaitDelivered(r *rig.Rig, id string) {
	r.Eventually(func(c *assert.CollectT) {
		w := health(r, id)
		assert.Zero(c, w.Lag)
		assert.Zero(c, w.Retrying+w.Failed)
	})
}
