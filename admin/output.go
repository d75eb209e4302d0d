package admin

import (
	"io"
	"time"

	"github.com/bojanz/currency"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/onsale/onsale/admin/screen"
)

// output is the flag that every command has.
type output struct {
	JSON bool `help:"Print JSON."`
}

// show prints a result, as JSON or as describe lays it out.
func show[T any](out io.Writer, o output, result T, describe func(*screen.Page)) error {
	if o.JSON {
		return screen.JSON(out, result, jsontext.WithIndent("  "))
	}
	var page screen.Page
	describe(&page)
	_, err := page.WriteTo(out)
	return err
}

// say is show for a result that takes one line.
func say[T any](out io.Writer, o output, result T, format string, args ...any) error {
	return show(out, o, result, func(p *screen.Page) { p.Linef(format, args...) })
}

// when is a time in the operator's zone, or nothing for the zero time.
func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}

// money shows minor units as major ones, if the currency is known.
func money(minor int64, code string) string {
	amount, err := currency.NewAmountFromInt64(minor, code)
	if err != nil {
		return screen.Number(minor)
	}
	return amount.String()
}

func optional(n *int64) string {
	if n == nil {
		return ""
	}
	return screen.Number(*n)
}

func flag(set bool, word string) string {
	if set {
		return word
	}
	return ""
}
