// Package listener spares an http.Server its watch for callers who hang up.
//
// While a handler runs, net/http keeps a second goroutine blocked on a read of
// one byte, to cancel the request's context should the connection close. An
// attempt goes on whether or not its buyer stays, so the watch buys nothing,
// and it costs each waiting buyer a system call, two wake-ups and a stack.
package listener

import (
	"net"
	"sync/atomic"
	"time"
)

// Unwatched returns a listener whose requests are not cancelled by a hang-up.
func Unwatched(l net.Listener) net.Listener { return unwatched{l} }

type unwatched struct{ net.Listener }

func (l unwatched) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if tcp, ok := accepted.(*net.TCPConn); ok {
		return &conn{TCPConn: tcp}, nil
	}
	return accepted, err
}

// conn knows the watch by its shape: the deadline is lifted, and one byte is
// read. That read gets nothing, which ends it. Any other reader would try again,
// so a change in net/http can cost the saving but never a byte.
type conn struct {
	*net.TCPConn
	lifted atomic.Bool
}

func (c *conn) SetReadDeadline(deadline time.Time) error {
	c.lifted.Store(c.lifted.Load() || deadline.IsZero())
	return c.TCPConn.SetReadDeadline(deadline)
}

func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 1 && c.lifted.Swap(false) {
		return 0, nil
	}
	return c.TCPConn.Read(p)
}
