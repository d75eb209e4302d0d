package admin

import (
	"context"
	"io"
	"reflect"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/shared/sale"
)

type stockImport struct {
	ofSale
	input
	stockSheet
	DryRun bool `help:"Check the file and list the changes, without making them."`
}

func (*stockImport) Help() string {
	return `Columns: sku and stock, and optionally name, price, max_per_buyer and pool. Stock is the total ever offered. An empty optional cell keeps what the SKU has. Either every row is applied or none. A dry run checks the file, but not against what has been sold.

Examples:

  onsale stock import concert examples/merchandise.csv
  onsale stock import concert prices-in-dollars.csv --prices major --dry-run`
}

// imported is the result of an import.
type imported struct {
	Added     int  `json:"added"`
	Updated   int  `json:"updated"`
	Unchanged int  `json:"unchanged"`
	DryRun    bool `json:"dry_run"`
	// SKUs are the added and updated ones, in a dry run.
	SKUs []sale.SKUSpec `json:"skus,omitempty"`
}

func (c *stockImport) Run(ctx context.Context, out io.Writer) error {
	result, view, err := c.apply(ctx)
	if err != nil {
		return err
	}
	return show(out, c.output, result, func(p *screen.Page) {
		p.Linef("%s: %s added, %s updated, %s unchanged.%s", c.Sale, screen.Count(result.Added, "SKU"),
			screen.Number(result.Updated), screen.Number(result.Unchanged), flag(c.DryRun, " This was a dry run."))
		if len(result.SKUs) > 0 {
			screen.Table(p, "SKU POOL >STOCK >PRICE >LIMIT NAME", result.SKUs, func(s sale.SKUSpec) []string {
				return []string{s.SKU, s.Pool, optional(s.Stock), money(s.Price, view.Currency), optional(s.MaxPerBuyer), s.Name}
			})
		}
	})
}

func (c *stockImport) apply(ctx context.Context) (result imported, view sale.View, err error) {
	var progress screen.Progress
	defer progress.Done()
	text, err := c.read()
	if err != nil {
		return result, view, err
	}
	progress.Stepf("Reading %s", c.Sale)
	view, err = c.amend(ctx, 0, func(def *sale.Definition) (bool, error) {
		// A PUT replaces each SKU that it lists, so rows start from what is there.
		known := make(map[string]sale.SKUSpec, len(def.SKUs))
		for _, sku := range def.SKUs {
			known[sku.SKU] = sku
		}
		skus, err := c.parse(text, def, known)
		if err != nil {
			return false, c.fault(err)
		}
		result, def.SKUs = imported{DryRun: c.DryRun}, nil
		for _, sku := range skus {
			switch old, ok := known[sku.SKU]; {
			case !ok:
				result.Added++
			case !reflect.DeepEqual(old, sku):
				result.Updated++
			default:
				result.Unchanged++
				continue
			}
			def.SKUs = append(def.SKUs, sku)
		}
		if c.DryRun {
			result.SKUs = def.SKUs
		}
		progress.Stepf("Applying %s", screen.Count(len(def.SKUs), "SKU"))
		return !c.DryRun && len(def.SKUs) > 0, nil
	})
	return result, view, err
}
