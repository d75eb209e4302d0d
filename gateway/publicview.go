package gateway

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
	"github.com/maypok86/otter/v2"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

// publicViews serves a crowd that keeps reloading the sale from one query and
// one encoding every half second. A huge view is kept longer, or one visitor
// could keep a core busy with it.
type publicViews struct {
	store   *postgres.Store
	encoded *otter.Cache[viewKey, []byte]
}

type viewKey struct {
	sale sale.Ref
	// skus are joined by NUL, which no SKU contains.
	skus string
}

func newPublicViews(store *postgres.Store) *publicViews {
	return &publicViews{store: store, encoded: otter.Must(&otter.Options[viewKey, []byte]{
		MaximumWeight: 64 << 20,
		Weigher:       func(key viewKey, view []byte) uint32 { return uint32(len(key.skus) + len(view)) },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(view otter.Entry[viewKey, []byte]) time.Duration {
			return 500*time.Millisecond + time.Duration(len(view.Value)>>20)*200*time.Millisecond
		}),
	})}
}

func (v *publicViews) serve(r *request, ref sale.Ref) error {
	skus := slices.Compact(slices.Sorted(slices.Values(r.QueryParams()["sku"])))
	for _, sku := range skus {
		if err := sale.RequireText("sku", sku, sale.MaxSKUBytes); err != nil {
			return err
		}
	}
	encoded, err := load(v.encoded, viewKey{ref, strings.Join(skus, "\x00")}, func(ctx context.Context, _ viewKey) ([]byte, error) {
		view, err := v.store.View(ctx, ref, sale.Selection{SKUs: skus})
		if err != nil {
			return nil, err
		}
		view.Conceal()
		encoded, err := json.Marshal(&view)
		return append(encoded, '\n'), err
	})
	if err != nil {
		return err
	}
	r.Response().Header().Set(echo.HeaderCacheControl, "public, max-age=1")
	r.Response().Header().Add(echo.HeaderVary, echo.HeaderAuthorization+", "+headerConsole)
	return r.Blob(http.StatusOK, echo.MIMEApplicationJSON, encoded)
}
