package shop

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

func (s *store) status(t *testing.T, request client.Request) int {
	response, err := client.New(s.address, "").Do(t.Context(), request)
	require.NotNil(t, response, "%v", err)
	return response.Status
}

func TestBackendChargesOnlyForItsBuyersHeldOrder(t *testing.T) {
	t.Parallel()
	s := openStore(t, plenty)
	pay := func(buyer string, order sale.Order) int {
		return s.status(t, rig.Raw(http.MethodPost, "/api/orders/"+order.ID.String()+"/pay", "").With("Cookie", "pretend_buyer="+buyer))
	}
	held, cancelled, doomed := s.MustBuy("drop", "ann", "a", 1), s.MustBuy("drop", "ann", "a", 1), s.MustBuy("drop", "ann", "a", 1)
	mustAct(t, s.Rig, cancelled.ID, sale.Cancel, "")
	assert.Equal(t, http.StatusNotFound, pay("bob", held))
	assert.Equal(t, http.StatusConflict, pay("ann", cancelled))
	assert.Equal(t, http.StatusOK, pay("ann", held))
	assert.Equal(t, http.StatusOK, pay("ann", held))
	assert.Equal(t, 1, strings.Count(s.backend.Log(), "pretending to charge"))

	var confirms atomic.Int64
	s.meddle(func(w http.ResponseWriter, r *http.Request, gateway http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/confirm") {
			// Once it has charged, the backend must not give up at a 503.
			if confirms.Add(1) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			_, err := s.Act(doomed.ID, sale.Cancel, "")
			assert.NoError(t, err)
		}
		gateway.ServeHTTP(w, r)
	})
	assert.Equal(t, http.StatusConflict, pay("ann", doomed))
	assert.Equal(t, doomed.ID.String(), s.backend.await(`refund pretend-(\S+)\n`))
}

func TestBackendActsOnceOnASignedEvent(t *testing.T) {
	t.Parallel()
	s := openStore(t, plenty)
	signer, err := standardwebhooks.NewWebhook(subscribe(s.Rig, "storefront", s.address+"/webhooks").Secret)
	require.NoError(t, err)
	const body = `{"id": "evt_1", "type": "order.confirmed", "data": {"id": "1", "sale": "drop"}}`
	now := time.Now()
	signature, err := signer.Sign("evt_1", now, []byte(body))
	require.NoError(t, err)
	send := func(body string) int {
		return s.status(t, rig.Raw(http.MethodPost, "/webhooks", body).With("Webhook-Id", "evt_1").
			With("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10)).With("Webhook-Signature", signature))
	}
	assert.Equal(t, http.StatusUnauthorized, send(strings.ReplaceAll(body, "1", "2")))
	assert.Equal(t, http.StatusNoContent, send(body))
	assert.Equal(t, http.StatusNoContent, send(body))
	assert.Equal(t, 1, strings.Count(s.backend.Log(), "pretending to mail"))
}
