package salefile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/shared/sale"
)

func TestTextStaysAsTyped(t *testing.T) {
	for _, sku := range []string{"007", "1e3", "no", "true", "0x1F", "1_000", "1.10", "2027-03-01", "12:30", ".inf", "+5"} {
		def, err := Parse("id: 0123\nskus:\n  - sku: " + sku + "\n    stock: 1\n")
		require.NoError(t, err, sku)
		assert.Equal(t, []string{"0123", sku}, []string{def.ID, def.SKUs[0].SKU})
	}
}

func TestTimesAnchorsAndComments(t *testing.T) {
	def, err := Parse(`# A comment.
---
id: s
starts_at: 2027-03-01T01:00:00Z
ends_at: 2027-03-01 12:00:00 +0900
auto_confirm: True
skus:
  - &shirt {sku: small, stock: 5, price: 2500}
  - {<<: *shirt, sku: large}
`)
	require.NoError(t, err)
	assert.Equal(t, time.Date(2027, 3, 1, 1, 0, 0, 0, time.UTC), def.StartsAt.UTC())
	assert.Equal(t, 2*time.Hour, def.EndsAt.Sub(def.StartsAt))
	assert.True(t, def.AutoConfirm)
	assert.Equal(t, sale.SKUSpec{SKU: "large", Stock: new(int64(5)), Price: 2500}, def.SKUs[1])
}

func TestErrorsNameTheLine(t *testing.T) {
	const head = "id: s\nskus:\n  - sku: a\n"
	for text, message := range map[string]string{
		head + "    stok: 1":                                     "line 4: skus[0].stok: unknown field",
		head + "    stock: 010":                                  "line 4: skus[0].stock: must be a whole number",
		head + "    stock: 1\n    price: 19.00":                  "line 5: skus[0].price: must be a whole number",
		head + "    stock: 1\n    stock: 2":                      "line 5: ",
		head + "    stock: 1\nstarts_at: 2027-03-01":             "line 5: starts_at: must be a time with an offset",
		head + "    stock: 1\n---\nid: t":                        "line 6: a second document",
		head:                                                     "line 3: skus[0].stock: is required",
		"id: s\nskus: [{sku: null, stock: 1}]":                   "line 2: skus[0].sku: is required",
		"{\"id\": \"s\",\n\"skus\": [],\n\"max_per_byer\": 1\n}": "line 3: max_per_byer: unknown field",
		"skus: []":      "id: is required",
		"skus: &a [*a]": "nested too deeply",
		"# nothing\n":   "is empty",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, message, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("id: s\nskus:\n  - &a {sku: !!str 1, stock: 1}\n  - <<: *a\n    sku: >-\n      b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if def, err := Parse(text); err == nil {
			requireRoundTrip(t, def)
		}
	})
}

func FuzzFormat(f *testing.F) {
	for _, text := range []string{"007", "null", "~", "a: b", "- a", "a #b", " a ", `'"\`, "? a", "<<", "*a", "a\u00a0b", "票\u2028", "---"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sku := sale.SKUSpec{SKU: text, Name: text, Stock: new(int64(1))}
		if sku.Check() == nil {
			requireRoundTrip(t, sale.Definition{ID: "s", Terms: sale.Terms{Name: text, HoldSeconds: 1}, SKUs: []sale.SKUSpec{sku}})
		}
	})
}

func requireRoundTrip(t *testing.T, def sale.Definition) {
	text, err := Format(def)
	require.NoError(t, err)
	back, err := Parse(string(text))
	require.NoError(t, err, "%s", text)
	require.Equal(t, def.Name, back.Name, "%s", text)
	require.Equal(t, def.SKUs, back.SKUs, "%s", text)
}
