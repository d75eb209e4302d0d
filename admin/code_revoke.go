package admin

import (
	"context"
	"errors"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type codeRevoke struct {
	ofSale
	Codes []string `arg:"" optional:"" sep:"none" help:"The codes."`
	File  string   `placeholder:"FILE" help:"Revoke the codes in a file like that of code import."`
	encoded
	codeSheet
}

func (*codeRevoke) Help() string {
	return `Orders that the codes have made stay. A revocation cannot be undone.

Examples:

  onsale code revoke fan-presale RADIO-K7MWQ2XH9TPA
  onsale code revoke fan-presale --file leaked.csv`
}

func (c *codeRevoke) Run(ctx context.Context, out io.Writer) error {
	if c.File != "" {
		codes, err := c.codes(input{c.File, c.encoded})
		if err != nil {
			return err
		}
		c.Codes = append(c.Codes, codes...)
	}
	if len(c.Codes) == 0 {
		return errors.New("name some codes, or give --file")
	}
	result, err := call[api.Changed](ctx, &c.remote, client.Post(c.path("/codes/revoke"), &sale.CodeBatch{Codes: c.Codes}))
	if err != nil {
		return err
	}
	others := int64(len(c.Codes)) - result.Changed
	return say(out, c.output, result, "%s revoked%s.", screen.Count(result.Changed, "code"),
		flag(others > 0, "; "+screen.Number(others)+" unknown or revoked already"))
}
