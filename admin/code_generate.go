package admin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// codeTerms is the flags that say what new codes are good for.
type codeTerms struct {
	Phase   nonEmpty `placeholder:"ID" help:"The phase that the codes open (default: every phase)."`
	MaxUses int64    `default:"1" help:"Orders that each code can make."`
}

// add returns how many of the codes were new.
func (t codeTerms) add(ctx context.Context, c *ofSale, codes []string) (int64, error) {
	var progress screen.Progress
	defer progress.Done()
	progress.Stepf("Storing %s", screen.Count(len(codes), "code"))
	batch := sale.CodeBatch{Codes: codes, Phase: string(t.Phase), MaxUses: &t.MaxUses}
	result, err := call[api.Changed](ctx, &c.remote, client.Post(c.path("/codes"), &batch))
	return result.Changed, err
}

type codeGenerate struct {
	ofSale
	Count  int    `arg:"" help:"How many, up to 1,000,000."`
	Prefix string `placeholder:"TEXT" help:"Letters, digits or dashes to start each code with."`
	codeTerms
}

func (*codeGenerate) Help() string {
	return `A code is 12 random letters and digits, without those that look alike.

Examples:

  onsale code generate fan-presale 5000 --phase fans > codes.csv
  onsale code generate fan-presale 1 --prefix RADIO- --max-uses 200`
}

func (c *codeGenerate) Run(ctx context.Context, out io.Writer) error {
	if c.Count < 1 || c.Count > sale.MaxCodesPerCall {
		return fmt.Errorf("the count must be between 1 and %s", screen.Number(sale.MaxCodesPerCall))
	}
	if longest := sale.MaxCodeBytes - codeLength; c.Prefix != "" && (sale.CheckID("", c.Prefix) != nil || len(c.Prefix) > longest) {
		return fmt.Errorf("--prefix must be up to %d letters, digits or dashes, and not start with a dash", longest)
	}
	codes := make([]string, c.Count)
	for i := range codes {
		codes[i] = sale.NormalizeCode(c.Prefix) + randomCode()
	}
	added, err := c.add(ctx, &c.ofSale, codes)
	if err != nil {
		return err
	}
	if added != int64(len(codes)) {
		return errors.New("a code came up twice, so none is printed; run this again")
	}
	return show(out, c.output, codes, func(p *screen.Page) {
		p.Linef(codeColumn)
		for _, code := range codes {
			p.Linef("%s", code)
		}
	})
}

const (
	// There is no 0, 1, I, L, O or U.
	codeLetters  = "ABCDEFGHJKMNPQRSTVWXYZ"
	codeAlphabet = codeLetters + "23456789"
	codeLength   = 12
)

// randomCode has 58 bits. It starts with a letter, so that no spreadsheet takes
// it for a number.
func randomCode() string {
	code, choices := make([]byte, 0, codeLength), codeLetters
	for len(code) < codeLength {
		var random [2 * codeLength]byte
		_, _ = rand.Read(random[:]) // It never fails.
		for _, b := range random {
			// Skipping what is out of range leaves the choices equally likely.
			if i := int(b % 32); i < len(choices) && len(code) < codeLength {
				code, choices = append(code, choices[i]), codeAlphabet
			}
		}
	}
	return string(code)
}
