package chaos

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/test/chaos/audit"
)

// visit is one buyer's try at one cart. Its choices follow from the seed.
type visit struct {
	*crowd
	number int
	random *rand.Rand
	stall  *stall
	cart   audit.Cart
	bearer string
}

func (v *visit) chance(percent int) bool { return v.random.IntN(100) < percent }

func (v *visit) linger(most time.Duration) { sleep(v.ctx, time.Duration(v.random.Int64N(int64(most)))) }

func (v *visit) run() {
	v.choose()
	if v.stall.Sale.WaitingRoom != nil && !v.chance(10) && !v.queue() {
		return
	}
	if v.chance(5) {
		// A double click: the same key twice at once.
		v.running.Go(func() { v.attempt("wait=1") })
	}
	switch a := v.buy(); {
	case a.Order != "":
		v.settle(a.Order)
		if v.chance(25) {
			v.buy()
		}
	case a.Refusal == "sold_out" && v.stall.Sale.Waitlist != nil && v.chance(10):
		wish := audit.Wish{Buyer: v.cart.Buyer, Sent: time.Now()}
		wish.Accepted = v.insist(v.about(http.MethodPut, "/waitlist/me", audit.Item{SKU: "a", Quantity: 1}), http.StatusOK).at
		record(v.stall, &v.stall.Wishes, wish)
	case v.chance(20):
		// A refusal leaves the key free.
		v.linger(time.Second)
		v.buy()
	}
}

func (v *visit) choose() {
	v.stall = v.sales[v.random.IntN(len(v.sales))]
	sale := &v.stall.Sale
	// Neighbours share a few names and codes, which move on as they are used up.
	shared := v.number/60 + v.random.IntN(4*v.scale)
	v.cart = audit.Cart{Buyer: fmt.Sprint("buyer-", v.number), Key: fmt.Sprint("key-", v.number)}
	if sale.MaxPerBuyer > 0 || sale.WaitingRoom != nil {
		v.cart.Buyer = fmt.Sprint("regular-", shared)
	}
	for i, sku := range sale.SKUs {
		if i == 0 || v.chance(40) {
			v.cart.Items = append(v.cart.Items, audit.Item{SKU: sku.SKU, Quantity: 1 + v.random.IntN(2)})
		}
	}
	v.bearer = rig.ShopKey
	if sale.Phases != nil {
		v.cart.Code = codeNumber(shared)
	} else if v.chance(30) {
		v.bearer = token(v.cart.Buyer)
	}
}

func (v *visit) about(method, leaf string, body any) request {
	return request{method: method, path: v.stall.path + leaf + "?buyer_id=" + v.cart.Buyer, bearer: v.bearer, body: body}
}

// queue joins the waiting room, and reports whether a pass came soon.
func (v *visit) queue() bool {
	req := v.about(http.MethodPost, "/queue", nil)
	for range 3 {
		r := v.insist(req, http.StatusOK)
		if r.http != http.StatusOK {
			break
		}
		record(v.stall, &v.stall.Places, audit.Place{Buyer: v.cart.Buyer, Position: r.Position})
		if v.cart.Pass = r.Pass; r.Pass != "" {
			return true
		}
		sleep(v.ctx, 400*time.Millisecond)
		req = v.about(http.MethodGet, "/queue/me", nil)
	}
	return false
}

// buy retries with the same key while the outcome is unknown, a few times.
func (v *visit) buy() *audit.Attempt {
	prefer := "wait=1"
	if v.chance(25) {
		prefer = "respond-async"
	}
	for tries := 1; ; tries++ {
		if a := v.attempt(prefer); !a.Accepted.IsZero() || tries == 4 || !sleep(v.ctx, 200*time.Millisecond) {
			return a
		}
	}
}

// attempt posts the cart once, and follows a 202 to its end.
func (v *visit) attempt(prefer string) *audit.Attempt {
	a := &audit.Attempt{Cart: &v.cart, Number: v.attempts.Add(1), Sent: time.Now()}
	defer record(v.stall, &v.stall.Attempts, a)
	body := orderBody{Buyer: a.Buyer, Items: a.Items, Code: a.Code}
	body.Metadata.Attempt = a.Number
	r := v.send(request{method: http.MethodPost, path: v.stall.path + "/orders", bearer: v.bearer, key: a.Key, pass: a.Pass, prefer: prefer, body: body})
	if r.http == http.StatusServiceUnavailable {
		v.shed[v.stall.partition].Add(1)
	}
	if r.unknown() {
		return a
	}
	if a.Accepted = r.at; r.http == http.StatusAccepted {
		a.Ticket = v.ticketOf(r.Location)
	}
	lookUp := request{method: http.MethodGet, path: r.Location, bearer: rig.ShopKey}
	for wait := 50 * time.Millisecond; r.http == http.StatusAccepted || r.unknown(); wait = min(2*wait, time.Second) {
		if time.Since(a.Accepted) > patience || !sleep(v.ctx, wait) {
			return a
		}
		r = v.send(lookUp)
	}
	a.Answered, a.Order, a.Refusal, a.Short = r.at, r.ID, r.Code, r.SKUs
	v.see(r)
	if a.Refusal != "attempt_lost" && a.Sent.UnixNano() > v.decided[v.stall.partition].Load() {
		v.decided[v.stall.partition].Store(a.Sent.UnixNano())
	}
	return a
}

// ticketOf reads the place in the stream out of a 202's link.
func (v *visit) ticketOf(link string) *audit.Ticket {
	var claims jwt.RegisteredClaims
	var ticket audit.Ticket
	var partition int
	var envelope string
	_, _, err := jwt.NewParser().ParseUnverified(path.Base(link), &claims)
	if err == nil {
		_, err = fmt.Sscan(claims.Subject, &partition, &ticket.Seq, &envelope, &ticket.Index)
	}
	assert.NoError(v.t, err, link)
	return &ticket
}

// settle cancels, pays, does both at once, pays late, or walks away.
func (v *visit) settle(order string) {
	act := func(action string) reply {
		r := v.insist(request{method: http.MethodPost, path: "/v1/orders/" + order + "/" + action, bearer: rig.ShopKey},
			http.StatusOK, http.StatusConflict)
		if v.see(r); r.Code == audit.HoldExpired {
			record(v.stall, &v.stall.Sightings, audit.Sighting{Order: order, Status: r.Code, At: r.at})
		}
		return r
	}
	v.linger(400 * time.Millisecond)
	switch choice := v.random.IntN(100); {
	case choice < 35:
		act("cancel")
		return
	case choice < 50:
		return
	case choice < 55:
		v.running.Go(func() { act("cancel") })
	case choice < 70:
		sleep(v.ctx, time.Duration(v.stall.Sale.HoldSeconds)*time.Second)
		v.linger(time.Second)
	}
	switch r := act("confirm"); {
	case r.Code == audit.HoldExpired:
		v.linger(time.Second)
		act("confirm")
	// The presale's cap cannot be restocked, so all its units must come back.
	case r.http == http.StatusOK && (v.chance(30) || v.cart.Code != ""):
		act("refund")
	}
}

// see records the order that a reply shows, if any.
func (v *visit) see(r reply) {
	if r.ID != "" {
		record(v.stall, &v.stall.Sightings, audit.Sighting{Order: r.ID, Status: strings.Trim(string(r.Status), `"`), At: r.at})
	}
}
