package admin

import (
	"context"
	"fmt"
	"io"

	"github.com/onsale/onsale/admin/salefile"
	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/shared/sale"
)

type saleApply struct {
	input
	IfMatch *int64 `placeholder:"VERSION" help:"Apply only if the sale still has this version; 0 if it must be new."`
	output
	remote
}

func (*saleApply) Help() string {
	return `The file has an id and the fields of PUT /v1/sales/{sale}. SKUs that it leaves out stay as they are.

Examples:

  onsale sale apply examples/concert.yaml
  onsale sale apply concert.yaml --if-match 3`
}

func (c *saleApply) Run(ctx context.Context, out io.Writer) error {
	view, err := c.apply(ctx)
	if err != nil {
		return err
	}
	return printApplied(out, c.output, view)
}

func (c *saleApply) apply(ctx context.Context) (view sale.View, err error) {
	var progress screen.Progress
	defer progress.Done()
	def, err := c.definition()
	if err != nil {
		return view, err
	}
	if c.IfMatch == nil {
		if view, err = c.view(ctx, def.ID, 1); err != nil && sale.CodeOf(err) != sale.NotFound {
			return view, err
		}
		c.IfMatch = new(view.Version)
	}
	progress.Stepf("Applying %s", screen.Count(len(def.SKUs), "SKU"))
	view, err = c.put(ctx, def, *c.IfMatch)
	if isConflict(err) {
		err = fmt.Errorf("sale %s is not at version %d, so nothing was applied; see it with `onsale sale show %[1]s --yaml`", def.ID, *c.IfMatch)
	}
	return view, err
}

func (in input) definition() (sale.Definition, error) {
	text, err := in.read()
	if err != nil {
		return sale.Definition{}, err
	}
	def, err := salefile.Parse(text)
	if err != nil {
		return def, in.fault(err)
	}
	return def, nil
}

func isConflict(err error) bool {
	code := sale.CodeOf(err)
	return code == sale.VersionConflict || code == sale.VersionRequired
}

func printApplied(out io.Writer, o output, view sale.View) error {
	verb := "Updated"
	if view.Version == 1 {
		verb = "Created"
	}
	return say(out, o, view, "%s sale %s: %s, %s, version %d.", verb, view.ID, view.State, screen.Count(view.SKUCount, "SKU"), view.Version)
}

// amend reads a sale with that many SKUs (0 for all), and puts what change
// makes of it. If someone else edits the sale in between, it starts again.
func (c *ofSale) amend(ctx context.Context, skus uint, change func(*sale.Definition) (needed bool, err error)) (sale.View, error) {
	for tries := 1; ; tries++ {
		view, err := c.view(ctx, c.Sale, skus)
		if err != nil {
			return view, err
		}
		def := view.Definition()
		if needed, err := change(&def); err != nil || !needed {
			return view, err
		}
		if view, err = c.put(ctx, def, view.Version); !isConflict(err) || tries == 5 {
			return view, err
		}
	}
}
