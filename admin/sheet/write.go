package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"strings"
	"unicode"
)

// Writer writes CSV in which no cell can become a formula.
type Writer struct{ csv *csv.Writer }

// NewWriter returns a Writer that buffers until Flush.
func NewWriter(out io.Writer) *Writer {
	return &Writer{csv.NewWriter(bufio.NewWriterSize(out, 64<<10))}
}

// Write adds a row.
func (w *Writer) Write(cells ...string) error {
	for i := range cells {
		cells[i] = defuse(cells[i])
	}
	return w.csv.Write(cells)
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// defuse puts an apostrophe where a formula could start. That includes after a
// semicolon, where a spreadsheet in much of the world starts a new cell.
func defuse(cell string) string {
	if before, after, found := strings.Cut(cell, ";"); found {
		return defuse(before) + ";" + defuse(after)
	}
	for _, r := range cell {
		if strings.ContainsRune("=+-@＝＋－＠\t\r", r) {
			return "'" + cell
		}
		if !unicode.IsSpace(r) && r != '"' {
			break
		}
	}
	return cell
}
