package listener_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/shared/listener"
)

func dial(t *testing.T, handler http.HandlerFunc) net.Conn {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := &http.Server{Handler: handler}
	go func() { _ = listener.Serve(server, l) }()
	t.Cleanup(func() { _ = server.Close() })
	conn, err := net.Dial("tcp", l.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

func post(body string) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

func TestNoByteIsLost(t *testing.T) {
	bodies := []string{"", "a", "bc", strings.Repeat("d", 4097), "e"}
	for _, piece := range []int{1, 7, 1 << 20} {
		conn := dial(t, func(w http.ResponseWriter, r *http.Request) {
			listener.Watch(r, false)
			body, err := io.ReadAll(r.Body)
			assert.NoError(t, err)
			_, _ = w.Write(body)
		})
		for _, body := range bodies {
			for rest := post(body); rest != ""; {
				n, err := io.WriteString(conn, rest[:min(piece, len(rest))])
				require.NoError(t, err)
				rest = rest[n:]
			}
		}
		replies := bufio.NewReader(conn)
		for _, want := range bodies {
			reply, err := http.ReadResponse(replies, nil)
			require.NoError(t, err)
			got, err := io.ReadAll(reply.Body)
			require.NoError(t, err)
			require.NoError(t, reply.Body.Close())
			assert.Equal(t, want, string(got))
		}
	}
}

// This fails once net/http watches in another way, and the package saves nothing.
func TestTheWatchEndsAtOnce(t *testing.T) {
	conn := dial(t, func(_ http.ResponseWriter, r *http.Request) {
		listener.Watch(r, false)
		_, _ = io.ReadAll(r.Body)
		assert.Eventually(t, func() bool {
			stacks := make([]byte, 1<<20)
			return !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "net/http.(*connReader)")
		}, 10*time.Second, time.Millisecond)
		assert.NoError(t, r.Context().Err())
	})
	_, err := io.WriteString(conn, post("a"))
	require.NoError(t, err)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	assert.Equal(t, http.StatusOK, reply.StatusCode)
}

func TestAWatchedRequestEndsWithItsCaller(t *testing.T) {
	cancelled := make(chan struct{})
	conn := dial(t, func(_ http.ResponseWriter, r *http.Request) {
		listener.Watch(r, true)
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
		close(cancelled)
	})
	_, err := io.WriteString(conn, post("a"))
	require.NoError(t, err)
	require.NoError(t, conn.Close())
	select {
	case <-cancelled:
	case <-time.After(time.Minute):
		t.Fatal("the request is still running")
	}
}
