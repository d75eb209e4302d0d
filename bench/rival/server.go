package rival

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/shared/listener"
)

// Config says which strategy to serve, and on which empty stores.
type Config struct {
	Strategy    string
	Pool        int
	PostgresURL string
	RedisURL    string
}

// Serve answers on l until ctx ends.
func Serve(ctx context.Context, l net.Listener, config Config) error {
	i := slices.IndexFunc(Strategies, func(s Strategy) bool { return s.Name == config.Strategy })
	if i < 0 {
		return fmt.Errorf("no strategy is called %q", config.Strategy)
	}
	stores, err := connect(ctx, config.PostgresURL, config.RedisURL, config.Pool)
	if err != nil {
		return err
	}
	defer stores.close()
	h := handler{Strategies[i].open(stores)}

	e := echo.New()
	e.GET("/readyz", func(c echo.Context) error { return c.NoContent(http.StatusOK) })
	e.PUT("/v1/sales/:sale", h.putSale)
	e.POST("/v1/sales/:sale/orders", h.postOrder)
	server := &http.Server{Handler: e}

	g, ctx := errgroup.WithContext(ctx)
	if w, ok := h.seller.(worker); ok {
		g.Go(func() error { return w.work(ctx) })
	}
	g.Go(func() error {
		<-ctx.Done()
		return server.Close()
	})
	g.Go(func() error {
		if err := listener.Serve(server, l); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return g.Wait()
}

type handler struct{ seller }

func (h handler) putSale(c echo.Context) error {
	var sale struct {
		SKUs []struct {
			SKU   string `json:"sku"`
			Stock int    `json:"stock"`
		} `json:"skus"`
	}
	if err := json.UnmarshalRead(c.Request().Body, &sale); err != nil {
		return refuse(c, http.StatusBadRequest, "invalid_request", err)
	}
	for _, s := range sale.SKUs {
		if err := h.stock(c.Request().Context(), c.Param("sale"), s.SKU, s.Stock); err != nil {
			return fail(c, err)
		}
	}
	return c.NoContent(http.StatusCreated)
}

func (h handler) postOrder(c echo.Context) error {
	listener.Watch(c.Request(), false)
	var body struct {
		Buyer string `json:"buyer_id"`
		Items []item `json:"items"`
	}
	if err := json.UnmarshalRead(c.Request().Body, &body); err != nil {
		return refuse(c, http.StatusBadRequest, "invalid_request", err)
	}
	o, err := newOrder(c.Param("sale"), body.Buyer, c.Request().Header.Get("Idempotency-Key"), body.Items)
	if err != nil {
		return refuse(c, http.StatusBadRequest, "invalid_request", err)
	}

	// A context that cannot end spares the drivers from watching it.
	ctx := context.Background()
	stored, err := h.sell(ctx, o)
	if sqlState(err) == uniqueViolation { // a concurrent retry won; now it can be found
		stored, err = h.sell(ctx, o)
	}
	if err != nil {
		return fail(c, err)
	}
	if stored.ID != o.ID {
		if !slices.Equal(stored.Items, o.Items) {
			return refuse(c, http.StatusUnprocessableEntity, "idempotency_key_reused", errors.New("another cart"))
		}
		c.Response().Header().Set("Idempotent-Replayed", "true")
	}
	return reply(c, http.StatusCreated, echo.MIMEApplicationJSON, stored)
}

const (
	uniqueViolation  = "23505"
	lockNotAvailable = "55P03"
)

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

func fail(c echo.Context, err error) error {
	switch {
	case errors.Is(err, errSoldOut):
		return refuse(c, http.StatusConflict, "sold_out", err)
	case errors.Is(err, errBusy), sqlState(err) == lockNotAvailable:
		return refuse(c, http.StatusServiceUnavailable, "unavailable", err)
	}
	slog.Error("request failed", "error", err)
	return refuse(c, http.StatusInternalServerError, "internal", err)
}

func refuse(c echo.Context, status int, code string, err error) error {
	return reply(c, status, "application/problem+json", &struct {
		Title  string `json:"title"`
		Status int    `json:"status"`
		Code   string `json:"code"`
		Detail string `json:"detail"`
	}{http.StatusText(status), status, code, err.Error()})
}

func reply[T any](c echo.Context, status int, contentType string, body *T) error {
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	c.Response().WriteHeader(status)
	return json.MarshalWrite(c.Response(), body)
}
