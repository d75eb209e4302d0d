package admin

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onsale/onsale/shared/sale"
)

func TestOrderCommands(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run("sale apply ../examples/concert.yaml")
	paid, dropped := o.MustBuy("concert", "=cmd()", "adult", 3).ID.String(), o.MustBuy("concert", "bob", "poster", 1).ID.String()

	assert.Greater(t, time.Until(result[sale.Order](o, "order extend --for 2h", paid).ExpiresAt), time.Hour)
	o.fails("--for or --until", "order extend", paid)
	o.run("order confirm --payment-reference pi_1", paid)
	for range 2 {
		assert.EqualValues(t, 1, result[sale.Order](o, "order refund --item adult=1 --key k", paid).Items[0].Refunded)
	}
	o.fails("as in poster=1", "order refund --item adult", paid)
	o.run("order cancel --reason phoned", dropped)
	assert.Regexp(t, `cancel +cancelled +admin +phoned`, o.run("order show", dropped))
	shown := result[struct {
		ID      string        `json:"id"`
		History []sale.Change `json:"history"`
	}](o, "order show", dropped)
	assert.Equal(t, dropped, shown.ID)
	assert.Len(t, shown.History, 2)
	assert.Equal(t, paid, result[[]sale.Order](o, "order list concert --payment-reference pi_1")[0].ID.String())
	assert.Contains(t, o.run("order list concert --status held"), "No orders match")
	o.fails("is empty", "order list concert --buyer", "")

	assert.Contains(t, o.run("order export concert"), paid+",concert,'=cmd(),confirmed,3 x adult,3,1,18000,USD,")
	assert.Contains(t, o.run("order export concert --lines"), ",confirmed,adult,3,1,6000,USD,")
	assert.Contains(t, o.run("order export concert --json"), `"buyer_id":"=cmd()"`)
	o.run("order refund --no-restock", paid)
	assert.Equal(t, sale.Whereabouts{Available: 4998, Sold: 2}, o.Counts("concert", "adult"))
}

func TestMoreOrdersThanAPage(t *testing.T) {
	t.Parallel()
	const posters = sale.MaxPageSize + 50
	o := newOperator(t)
	o.PutSale("s", `{"skus": [{"sku": "poster", "stock": 2000}, {"sku": "ticket", "stock": 1}]}`)
	var buyers errgroup.Group
	buyers.SetLimit(64)
	for n := range posters {
		buyers.Go(func() error {
			_, err := o.Buy("s", fmt.Sprint(n), "poster", 1)
			return err
		})
	}
	require.NoError(t, buyers.Wait())
	o.MustBuy("s", "last", "ticket", 1)

	rows, err := csv.NewReader(strings.NewReader(o.run("order export s"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+posters+1)
	assert.Equal(t, "last", rows[len(rows)-1][2])
	assert.Len(t, result[[]sale.Order](o, "order list s --limit 1010"), 1010)

	assert.EqualValues(t, posters+1, result[swept](o, "hold extend s --for 2h").Holds)
	o.fails("--all", "hold cancel s")
	assert.Contains(t, o.run("hold cancel s --sku poster --dry-run"), "1,050 holds would be cancelled")
	assert.EqualValues(t, posters, o.Counts("s", "poster").Held)
	assert.EqualValues(t, posters, result[swept](o, "hold cancel s --sku poster").Holds)
	assert.Zero(t, o.Counts("s", "poster").Held)
	assert.EqualValues(t, 1, o.Counts("s", "ticket").Held)
}
