package pipeline

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/sale"
)

const (
	historyBuyers = 4
	historyKeys   = 12
	historyStock  = 5
	historyLimit  = 4
)

// shopState has a status for each buyer and key; a key buys 1 or 2 by its parity.
type shopState struct {
	available int
	orders    [historyBuyers][historyKeys]sale.Status
}

type shopCall struct {
	verb              string
	buyer, key, delta int
}

func unitsOf(key int) int { return 1 + key%2 }

// step returns the answer that a call gets in this state, and applies it.
func (s *shopState) step(call shopCall) string {
	status, units := &s.orders[call.buyer][call.key], unitsOf(call.key)
	switch call.verb {
	case "read":
		return fmt.Sprint(s.available)
	case "restock":
		if s.available+call.delta < 0 {
			return string(sale.StockInUse)
		}
		s.available += call.delta
		return string(ok)
	case "buy":
		owned := units
		for key, other := range s.orders[call.buyer] {
			if other == sale.Held || other == sale.Confirmed {
				owned += unitsOf(key)
			}
		}
		switch {
		case *status != "":
		case owned > historyLimit:
			return string(sale.LimitReached)
		case units > s.available:
			return string(sale.SoldOut)
		default:
			*status, s.available = sale.Held, s.available-units
		}
	default:
		to := map[string]sale.Status{"confirm": sale.Confirmed, "cancel": sale.Cancelled}[call.verb]
		if *status != sale.Held && *status != to {
			return string(sale.InvalidTransition)
		}
		if *status == sale.Held && to == sale.Cancelled {
			s.available += units
		}
		*status = to
	}
	return string(*status)
}

var shopModel = porcupine.Model{
	Init: func() any { return shopState{available: historyStock} },
	Step: func(state, call, answer any) (bool, any) {
		next := state.(shopState)
		return next.step(call.(shopCall)) == answer, next
	},
}

// A batch's refusals are true at its snapshot, counting the attempts ahead of
// them; its orders take effect at its commit. Only a read or a stock cut can
// fall between the two, so odd seeds add those and leave the refusals out.
func TestTheAPIIsLinearizable(t *testing.T) {
	r := rig.New(t, "--buyer-rate=0")
	gateways := []*client.Client{r.Admin, r.Start("gateway", "writer", "--buyer-rate=0").Admin}
	for seed := range uint64(8) {
		id := fmt.Sprint("seed-", seed)
		r.PutSale(id, tickets(historyStock, fmt.Sprintf(`"max_per_buyer": %d,`, historyLimit)))
		h := &history{t: t, sale: id, start: time.Now(), observed: seed%2 == 1}
		var clients sync.WaitGroup
		for c := range 6 {
			clients.Go(func() {
				random := rand.New(rand.NewPCG(seed, uint64(c)))
				for range 40 {
					h.call(gateways[c%2], c, random)
				}
			})
		}
		clients.Wait()
		require.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(shopModel, h.operations, time.Minute), id)

		h.operations = append(h.operations, porcupine.Operation{Input: shopCall{verb: "read"}, Output: "-1", Call: 0, Return: 1})
		require.Equal(t, porcupine.Illegal, porcupine.CheckOperationsTimeout(shopModel, h.operations, time.Minute), "the checker can fail")
	}
}

type history struct {
	t        *testing.T
	sale     string
	start    time.Time
	observed bool

	mu         sync.Mutex
	operations []porcupine.Operation
	placed     []placedOrder
}

type placedOrder struct {
	buyer, key int
	id         sale.OrderID
}

func (h *history) call(c *client.Client, clientID int, random *rand.Rand) {
	verbs := strings.Fields("buy buy buy buy cancel cancel cancel confirm restock read")
	call := shopCall{verbs[random.IntN(len(verbs))], random.IntN(historyBuyers), random.IntN(historyKeys), []int{-1, 1, 2}[random.IntN(3)]}
	if !h.observed && (call.verb == "read" || call.delta < 0) {
		call.verb, call.delta = strings.Replace(call.verb, "read", "buy", 1), 1
	}
	var target placedOrder
	h.mu.Lock()
	if call.verb == "cancel" || call.verb == "confirm" {
		if recent := h.placed[max(0, len(h.placed)-4):]; len(recent) > 0 {
			target = recent[random.IntN(len(recent))]
			call.buyer, call.key = target.buyer, target.key
		} else {
			call.verb = "buy"
		}
	}
	h.mu.Unlock()

	ctx, path := h.t.Context(), "/v1/sales/"+h.sale
	var order sale.Order
	var view sale.View
	var err error
	called := time.Since(h.start)
	switch call.verb {
	case "buy":
		order, err = rig.Place(ctx, c, rig.Attempt(h.sale, fmt.Sprint(call.key), rig.Cart(buyer(call.buyer), "t", int64(unitsOf(call.key)))))
	case "read":
		view, err = client.Call[sale.View](ctx, c, client.Get(path, nil))
	case "restock":
		_, err = c.Do(ctx, client.Post(path+"/stock", &sale.Adjustment{SKU: "t", Delta: int64(call.delta)}).With("Idempotency-Key", sale.NewID().String()))
	default:
		order, err = client.Call[sale.Order](ctx, c, rig.Raw("POST", "/v1/orders/"+target.id.String()+"/"+call.verb, ""))
	}
	returned := time.Since(h.start)
	answer := string(resultOf(err))
	assert.NotEqual(h.t, sale.Unavailable, resultOf(err))
	if order.Status != "" {
		answer = string(order.Status)
	} else if len(view.SKUs) > 0 {
		answer = fmt.Sprint(view.SKUs[0].Available)
	}
	if h.observed && call.verb == "buy" && err != nil {
		return
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.operations = append(h.operations, porcupine.Operation{ClientId: clientID, Input: call, Output: answer, Call: int64(called), Return: int64(returned)})
	if call.verb == "buy" && err == nil {
		h.placed = append(h.placed, placedOrder{call.buyer, call.key, order.ID})
	}
}
