package gateway

import (
	"bytes"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/sale"
)

// Header values that every reply shares.
var (
	plainJSON   = []string{echo.MIMEApplicationJSON}
	problemJSON = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
)

func reply[T any](c echo.Context, status int, body *T) error {
	return withBuffer(func(buffer *bytes.Buffer) error {
		if err := json.MarshalWrite(buffer, body); err != nil {
			return err
		}
		buffer.WriteByte('\n')
		return send(c, status, buffer.Bytes())
	})
}

// replyOrder is reply without the encoder's second pass over the text.
func replyOrder(c echo.Context, status int, order *sale.Order) error {
	return withBuffer(func(buffer *bytes.Buffer) error {
		buffer.Write(append(order.AppendJSON(buffer.AvailableBuffer()), '\n'))
		return send(c, status, buffer.Bytes())
	})
}

// send marks the reply as private, as all JSON but the public view is.
func send(c echo.Context, status int, body []byte) error {
	response := c.Response()
	header := response.Header()
	header[echo.HeaderCacheControl], header[echo.HeaderContentType] = noStore, plainJSON
	if status >= http.StatusBadRequest {
		header[echo.HeaderContentType] = problemJSON
	}
	response.WriteHeader(status)
	_, err := response.Write(body)
	return err
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func withBuffer(use func(*bytes.Buffer) error) error {
	buffer := buffers.Get().(*bytes.Buffer)
	err := use(buffer)
	if buffer.Cap() <= 2*smallBody {
		buffer.Reset()
		buffers.Put(buffer)
	}
	return err
}
