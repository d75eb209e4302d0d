// Package screen writes to an operator's terminal. Whatever passes through it
// is shown as text and never acted on.
package screen

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/rivo/uniseg"
)

// acts reports whether a terminal would act on r, or reorder a line for it.
func acts(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(text string, needed func(rune) bool) string {
	if !strings.ContainsFunc(text, needed) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if needed(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Clean spells out control characters.
func Clean(text string) string { return escape(strings.ToValidUTF8(text, "\uFFFD"), acts) }

// JSON writes a value and a newline. It also escapes the control characters
// that JSON itself lets through.
func JSON[T any](out io.Writer, value T, options ...json.Options) error {
	data, err := json.Marshal(value, options...)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, escape(string(data), func(r rune) bool { return r >= ' ' && acts(r) }))
	return err
}

// Page is text for a person to read.
type Page struct{ text bytes.Buffer }

// WriteTo writes the page out and empties it.
func (p *Page) WriteTo(out io.Writer) (int64, error) { return p.text.WriteTo(out) }

// Linef adds a line.
func (p *Page) Linef(format string, args ...any) {
	p.text.WriteString(Clean(fmt.Sprintf(format, args...)) + "\n")
}

// Field adds a labelled line, unless the value is empty.
func (p *Page) Field(label, value string) {
	if value != "" {
		p.Linef("%-14s%s", label, value)
	}
}

// Gap ends a paragraph, if there is one.
func (p *Page) Gap() {
	if p.text.Len() > 0 {
		p.text.WriteByte('\n')
	}
}

// Table adds a line of cells for each row. The header names the columns,
// separated by spaces; a name that starts with > is aligned right. A column
// with nothing in it is left out.
func Table[Row any](p *Page, header string, rows []Row, cells func(Row) []string) {
	names := strings.Fields(header)
	widths := make([]int, len(names))
	lines := [][]string{strings.Fields(strings.ReplaceAll(header, ">", ""))}
	for _, row := range rows {
		line := cells(row)
		for i := range line {
			if line[i] = Clean(line[i]); line[i] != "" {
				widths[i] = max(widths[i], uniseg.StringWidth(line[i]), len(lines[0][i]))
			}
		}
		lines = append(lines, line)
	}
	p.Gap()
	for _, line := range lines {
		var text strings.Builder
		for i, cell := range line {
			if widths[i] == 0 {
				continue
			}
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if names[i][0] == '>' {
				text.WriteString(padding + cell + "  ")
			} else {
				text.WriteString(cell + padding + "  ")
			}
		}
		p.text.WriteString(strings.TrimRight(text.String(), " ") + "\n")
	}
}

// Number groups digits in threes.
func Number[N ~int | ~int32 | ~int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count is a number with its noun, in the plural unless the number is 1.
func Count[N ~int | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
