package admin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/bojanz/currency"

	"github.com/onsale/onsale/admin/sheet"
	"github.com/onsale/onsale/shared/sale"
)

// stockSheet is the flags that say how to read a CSV file of SKUs.
type stockSheet struct {
	Prices             string `enum:",minor,major" default:"" placeholder:"UNIT" help:"minor (1900) or major (19.00). Without it, whole numbers are minor units and anything else is refused."`
	DecimalMark        string `placeholder:"MARK" help:". or , for a file in which 1.200 could be read both ways."`
	IgnoreOtherColumns bool   `help:"Skip unknown columns instead of refusing them."`
}

// parse returns each row laid over the known SKU of the same name.
func (s stockSheet) parse(text string, def *sale.Definition, known map[string]sale.SKUSpec) ([]sale.SKUSpec, error) {
	if s.DecimalMark != "" && s.DecimalMark != "." && s.DecimalMark != "," {
		return nil, errors.New("--decimal-mark must be . or ,")
	}
	file, err := sheet.Read(text, sheet.Layout{
		Required: []string{"sku", "stock"}, Optional: []string{"name", "price", "max_per_buyer", "pool"}, IgnoreOthers: s.IgnoreOtherColumns,
	})
	if err != nil {
		return nil, err
	}
	if len(file.Rows) == 0 {
		return nil, errors.New("has no rows below its header")
	}
	reader := stockReader{s, file, def.Currency}
	pools := map[string]bool{}
	for _, pool := range def.Pools {
		pools[pool.ID] = true
	}
	skus, lines := make([]sale.SKUSpec, len(file.Rows)), map[string]int{}
	for i, row := range file.Rows {
		name := row.Cell("sku")
		if line, ok := lines[name]; ok {
			return nil, row.Errorf("sku", "%q is in row %d too", name, line)
		}
		old, exists := known[name]
		if err := sheet.CheckIdentifier(name); err != nil && !exists {
			return nil, row.Errorf("sku", "%v", err)
		}
		if skus[i], err = reader.sku(row, old); err != nil {
			return nil, err
		}
		if pool := row.Cell("pool"); pool != "" && !pools[pool] {
			return nil, row.Errorf("pool", "%q is not among the sale's pools", pool)
		}
		lines[name] = row.Line
	}
	return skus, nil
}

type stockReader struct {
	stockSheet
	file     *sheet.Sheet
	currency string
}

func (r stockReader) sku(row sheet.Row, sku sale.SKUSpec) (_ sale.SKUSpec, err error) {
	number := func(column string, read func(string) (int64, error)) *int64 {
		if row.Cell(column) == "" {
			return nil
		}
		n, bad := read(row.Cell(column))
		if bad != nil {
			err = cmp.Or(err, row.Errorf(column, "%v", bad))
		}
		return &n
	}
	sku.SKU = row.Cell("sku")
	sku.Name = cmp.Or(row.Cell("name"), sku.Name)
	sku.Pool = cmp.Or(row.Cell("pool"), sku.Pool)
	sku.Stock = number("stock", r.count)
	sku.Price = *cmp.Or(number("price", r.price), &sku.Price)
	sku.MaxPerBuyer = cmp.Or(number("max_per_buyer", r.count), sku.MaxPerBuyer)
	if bad := sku.Check(); err == nil && bad != nil {
		column, problem, _ := strings.Cut(bad.Error(), ": ")
		err = row.Errorf(column, "%s", problem)
	}
	return sku, err
}

func (r stockReader) count(text string) (int64, error) {
	n, err := r.file.Decimal(text, r.DecimalMark)
	if err != nil {
		return 0, err
	}
	return n.Scaled(0)
}

func (r stockReader) price(text string) (int64, error) {
	figure := r.withoutCurrency(text)
	n, err := r.file.Decimal(figure, r.DecimalMark)
	if err != nil {
		return 0, err
	}
	digits, known := currency.GetDigits(r.currency)
	switch looksMajor := n.Fraction != "" || figure != text; {
	case r.Prices == "major" && !known:
		return 0, errors.New("--prices major needs the sale to have a currency")
	case r.Prices == "major":
		return n.Scaled(int(digits))
	case r.Prices == "" && looksMajor && (digits > 0 || !known):
		return 0, fmt.Errorf("%q could be major or minor units; pass --prices major, or write minor units, such as 1900 for 19.00", text)
	default:
		return n.Scaled(0)
	}
}

// withoutCurrency drops the code or symbol of the sale's currency, and no other.
func (r stockReader) withoutCurrency(text string) string {
	figure := strings.TrimFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	if figure == text {
		return text
	}
	symbol, _ := currency.GetSymbol(r.currency, currency.NewLocale("en"))
	sign := strings.TrimSpace(strings.Replace(text, figure, "", 1))
	if strings.EqualFold(sign, r.currency) || sign == symbol || sign == "$" && strings.HasSuffix(symbol, sign) {
		return figure
	}
	return text
}
