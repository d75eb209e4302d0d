package admin

import (
	"cmp"
	"context"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

type codeList struct {
	ofSale
	limited
}

func (*codeList) Help() string {
	return `Examples:

  onsale code list fan-presale
  onsale code list fan-presale --limit 0 --json`
}

func (c *codeList) Run(ctx context.Context, out io.Writer) error {
	return listing[api.Codes, sale.Code]{
		request: client.Get(c.path("/codes"), query(nil)),
		rows:    func(page api.Codes) []sale.Code { return page.Codes },
		none:    "No codes yet; make some with `onsale code generate`.",
		header:  "CODE PHASE >USES >MAX STATE",
		cells: func(code sale.Code) []string {
			state := cmp.Or(flag(code.Revoked, "revoked"), flag(code.Uses >= code.MaxUses, "spent"), "good")
			return []string{code.Code, cmp.Or(code.Phase, "(any)"), screen.Number(code.Uses), screen.Number(code.MaxUses), state}
		},
	}.print(ctx, out, &c.remote, c.output, c.Limit)
}
