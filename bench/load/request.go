package load

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Request appends the nth request of a run to buf, as it goes on the wire.
type Request func(buf []byte, n int) []byte

// A Crowd is an endless supply of distinct buyers. Their ids and keys are
// scattered, as real ones are: counting up would flatter every index.
type Crowd uint64

// NewCrowd returns buyers that no other crowd is likely to include.
func NewCrowd() Crowd { return Crowd(rand.Uint64()) }

// Buyer is the id of the nth buyer.
func (c Crowd) Buyer(n int) string { return string(c.appendBuyer(nil, n)) }

func (c Crowd) appendBuyer(buf []byte, n int) []byte {
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], scatter(uint64(c)+uint64(n)))
	return hex.AppendEncode(append(buf, "u-"...), id[:])
}

// appendKey appends an idempotency key in the form of a UUID.
func (c Crowd) appendKey(buf []byte, n int) []byte {
	var key [16]byte
	binary.BigEndian.PutUint64(key[:8], scatter(uint64(c)-uint64(n)-1))
	binary.BigEndian.PutUint64(key[8:], scatter(^uint64(n)))
	for _, group := range [...][]byte{key[:4], key[4:6], key[6:8], key[8:10]} {
		buf = append(hex.AppendEncode(buf, group), '-')
	}
	return hex.AppendEncode(buf, key[10:])
}

// scatter multiplies by an odd number, so distinct inputs stay distinct.
func scatter(n uint64) uint64 { return n * 0x9e3779b97f4a7c15 }

// A Cart is one unit each of some SKUs of a sale.
type Cart struct {
	Sale string
	SKUs []string
}

// Orders has every buyer place one order, taking the carts and the bearer
// credentials in turn.
func (c Crowd) Orders(carts []Cart, credentials ...string) Request {
	// The gaps between the parts are the credential, the key and the buyer.
	type parts struct{ line, headers, items string }
	prebuilt := make([]parts, len(carts))
	const opening = `{"buyer_id":"`
	for i, cart := range carts {
		items := `","items":[{"sku":"` + strings.Join(cart.SKUs, `","quantity":1},{"sku":"`) + `","quantity":1}]}`
		prebuilt[i] = parts{
			line:    "POST /v1/sales/" + cart.Sale + "/orders" + upToCredential,
			headers: endOfHeaders(len(opening)+len(c.Buyer(0))+len(items)) + opening,
			items:   items,
		}
	}
	return func(buf []byte, n int) []byte {
		p := &prebuilt[n%len(prebuilt)]
		buf = append(append(buf, p.line...), credentials[n%len(credentials)]...)
		buf = c.appendKey(append(buf, "\r\nIdempotency-Key: "...), n)
		buf = c.appendBuyer(append(buf, p.headers...), n)
		return append(buf, p.items...)
	}
}

// Calls has the first size buyers call path in turn, named in the query.
func (c Crowd) Calls(size int, method, path, credential string) Request {
	before := method + " " + path + "?buyer_id="
	after := upToCredential + credential + "\r\n\r\n"
	return func(buf []byte, n int) []byte {
		return append(c.appendBuyer(append(buf, before...), n%size), after...)
	}
}

// Transitions posts to /v1/orders/{id}/{verb} for each id in turn.
func Transitions(ids []string, verb, body, credential string) Request {
	after := "/" + verb + upToCredential + credential + endOfHeaders(len(body)) + body
	return func(buf []byte, n int) []byte {
		return append(append(append(buf, "POST /v1/orders/"...), ids[n%len(ids)]...), after...)
	}
}

const upToCredential = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "

func endOfHeaders(bodyLength int) string {
	return fmt.Sprintf("\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n", bodyLength)
}
