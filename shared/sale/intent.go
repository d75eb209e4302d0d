package sale

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Intent is one attempt to buy, as it waits in the queue.
type Intent struct {
	Sale     Ref      `json:"-"`
	BuyerID  string   `json:"buyer_id,omitempty"`
	Key      string   `json:"-"`
	Items    []Item   `json:"items"`
	Code     string   `json:"code,omitempty"`
	Metadata Metadata `json:"metadata,omitzero"`
	// Admitted says that the gateway saw a valid pass, or needed none.
	Admitted bool `json:"-"`
}

// Item is a line of a cart.
type Item struct {
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
}

// Normalize checks the intent, adds up lines on the same SKU and tidies the
// code. It is idempotent, so the reserver need not trust what is in the queue.
func (in *Intent) Normalize() (err error) {
	in.Items, err = mergeItems(in.Items)
	in.Code = NormalizeCode(in.Code)
	return cmp.Or(
		CheckKey(in.Key),
		RequireText("buyer_id", in.BuyerID, MaxTextBytes),
		err,
		CheckText("code", in.Code, MaxCodeBytes),
		in.Metadata.check(),
	)
}

// Weight bounds the bytes that the intent and what comes of it take in any
// one message.
func (in *Intent) Weight() int {
	weight := 512 + len(in.BuyerID) + len(in.Key) + len(in.Code) + len(in.Metadata)
	for _, item := range in.Items {
		weight += 80 + len(item.SKU)
	}
	return weight
}

func mergeItems(items []Item) ([]Item, error) {
	if len(items) == 0 || len(items) > MaxCartLines {
		return items, Invalidf("items", "must have 1 to %d lines", MaxCartLines)
	}
	if err := checkEach("items", items, (*Item).check); err != nil {
		return items, err
	}
	merged := items[:1]
	for _, item := range items[1:] {
		if i := slices.IndexFunc(merged, func(m Item) bool { return m.SKU == item.SKU }); i >= 0 {
			merged[i].Quantity += item.Quantity
		} else {
			merged = append(merged, item)
		}
	}
	if len(merged) == len(items) {
		return items, nil
	}
	return merged, checkEach("items", merged, (*Item).check)
}

func (i *Item) check() error {
	return cmp.Or(RequireText("sku", i.SKU, MaxSKUBytes), checkRange("quantity", i.Quantity, 1, MaxQuantity))
}

// Metadata is a JSON object that the shop attaches to an order, kept as text.
type Metadata string

// MarshalJSON implements json.Marshaler.
func (m Metadata) MarshalJSON() ([]byte, error) { return []byte(m), nil }

// UnmarshalJSON gives the text the form in which an encoder would write it, so
// that every reply has the same bytes.
func (m *Metadata) UnmarshalJSON(data []byte) error {
	value := jsontext.Value(data).Clone()
	err := value.Format()
	if value.Kind() != jsontext.KindNull {
		*m = Metadata(value)
	}
	return err
}

func (m Metadata) check() error {
	if m == "" {
		return nil
	}
	if len(m) > MaxMetadataBytes {
		return Invalidf("metadata", "is longer than %d bytes", MaxMetadataBytes)
	}
	if value := jsontext.Value(m); value.Kind() != jsontext.KindBeginObject || !value.IsValid() {
		return Invalidf("metadata", "must be an object")
	}
	// An escaped backslash goes first, so that the text \\u0000 passes.
	if strings.Contains(strings.ReplaceAll(string(m), `\\`, ""), `\u0000`) {
		return Invalidf("metadata", "contains NUL")
	}
	return nil
}

// Verdict is the answer to an intent: an order or a refusal.
type Verdict struct {
	Order    *Order
	Replayed bool
	Refusal  *Problem
}

// Outcome is a Verdict as it is kept for later look-ups.
type Outcome struct {
	Order   *OrderID
	Refusal *Problem
}

// Outcomes are those of one envelope, in its order.
type Outcomes []Outcome

// OutcomesOf drops from verdicts what can be read from the orders themselves.
func OutcomesOf(verdicts []Verdict) Outcomes {
	outcomes := make(Outcomes, len(verdicts))
	for i, v := range verdicts {
		if outcomes[i].Refusal = v.Refusal; v.Order != nil {
			outcomes[i].Order = &v.Order.ID
		}
	}
	return outcomes
}
