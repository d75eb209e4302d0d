package sale

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// MarshalJSONTo implements json.MarshalerTo.
func (o *Order) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return encoder.WriteValue(o.AppendJSON(encoder.AvailableBuffer()))
}

// AppendJSON writes what the tags of Order describe. Every winner is sent one,
// and by reflection it would be the gateway's largest cost after HTTP.
func (o *Order) AppendJSON(b []byte) []byte {
	b = appendText(b, `{"id":`, o.ID.String())
	b = appendText(b, `,"sale":`, o.Sale)
	b = appendText(b, `,"buyer_id":`, o.BuyerID)
	b = appendText(b, `,"status":`, string(o.Status))
	b = appendNumber(b, `,"version":`, int64(o.Version))
	b = AppendLines(append(b, `,"items":`...), o.Items)
	b = appendNumber(b, `,"total":`, o.Total)
	b = appendText(b, `,"currency":`, o.Currency)
	b = appendTime(b, `,"created_at":`, o.CreatedAt)
	if !o.ExpiresAt.IsZero() {
		b = appendTime(b, `,"expires_at":`, o.ExpiresAt)
	}
	if o.PaymentReference != "" {
		b = appendText(b, `,"payment_reference":`, o.PaymentReference)
	}
	if o.Phase != "" {
		b = appendText(b, `,"phase":`, o.Phase)
	}
	if o.Metadata != "" {
		b = append(append(b, `,"metadata":`...), o.Metadata...)
	}
	return append(b, '}')
}

// AppendLines writes an order's items as JSON, for its buyer and for storage.
func AppendLines(b []byte, lines []Line) []byte {
	b = append(b, '[')
	for i, line := range lines {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendText(b, `{"sku":`, line.SKU)
		b = appendNumber(b, `,"quantity":`, line.Quantity)
		b = appendNumber(b, `,"unit_price":`, line.UnitPrice)
		b = appendNumber(b, `,"refunded_quantity":`, line.Refunded)
		if line.Unrestocked != 0 {
			b = appendNumber(b, `,"unrestocked_quantity":`, line.Unrestocked)
		}
		b = append(b, '}')
	}
	return append(b, ']')
}

func appendText(b []byte, name, text string) []byte {
	b, _ = jsontext.AppendQuote(append(b, name...), text) // It replaces invalid UTF-8 as well as reporting it.
	return b
}

func appendNumber(b []byte, name string, n int64) []byte {
	return strconv.AppendInt(append(b, name...), n, 10)
}

func appendTime(b []byte, name string, t time.Time) []byte {
	return append(t.AppendFormat(append(append(b, name...), '"'), time.RFC3339Nano), '"')
}
