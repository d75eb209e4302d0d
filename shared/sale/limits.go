package sale

import (
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Limits on input. Together they keep totals inside an int64, counts exact in
// Lua, and every message below NATS's default payload limit.
const (
	MaxSKUs          = 500_000
	MaxSharedPools   = 100_000
	MaxPhases        = 32
	MaxStock         = 1_000_000_000_000
	MaxPrice         = 1_000_000_000_000
	MaxCartLines     = 50
	MaxQuantity      = 100_000
	MaxSKUBytes      = 128
	MaxTextBytes     = 255
	MaxMetadataBytes = 1024
	MaxCodeBytes     = 64
	MaxCodesPerCall  = 1_000_000
	MaxPlaces        = 5_000_000
	MaxPageSize      = 1000
	// MaxWaitlistPosition is where counting those ahead stops.
	MaxWaitlistPosition = 10_000
	MaxHold             = 30 * 24 * time.Hour
	// AttemptLifetime is how long the outcome of a 202 can be looked up.
	AttemptLifetime = 7 * 24 * time.Hour

	maxChanges       = 1000
	maxRefusedOrders = 20
	maxSeconds       = int64(MaxHold / time.Second)
)

var idPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckID accepts the names that appear in URLs.
func CheckID(field, id string) error {
	if !idPattern.MatchString(id) {
		return Invalidf(field, "must be 1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit")
	}
	return nil
}

// CheckText accepts optional text that is safe to store and to print.
func CheckText(field, text string, maxBytes int) error {
	switch {
	case len(text) > maxBytes:
		return Invalidf(field, "is longer than %d bytes", maxBytes)
	case !utf8.ValidString(text):
		return Invalidf(field, "is not valid UTF-8")
	case strings.ContainsFunc(text, unicode.IsControl):
		return Invalidf(field, "contains NUL, a line break, a tab or another control character")
	}
	return nil
}

// RequireText is CheckText for text that must be present.
func RequireText(field, text string, maxBytes int) error {
	if text == "" {
		return Invalidf(field, "is required")
	}
	return CheckText(field, text, maxBytes)
}

// CheckKey accepts an idempotency key.
func CheckKey(key string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return Invalidf("Idempotency-Key", "must be printable ASCII")
	}
	return RequireText("Idempotency-Key", key, MaxTextBytes)
}

func checkRange(field string, n, lowest, highest int64) error {
	if n < lowest || n > highest {
		return Invalidf(field, "must be between %d and %d, not %d", lowest, highest, n)
	}
	return nil
}

func checkLimit(field string, limit *int64) error {
	if limit == nil {
		return nil
	}
	return checkRange(field, *limit, 1, MaxStock)
}

// checkEach checks a list, and names the element in the first error.
func checkEach[T any](field string, list []T, check func(*T) error) error {
	for i := range list {
		if err := check(&list[i]); err != nil {
			return Problemf(InvalidRequest, "%s[%d].%v", field, i, err)
		}
	}
	return nil
}
