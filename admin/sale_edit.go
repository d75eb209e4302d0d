package admin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/onsale/onsale/shared/sale"
)

type saleEdit struct{ ofSale }

func (*saleEdit) Help() string {
	return `Opens the sale as YAML in $VISUAL or $EDITOR. If the result is refused, or someone else has changed the sale meanwhile, nothing is applied and your text is kept.

Examples:

  onsale sale edit concert
  VISUAL="code --wait" onsale sale edit concert`
}

func (c *saleEdit) Run(ctx context.Context, out io.Writer) error {
	view, err := c.view(ctx, c.Sale, 0)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "onsale-"+view.ID+"-*.yaml")
	if err != nil {
		return err
	}
	var before bytes.Buffer
	if err := errors.Join(writeSaleFile(io.MultiWriter(file, &before), view), file.Close()); err != nil {
		return err
	}
	after, err := edit(file.Name())
	if err == nil && bytes.Equal(after, before.Bytes()) {
		return errors.Join(say(out, c.output, view, "Nothing changed."), os.Remove(file.Name()))
	}
	var edited sale.View
	if err == nil {
		edited, err = c.apply(ctx, file.Name(), view.Version)
	}
	switch {
	case isConflict(err):
		return fmt.Errorf("someone else changed the sale meanwhile, so nothing was applied\nyour text is in %s; to compare: onsale sale show %s --yaml | diff - %[1]s", file.Name(), view.ID)
	case err != nil:
		return fmt.Errorf("%w\nyour text is kept; when it is right: onsale sale apply %s --if-match %d", err, file.Name(), view.Version)
	}
	return errors.Join(printApplied(out, c.output, edited), os.Remove(file.Name()))
}

// edit goes through the shell, as git does, since $EDITOR may have arguments.
func edit(path string) ([]byte, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	command := exec.Command("sh", "-c", editor+` "$1"`, "sh", path)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("editor %s: %w", editor, err)
	}
	return os.ReadFile(path)
}

func (c *saleEdit) apply(ctx context.Context, path string, version int64) (sale.View, error) {
	def, err := input{path, encoded{"utf-8"}}.definition()
	if err == nil && def.ID != c.Sale {
		err = errors.New("id: cannot be edited; applying the file would make another sale")
	}
	if err != nil {
		return sale.View{}, err
	}
	return c.put(ctx, def, version)
}
