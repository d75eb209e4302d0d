package event

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"", "now", "bnVsbA", Cursor{0: {Seq: 1}, 15: {Seq: 1 << 62, Offset: 3}}.String(), Cursor{1: {Offset: -1}}.String()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := ParseCursor(text)
		if err != nil {
			require.ErrorContains(t, err, "cursor: ")
			return
		}
		require.NotNil(t, cursor)
		for _, position := range cursor {
			require.GreaterOrEqual(t, position.Offset, 0)
		}
		again, err := ParseCursor(cursor.String())
		require.NoError(t, err)
		require.Equal(t, cursor, again)
	})
}

func TestCheckTarget(t *testing.T) {
	for _, refused := range []string{"169.254.0.1", "::ffff:169.254.0.1", "fe80::1", "fe80::1%eth0", "224.0.0.1", "ff02::1", "0.0.0.0", "::"} {
		assert.Error(t, CheckTarget(netip.MustParseAddr(refused)), refused)
	}
	for _, refused := range metadataServices {
		assert.Error(t, CheckTarget(refused), refused)
	}
	for _, allowed := range []string{"127.0.0.1", "::1", "10.0.0.7", "192.0.2.1", "2001:db8::1"} {
		assert.NoError(t, CheckTarget(netip.MustParseAddr(allowed)), allowed)
	}
}

func TestSubscriptionCheck(t *testing.T) {
	for url, want := range map[string]string{
		"":                            "url: is required",
		"shop.example/hook":           "url: must be an http or https URL",
		"ftp://shop.example":          "url: must be an http or https URL",
		"http://":                     "url: must be an http or https URL",
		"http://169.254.0.1/":         "link-local",
		"http://[fe80::1%25eth0]:80/": "link-local",
		"https://shop.example/" + strings.Repeat("x", maxURLBytes): "url: is longer than",
	} {
		assert.ErrorContains(t, (&Subscription{URL: url}).Check(), want, url)
	}
	assert.ErrorContains(t, (&Subscription{URL: "https://shop.example", Events: []Type{"order.eaten"}}).Check(), `events: "order.eaten"`)
	assert.NoError(t, (&Subscription{URL: "https://shop.example/hook", Events: Types}).Check())
}
