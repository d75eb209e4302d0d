package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// Digits are grouped in threes or, as in India, in twos before the last three.
var (
	withPoint = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{2,3})*[,'’\p{Zs}]\d{3})(?:\.(\d+))?$`)
	withComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(?:,(\d+))?$`)
	nonDigit  = regexp.MustCompile(`\D`)
	rounded   = regexp.MustCompile(`^\d(?:[.,]\d+)?E\+\d+$`)
	totals    = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum):?$`)
)

// Decimal is a number as its digits before and after the decimal mark.
type Decimal struct{ Whole, Fraction string }

// Decimal reads a number that is not negative. The mark is ".", "," or, if the
// user has not said, empty; text that could then mean two numbers is refused.
func (s *Sheet) Decimal(text, mark string) (Decimal, error) {
	text = width.Fold.String(text)
	point, comma := withPoint.FindStringSubmatch(text), withComma.FindStringSubmatch(text)
	var parts []string
	switch {
	case mark == "," || mark == "" && point == nil:
		parts = comma
	case mark == "." || comma == nil || point[2] == comma[2]:
		parts = point
	case s.Separator == ',' && point[2] == "":
		// Where a comma is the decimal mark, it does not separate cells.
		parts = point
	default:
		return Decimal{}, fmt.Errorf("%q could be thousands or a decimal; pass --decimal-mark . or --decimal-mark ,", text)
	}
	if parts == nil {
		return Decimal{}, fmt.Errorf("%q is not a plain number of 0 or more", text)
	}
	return Decimal{nonDigit.ReplaceAllString(parts[1], ""), parts[2]}, nil
}

// Scaled is the number with its mark moved to the right, if that makes it whole.
func (d Decimal) Scaled(places int) (int64, error) {
	fraction := strings.TrimRight(d.Fraction, "0")
	switch {
	case len(fraction) <= places:
	case places == 0:
		return 0, fmt.Errorf("%s.%s is not a whole number", d.Whole, d.Fraction)
	default:
		return 0, fmt.Errorf("%s.%s has more than %d decimals", d.Whole, d.Fraction, places)
	}
	n, err := strconv.ParseInt(d.Whole+fraction+strings.Repeat("0", places-len(fraction)), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large", d.Whole)
	}
	return n, nil
}

// CheckIdentifier refuses what spreadsheets tend to leave where a name should be.
func CheckIdentifier(text string) error {
	switch {
	case rounded.MatchString(text):
		return fmt.Errorf("%q has been rounded by a spreadsheet; format the column as text and enter it again", text)
	case strings.ContainsAny(text, "\n\t"):
		return fmt.Errorf("%q has a line break or a tab in it", text)
	case totals.MatchString(text):
		return fmt.Errorf("%q looks like a row of totals; delete it", text)
	}
	return nil
}
