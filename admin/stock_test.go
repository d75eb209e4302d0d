package admin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/shared/sale"
)

func TestImportMergesAndIsAllOrNothing(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run("sale apply ../examples/concert.yaml")
	o.MustBuy("concert", "alice", "poster", 1)
	before := result[sale.View](o, "sale show concert")

	o.fails("row 3, column stock", "stock import concert", tempFile(t, "sku,stock\nnew,5\nother,many\n"))
	o.fails("row 2, column pool", "stock import concert --dry-run", tempFile(t, "sku,stock,pool\nnew,,flor\n"))
	o.fails("below the 1 units", "stock import concert", tempFile(t, "sku,stock\nnew,5\nposter,0\n"))
	latin := tempFile(t, "sku;stock;name\rposter;350;\rnew;5;Caf\xe9\radult;;\r")
	o.fails("line 3 is not utf-8", "stock import concert", latin)
	assert.Len(t, result[imported](o, "stock import concert --encoding windows-1252 --dry-run", latin).SKUs, 2)
	require.Equal(t, before.Version, result[sale.View](o, "sale show concert").Version)

	assert.Equal(t, imported{Added: 1, Updated: 1, Unchanged: 1}, result[imported](o, "stock import concert --encoding windows-1252", latin))
	want, after := before.Definition(), result[sale.View](o, "sale show concert")
	want.SKUs[2].Stock = new(int64(350))
	want.SKUs = append(want.SKUs, sale.SKUSpec{SKU: "new", Name: "Café", Stock: new(int64(5))})
	assert.Equal(t, want, after.Definition())
}

func TestSpreadsheetsSaveTheSameRowInManyWays(t *testing.T) {
	want := []sale.SKUSpec{{SKU: "007", Stock: new(int64(1200)), Price: 1950, MaxPerBuyer: new(int64(2))}}
	for text, flags := range map[string]stockSheet{
		"sku,stock,price,max_per_buyer\n007,1200,1950,2":                             {},
		"Spring \"tour\"\n\n SKU , Stock ,PRICE,Max per buyer\n,,,\n007,1200,1950,2": {},
		"sep=|\nsku|stock|price|max_per_buyer\n007|1 200|1950|2.0\n":                 {},
		"sku,stock,price,max_per_buyer,,\n007, \"1,200\",1950,2,,\n":                 {},
		"sku\tname\tstock\tprice\tmax_per_buyer\n007\t\t1'200\t1950\t2\n":            {},
		"sku;stock;price;max_per_buyer\n007;1.200;19,50 €;2\n":                       {Prices: "major", DecimalMark: ","},
		"sku,stock,price,max_per_buyer\n007,\"1,200.00\",EUR 19.5,2\n":               {Prices: "major"},
		"sku,stock,price,max_per_buyer,shelf\n007,1200,1950.00,2,B\n":                {Prices: "minor", IgnoreOtherColumns: true},
	} {
		got, err := flags.parse(text, pricedIn("EUR"), nil)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestDoubtfulRowsAreRefused(t *testing.T) {
	const head = "sku,stock,price\n"
	major := stockSheet{Prices: "major"}
	for _, c := range []struct {
		text, message string
		flags         stockSheet
	}{
		{text: head + "a,1,19.00", message: `row 2, column price: "19.00" could be major or minor`},
		{text: head + "a,1,$19", message: "could be major or minor"},
		{text: head + "a,1,€19", message: "not a plain number", flags: major},
		{text: head + "a,1,-$19", message: "not a plain number", flags: major},
		{text: head + "a,1,1.250", message: "thousands or a decimal", flags: major},
		{text: head + "a,1,19.9999", message: "more than 2 decimals", flags: major},
		{text: head + "a,1.5,1", message: "not a whole number"},
		{text: head + "a,99999999999999999999,1", message: "too large"},
		{text: head + "a,,1", message: "row 2, column stock: is required"},
		{text: head + ",1,1", message: "row 2, column sku: is required"},
		{text: head + "a,1,200,1900", message: "row 2, column 4"},
		{text: head + "a,1,1\n\na,2,2", message: `row 4, column sku: "a" is in row 2 too`},
		{text: head + "4.00638E+12,1,1", message: "rounded by a spreadsheet"},
		{text: head + "a,1,1\nTotal,1,", message: "row of totals"},
		{text: head + "\"a,1,1\nb,2,2", message: "row 2: "},
		{text: head, message: "no rows"},
		{text: "sku;stock\na;1,200", message: "thousands or a decimal"},
		{text: "sku,stock,prise\na,1,1", message: `column "prise"`},
		{text: "sku,stock,Stock\na,1,1", message: "two columns called stock"},
		{text: "sku,quantity\na,1", message: "no header row"},
	} {
		_, err := c.flags.parse(c.text, pricedIn("USD"), nil)
		assert.ErrorContains(t, err, c.message, c.text)
	}
}

func TestYenHaveNoMinorUnit(t *testing.T) {
	got, err := stockSheet{}.parse("sku,stock,price\na,1,\"¥1,900\"", pricedIn("JPY"), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 1900, got[0].Price)
}

func FuzzStockSheet(f *testing.F) {
	f.Add("sep=;\nsku;stock;price\na;1 200;$19,50\n")
	f.Add("title\n\"sku\",stock,name\na,1,\"b\"\"\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		skus, _ := stockSheet{Prices: "major"}.parse(text, pricedIn("USD"), nil)
		for _, sku := range skus {
			require.NoError(t, sku.Check())
		}
	})
}

func pricedIn(currency string) *sale.Definition {
	return &sale.Definition{Terms: sale.Terms{Currency: currency}, Pools: []sale.PoolSpec{{ID: "floor"}}}
}
