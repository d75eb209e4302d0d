// Package sheet reads CSV as spreadsheets save it, and writes CSV that is safe
// to open in one.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 50

// ErrNoHeader means that no row names all the required columns.
var ErrNoHeader = errors.New("no header row")

// Layout names the columns that a file must and may have, in lower case.
type Layout struct {
	Required, Optional []string
	// IgnoreOthers allows further columns. They are otherwise refused, because
	// one may be a misspelling.
	IgnoreOthers bool
	// NoHeader says that the file is just the required columns, in order.
	NoHeader bool
}

// Sheet is the rows below a header, without the empty ones.
type Sheet struct {
	Rows      []Row
	Separator rune
	columns   map[string]int
}

// Row is a row of a Sheet.
type Row struct {
	// Line counts the file's lines from 1.
	Line  int
	cells []string
	sheet *Sheet
}

// Cell is the text in the named column, without surrounding space.
func (r Row) Cell(column string) string {
	if i, ok := r.sheet.columns[column]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Errorf reports a fault in the named column.
func (r Row) Errorf(column, format string, args ...any) error {
	return fmt.Errorf("row %d, column %s: %s", r.Line, column, fmt.Sprintf(format, args...))
}

var separatorLine = regexp.MustCompile(`^(?i)"?sep=([^"\n]).*`)

// Read finds the header, and with it the separator. Lines end in \n.
func Read(text string, layout Layout) (*Sheet, error) {
	separators := ",;\t|"
	if named := separatorLine.FindStringSubmatch(text); named != nil {
		// The line is emptied, not cut, so that rows keep their numbers.
		separators, text = named[1], text[len(named[0]):]
	} else if first := strings.IndexAny(text, separators); layout.NoHeader && first >= 0 {
		separators = text[first : first+1]
	}
	for _, separator := range separators {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		if layout.NoHeader {
			return readRows(reader, layout.Required, 0, layout)
		}
		if header := findHeader(reader, layout.Required); header != nil {
			line, _ := reader.FieldPos(0)
			return readRows(reader, header, line, layout)
		}
	}
	return nil, fmt.Errorf("%w: a row near the top must name the columns: %s", ErrNoHeader, strings.Join(layout.Required, ", "))
}

func findHeader(reader *csv.Reader, required []string) []string {
	for range maxTitleRows {
		cells, err := reader.Read()
		if err != nil {
			continue // A title need not be good CSV.
		}
		header := columnNames(cells)
		if !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(header, name) }) {
			return header
		}
	}
	return nil
}

// columnNames turns "Max per buyer" into max_per_buyer.
func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return r == '-' || blank(r) })
		names[i] = strings.Join(words, "_")
	}
	return names
}

// blank includes the invisible characters that come along with pasted text.
func blank(r rune) bool { return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' }

func readRows(reader *csv.Reader, header []string, line int, layout Layout) (*Sheet, error) {
	s := &Sheet{Separator: reader.Comma, columns: map[string]int{}}
	known := slices.Concat(layout.Required, layout.Optional)
	for i, name := range header {
		_, repeated := s.columns[name]
		switch {
		case repeated:
			return nil, fmt.Errorf("row %d: there are two columns called %s", line, name)
		case slices.Contains(known, name):
			s.columns[name] = i
		case name != "" && !layout.IgnoreOthers:
			return nil, fmt.Errorf("row %d, column %q: is not one of %s; rename it, or pass --ignore-other-columns",
				line, name, strings.Join(known, ", "))
		}
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, nil
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf(`row %d: %w; put the cell in quotes and double each quote inside it`, bad.StartLine, bad.Err)
		} else if err != nil {
			return nil, err
		}
		row := Row{cells: cells, sheet: s}
		row.Line, _ = reader.FieldPos(0)
		for i := range cells {
			cells[i] = strings.TrimFunc(cells[i], blank)
			unnamed := i >= len(header) || header[i] == ""
			// Past the end of a header, a cell is more likely the rest of the one before.
			ignored := layout.IgnoreOthers && (layout.NoHeader || i < len(header))
			if cells[i] != "" && unnamed && !ignored {
				return nil, fmt.Errorf("row %d, column %d: %q has no heading; quote a cell that contains %q, or pass --ignore-other-columns for a column without a name",
					row.Line, i+1, cells[i], s.Separator)
			}
		}
		// Joined files and printed pages repeat the header.
		first := s.columns[layout.Required[0]]
		repeatsHeader := first < len(cells) && strings.EqualFold(cells[first], header[first]) && slices.Equal(columnNames(cells), header)
		if !repeatsHeader && slices.ContainsFunc(known, func(column string) bool { return row.Cell(column) != "" }) {
			s.Rows = append(s.Rows, row)
		}
	}
}
