package load

import (
	"context"
	"fmt"
)

// Dawdle opens n connections that each send the start of a request and then
// nothing, until hangUp is called.
func Dawdle(ctx context.Context, addr string, n int) (hangUp func(), err error) {
	ctx, hangUp = context.WithCancel(ctx)
	for i := range n {
		c := client{run: &run{addr: addr}, source: sourceAddr(i)}
		if err = c.dial(ctx); err == nil {
			_, err = c.conn.Write([]byte("POST /v1/sales/main/orders HTTP/1.1\r\nHost: shop\r\n"))
		}
		if err != nil {
			hangUp()
			return nil, fmt.Errorf("connection %d of %d: %w", i+1, n, err)
		}
	}
	return hangUp, nil
}
