package sale

import (
	"math/rand"
	"testing"
	"testing/quick"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAppendJSONWritesWhatTheTagsSay(t *testing.T) {
	// Without its methods, an order is encoded by reflection.
	type tagged Order
	same := func(id OrderID, texts [6]string, items []Line, version int32, total, nanoseconds int64, bare bool) bool {
		o := Order{
			ID: id, Sale: texts[0], BuyerID: texts[1] + "\"\\\n<", Status: Status(texts[2]), Version: version,
			Items: items, Total: total, Currency: texts[3], CreatedAt: time.Unix(0, nanoseconds).UTC(), Key: "private", Code: "private",
		}
		if !bare {
			o.ExpiresAt, o.PaymentReference, o.Phase, o.Metadata = o.CreatedAt.Truncate(time.Second), texts[4], texts[5], `{"seat":[1,"é"]}`
			o.Items = append(o.Items, Line{SKU: "unrefunded"})
		}
		want, err := json.Marshal((*tagged)(&o))
		require.NoError(t, err)
		return assert.Equal(t, string(want), string(o.AppendJSON(nil)))
	}
	require.NoError(t, quick.Check(same, &quick.Config{Rand: rand.New(rand.NewSource(1))}))
}
