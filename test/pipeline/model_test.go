package pipeline

import (
	"maps"

	"github.com/onsale/onsale/shared/sale"
)

// model is the contract read literally, one call at a time, for modelSale.
type model struct {
	stock   map[string]int64
	orders  []*modelOrder
	waiting []modelWaiter
}

type modelOrder struct {
	buyer, key, code string
	cart             map[string]int64
	status           sale.Status
	lapsed           bool
}

type modelWaiter struct {
	buyer string
	item  sale.Item
}

const modelSale = `{"max_per_buyer": 5, "max_holds_per_buyer": 6, "waitlist": {},
	"phases": [{"id": "fans", "requires_code": true, "max_units": 5}, {"id": "all"}],
	"pools": [{"id": "floor", "stock": 9}],
	"skus": [{"sku": "adult", "pool": "floor"}, {"sku": "child", "pool": "floor", "max_per_buyer": 2}, {"sku": "poster", "stock": 4}]}`

var poolOf = map[string]string{"adult": "floor", "child": "floor", "poster": "poster"}

func newModel() *model {
	return &model{stock: map[string]int64{"floor": 9, "poster": 4}}
}

// units adds up the live orders' lines that match, and those of one more order.
func (m *model) units(plus *modelOrder, match func(o *modelOrder, sku string) bool) (n int64) {
	for _, o := range append([]*modelOrder{plus}, m.orders...) {
		for sku, quantity := range o.cart {
			if (o.status == sale.Held || o.status == sale.Confirmed) && match(o, sku) {
				n += quantity
			}
		}
	}
	return n
}

func (m *model) count(match func(*modelOrder) bool) (n int) {
	for _, o := range m.orders {
		if match(o) {
			n++
		}
	}
	return n
}

func (m *model) judge(want modelOrder, isNew bool) sale.Reason {
	want.status = sale.Held
	own := func(o *modelOrder, _ string) bool { return o.buyer == want.buyer }
	switch {
	case want.code != "" && m.count(func(o *modelOrder) bool {
		return o.code == want.code && o.status != sale.Cancelled && o.status != sale.Expired
	}) >= 2:
		return sale.CodeInvalid
	case isNew && m.count(func(o *modelOrder) bool { return own(o, "") }) >= 6,
		m.units(&want, own) > 5,
		m.units(&want, func(o *modelOrder, sku string) bool { return own(o, sku) && sku == "child" }) > 2:
		return sale.LimitReached
	case m.units(&want, func(o *modelOrder, _ string) bool { return o.code != "" }) > 5:
		return sale.SoldOut
	}
	for pool := range m.stock {
		if m.available(pool, &want) < 0 {
			return sale.SoldOut
		}
	}
	return ok
}

func (m *model) available(pool string, plus *modelOrder) int64 {
	return m.stock[pool] - m.units(plus, func(_ *modelOrder, sku string) bool { return poolOf[sku] == pool })
}

func (m *model) buy(want modelOrder) (*modelOrder, sale.Reason) {
	for _, o := range m.orders {
		if o.buyer == want.buyer && o.key == want.key {
			if !maps.Equal(o.cart, want.cart) {
				return nil, sale.KeyReused
			}
			return o, ok
		}
	}
	if result := m.judge(want, true); result != ok {
		return nil, result
	}
	want.status = sale.Held
	m.orders = append(m.orders, &want)
	return &want, ok
}

func (m *model) act(o *modelOrder, action sale.Action) sale.Reason {
	to := map[sale.Action]sale.Status{sale.Confirm: sale.Confirmed, sale.Cancel: sale.Cancelled, sale.Refund: sale.Refunded, sale.Expire: sale.Expired}[action]
	switch {
	case o.status == to:
		return ok
	case o.status == sale.Expired && action == sale.Confirm:
		if o.lapsed = o.lapsed || m.judge(*o, false) != ok; o.lapsed {
			return sale.HoldExpired
		}
	case o.status == sale.Held && action != sale.Refund:
	case o.status == sale.Expired && action == sale.Cancel:
	case o.status == sale.Confirmed && action == sale.Refund:
	default:
		return sale.InvalidTransition
	}
	o.status = to
	m.offer()
	return ok
}

func (w modelWaiter) order() modelOrder {
	return modelOrder{buyer: w.buyer, cart: map[string]int64{w.item.SKU: w.item.Quantity}, status: sale.Held}
}

func (m *model) wait(w modelWaiter) sale.Reason {
	if result := m.judge(w.order(), true); result != ok && result != sale.SoldOut {
		return result
	}
	m.waiting = append(m.waiting, w)
	m.offer()
	return ok
}

func (m *model) offer() {
	var still []modelWaiter
	for _, w := range m.waiting {
		if m.judge(w.order(), true) == ok {
			m.orders = append(m.orders, new(w.order()))
		} else {
			still = append(still, w)
		}
	}
	m.waiting = still
}
