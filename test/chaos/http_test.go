package chaos

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/test/chaos/audit"
)

type request struct {
	method, path, bearer string
	key, pass, prefer    string
	body                 any
	// blind is set if the body of a success is of no interest.
	blind bool
}

// The bodies of requests.
type (
	orderBody struct {
		Buyer    string       `json:"buyer_id"`
		Items    []audit.Item `json:"items"`
		Code     string       `json:"code,omitzero"`
		Metadata struct {
			Attempt int64 `json:"attempt"`
		} `json:"metadata"`
	}
	adjustment struct {
		SKU    string `json:"sku,omitzero"`
		Pool   string `json:"pool,omitzero"`
		Delta  int    `json:"delta"`
		Reason string `json:"reason"`
	}
	codeBatch struct {
		Codes   []string `json:"codes"`
		Phase   string   `json:"phase"`
		MaxUses int      `json:"max_uses"`
	}
)

// reply has the fields of every body that the crowd reads.
type reply struct {
	// http is 0 if there was no answer.
	http int
	at   time.Time

	ID       string   `json:"id"`
	Location string   `json:"location"`
	Code     string   `json:"code"`
	Detail   string   `json:"detail"`
	SKUs     []string `json:"skus"`
	Position int      `json:"position"`
	Pass     string   `json:"pass"`
	// Status is a word in an order and a number in a problem.
	Status json.RawMessage `json:"status"`
}

func (r reply) unknown() bool {
	return r.http == 0 || r.http == http.StatusServiceUnavailable || r.http == http.StatusTooManyRequests
}

// send makes one request to either gateway.
func (c *crowd) send(req request) reply {
	var body []byte
	if req.body != nil {
		body, _ = json.Marshal(req.body) // Plain structs always marshal.
	}
	r, _ := http.NewRequestWithContext(c.ctx, req.method, c.gateways[rand.IntN(len(c.gateways))]+req.path, bytes.NewReader(body))
	// Otherwise net/http would quietly send a keyed POST again, as a second attempt.
	r.GetBody = nil
	for name, value := range map[string]string{
		"Authorization": "Bearer " + req.bearer, "Content-Type": "application/json",
		"Idempotency-Key": req.key, "Admission-Pass": req.pass, "Prefer": req.prefer,
	} {
		if value != "" {
			r.Header.Set(name, value)
		}
	}
	response, err := c.http.Do(r)
	if err != nil {
		return reply{}
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return reply{}
	}
	answer := reply{http: response.StatusCode, at: time.Now()}
	if !req.blind || answer.http >= http.StatusBadRequest {
		assert.NoError(c.t, json.Unmarshal(body, &answer), "%s %s: %s", req.method, req.path, body)
	}
	return answer
}

// insist repeats a request until it is answered, with one of the given statuses.
func (c *crowd) insist(req request, statuses ...int) reply {
	for end := time.Now().Add(patience); ; {
		r := c.send(req)
		if !r.unknown() || time.Now().After(end) {
			if !slices.Contains(statuses, r.http) {
				c.t.Errorf("%s %s: got %d %s %s", req.method, req.path, r.http, r.Code, r.Detail)
			}
			return r
		}
		if !sleep(c.ctx, 200*time.Millisecond) {
			return r
		}
	}
}

func (c *crowd) operate(req request) {
	req.bearer, req.blind = rig.AdminKey, true
	c.insist(req, http.StatusOK, http.StatusCreated)
}

// token expires sooner than the clocks are off, so a gateway that went by its own
// would refuse it.
func token(buyer string) string {
	claims := jwt.RegisteredClaims{Subject: buyer, ExpiresAt: jwt.NewNumericDate(time.Now().Add(4 * time.Minute))}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(rig.BuyerSecret)) // HMAC takes any key.
	return signed
}

// clockOf returns how far ahead the clock of the server at the URL is.
func (c *crowd) clockOf(url string) time.Duration {
	response, err := http.Get(url)
	require.NoError(c.t, err)
	defer response.Body.Close()
	date, err := http.ParseTime(response.Header.Get("Date"))
	require.NoError(c.t, err)
	return time.Until(date)
}
