// Package listener lets a handler do without net/http's watch for hang-ups.
//
// While a handler runs, net/http keeps a second goroutine blocked on a read of
// one byte, to cancel the request's context should the connection close. An
// attempt goes on whether or not its buyer stays, so there the watch buys
// nothing, and it costs a system call, two wake-ups and a stack.
package listener

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

type connKey struct{}

// Serve is server.Serve for handlers that call Watch.
func Serve(server *http.Server, l net.Listener) error {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	return server.Serve(listener{l})
}

// Watch says whether a hang-up is to cancel the request. The watch starts when
// the body has been read; a request with none may get its predecessor's choice.
func Watch(r *http.Request, on bool) {
	if c, ok := r.Context().Value(connKey{}).(*conn); ok {
		c.unwatched.Store(!on)
	}
}

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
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
	unwatched, lifted atomic.Bool
}

func (c *conn) SetReadDeadline(deadline time.Time) error {
	c.lifted.Store(c.lifted.Load() || deadline.IsZero())
	return c.TCPConn.SetReadDeadline(deadline)
}

func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 1 && c.lifted.Swap(false) && c.unwatched.Load() {
		return 0, nil
	}
	return c.TCPConn.Read(p)
}
