package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/admin/sheet"
	"github.com/onsale/onsale/shared/sale"
)

type codeImport struct {
	ofSale
	input
	codeTerms
	codeSheet
}

func (*codeImport) Help() string {
	return `The file is CSV with a column called code. Letter case and spaces do not matter. A code that the sale has already keeps its phase, uses and revocation, so importing twice is harmless.

Examples:

  onsale code import fan-presale examples/fan-codes.csv --phase fans
  onsale code import fan-presale one-per-line.txt --no-header`
}

func (c *codeImport) Run(ctx context.Context, out io.Writer) error {
	codes, err := c.codes(c.input)
	if err != nil {
		return err
	}
	added, err := c.add(ctx, &c.ofSale, codes)
	if err != nil {
		return err
	}
	result := struct {
		Added int64 `json:"added"`
		Known int64 `json:"known"`
	}{added, int64(len(codes)) - added}
	return say(out, c.output, result, "%s added; %s known already or repeated.", screen.Count(added, "code"), screen.Number(result.Known))
}

// codeSheet is the flags that say how to read a file of codes.
type codeSheet struct {
	// Guessing this would turn a title into a code that anyone could guess.
	NoHeader           bool `help:"The file is only codes, one a line."`
	IgnoreOtherColumns bool `help:"Skip other columns instead of refusing them."`
}

const codeColumn = "code"

func (s codeSheet) codes(in input) ([]string, error) {
	text, err := in.read()
	if err != nil {
		return nil, err
	}
	codes, err := s.parse(text)
	if err != nil {
		return nil, in.fault(err)
	}
	return codes, nil
}

func (s codeSheet) parse(text string) ([]string, error) {
	file, err := sheet.Read(text, sheet.Layout{Required: []string{codeColumn}, IgnoreOthers: s.IgnoreOtherColumns, NoHeader: s.NoHeader})
	switch {
	case errors.Is(err, sheet.ErrNoHeader):
		return nil, fmt.Errorf("%w; if the file is only codes, pass --no-header", err)
	case err != nil:
		return nil, err
	case len(file.Rows) == 0 || len(file.Rows) > sale.MaxCodesPerCall:
		return nil, fmt.Errorf("must have 1 to %s", screen.Count(sale.MaxCodesPerCall, "code"))
	}
	codes := make([]string, len(file.Rows))
	for i, row := range file.Rows {
		codes[i] = sale.NormalizeCode(row.Cell(codeColumn))
		if err := sheet.CheckIdentifier(row.Cell(codeColumn)); err != nil {
			return nil, row.Errorf(codeColumn, "%v", err)
		}
		if !strings.ContainsFunc(codes[i], func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit) }) {
			return nil, row.Errorf(codeColumn, "%q has no letter or digit", codes[i])
		}
		if err := sale.CheckText(codeColumn, codes[i], sale.MaxCodeBytes); err != nil {
			return nil, fmt.Errorf("row %d, column %w", row.Line, err)
		}
	}
	return codes, nil
}
