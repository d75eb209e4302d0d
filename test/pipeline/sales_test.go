package pipeline

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

func TestEditingNeedsTheCurrentETag(t *testing.T) {
	r := rig.New(t)
	do := func(request client.Request) *client.Response {
		return must[*client.Response](t)(r.Admin.Do(t.Context(), request))
	}
	put := func(body, etag string) client.Request {
		return rig.Raw("PUT", "/v1/sales/s", body).With("If-Match", etag)
	}
	refusal(t, sale.VersionConflict, errOf(r.Admin.Do(t.Context(), put(tickets(1, ""), `"1"`))))
	created := do(put(`{"max_per_buyer": 5, "skus": [{"sku": "t", "stock": 5, "price": 500}, {"sku": "u", "stock": 2}]}`, ""))
	require.Equal(t, http.StatusCreated, created.Status)
	etag := created.Header.Get("ETag")

	order := r.MustBuy("s", "b", "t", 3)
	read := do(client.Get("/v1/sales/s", nil))
	assert.Equal(t, etag, read.Header.Get("ETag"), "selling is no edit")
	assert.Equal(t, "no-store", read.Header.Get("Cache-Control"))
	refusal(t, sale.VersionRequired, errOf(r.Admin.Do(t.Context(), put(tickets(9, ""), ""))))
	refusal(t, sale.StockInUse, errOf(r.Admin.Do(t.Context(), put(tickets(2, ""), etag))))
	refusal(t, sale.StockInUse, errOf(r.Admin.Do(t.Context(), put(`{"pools": [{"id": "p", "stock": 9}], "skus": [{"sku": "t", "pool": "p"}]}`, etag))))

	// What was read can be sent back, and of racing edits one wins.
	edited := strings.NewReplacer(`"max_per_buyer":5`, `"max_per_buyer":1`, `"price":500`, `"price":900`).Replace(string(read.Body))
	assert.Equal(t, map[sale.Reason]int{ok: 1, sale.VersionConflict: 7},
		crowd(8, 8, func(int) error { return errOf(r.Admin.Do(t.Context(), put(edited, etag))) }))
	assert.EqualValues(t, 900, r.MustBuy("s", "c", "t", 1).Total)
	assert.EqualValues(t, 1500, must[sale.Order](t)(r.Act(order.ID, sale.Confirm, "")).Total)

	view := r.PutSale("s", tickets(10, `"max_per_buyer": 1,`))
	assert.Len(t, view.SKUs, 2, "omitted SKUs stay")
	assertCounts(t, r, "s", "t", 6, 1, 3)
	r.RequireConsistent()
}

func TestThePublicViewShowsNoFigures(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", `{"phases": [{"id": "all", "max_units": 777}], "pools": [{"id": "p", "stock": 777}],
		"skus": [{"sku": "free", "pool": "p"}, {"sku": "held", "stock": 1}, {"sku": "gone", "stock": 1}]}`)
	r.MustBuy("s", "b", "held", 1)
	require.NoError(t, errOf(r.Act(r.MustBuy("s", "b", "gone", 1).ID, sale.Confirm, "")))
	for _, c := range []*client.Client{r.Public, r.Buyer("b")} {
		response := must[*client.Response](t)(c.Do(t.Context(), client.Get("/v1/sales/s", nil)))
		assert.Equal(t, "public, max-age=1", response.Header.Get("Cache-Control"))
		assert.NotRegexp(t, `"(stock|available|held|sold|max_units|version)":`, string(response.Body))
	}
	for sku, want := range map[string]sale.Availability{"free": sale.Available, "held": sale.AllHeld, "gone": sale.AllSold} {
		view := rig.Must[sale.View](r, r.Public, client.Get("/v1/sales/s?sku="+sku, nil))
		require.Len(t, view.SKUs, 1)
		assert.Equal(t, want, view.SKUs[0].Availability)
	}
}

func TestStockIsAdjustedOncePerKey(t *testing.T) {
	r := rig.New(t)
	r.PutSale("s", `{"pools": [{"id": "p", "stock": 1}], "skus": [{"sku": "t", "pool": "p"}]}`)
	adjust := func(key, body string) error {
		return errOf(r.Admin.Do(t.Context(), rig.Raw("POST", "/v1/sales/s/stock", body).With("Idempotency-Key", key)))
	}
	r.MustBuy("s", "b", "t", 1)
	assert.Equal(t, map[sale.Reason]int{ok: 10}, crowd(10, 10, func(int) error { return adjust("k", `{"pool": "p", "delta": 3, "reason": "found"}`) }))
	refusal(t, sale.KeyReused, adjust("k", `{"pool": "p", "delta": 4}`))
	refusal(t, sale.InvalidRequest, adjust("", `{"pool": "p", "delta": 4}`))
	refusal(t, sale.UnknownSKU, adjust("k2", `{"sku": "p", "delta": 4}`))
	refusal(t, sale.StockInUse, adjust("k2", `{"sku": "t", "delta": -4}`))
	require.NoError(t, adjust("k2", `{"sku": "t", "delta": -1}`))
	r.MustBuy("s", "b", "t", 2)
	refusal(t, sale.SoldOut, errOf(r.Buy("s", "b", "t", 1)))

	var moves []int64
	for cursor := ""; len(moves) == 0 || cursor != ""; {
		page := rig.Must[api.Ledger](r, r.Admin, client.Get("/v1/sales/s/ledger?limit=2&cursor="+cursor, nil))
		for _, line := range page.Lines {
			moves = append(moves, line.Available)
		}
		cursor = page.NextCursor
	}
	assert.Equal(t, []int64{-2, -1, 3, -1, 1}, moves)
}

func TestSalesSpreadOverPartitions(t *testing.T) {
	r := rig.New(t)
	crowd(2*rig.Partitions, 8, func(i int) error {
		return errOf(r.Admin.Do(t.Context(), rig.Raw("PUT", "/v1/sales/"+buyer(i), tickets(1, ""))))
	})
	perPartition := map[int]int{}
	for _, s := range rig.Must[api.Sales](r, r.Shop, client.Get("/v1/sales", nil)).Sales {
		perPartition[s.Partition]++
	}
	assert.Equal(t, map[int]int{0: 2, 1: 2, 2: 2, 3: 2}, perPartition)
}
