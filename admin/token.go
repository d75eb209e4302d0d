package admin

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/onsale/onsale/internal/settings"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

type buyerToken struct {
	Buyer string        `arg:"" help:"The buyer's id."`
	Sale  nonEmpty      `placeholder:"ID" help:"Make the token good for this sale only."`
	TTL   time.Duration `default:"1h" help:"How long the token lasts."`
	output
	BuyerSecret  []string `group:"Connection" placeholder:"SECRET" env:"ONSALE_BUYER_SECRET" help:"What buyer tokens are signed with (default: that of onsale dev)."`
	settings.Dir `embed:"" group:"Connection"`
}

func (*buyerToken) Help() string {
	return `In production the shop signs these itself.

Examples:

  onsale token alice
  onsale token alice --sale concert --ttl 10m`
}

func (c *buyerToken) Run(out io.Writer) error {
	if c.TTL < time.Second {
		return errors.New("--ttl must be at least 1s")
	}
	if err := sale.RequireText("buyer", c.Buyer, sale.MaxTextBytes); err != nil {
		return err
	}
	secret := first(c.BuyerSecret)
	if secret == "" {
		dev, err := c.Load()
		if secret = first(dev.BuyerSecret); secret == "" {
			return cmp.Or(err, errors.New("no buyer secret: set ONSALE_BUYER_SECRET, or give the folder of `onsale dev` with --dir"))
		}
	}
	expires := time.Now().Add(c.TTL).UTC().Truncate(time.Second)
	signed, err := token.NewKeyring(time.Now, secret).Sign(c.Buyer, string(c.Sale), expires)
	if err != nil {
		return err
	}
	return say(out, c.output, struct {
		Token     string    `json:"token"`
		ExpiresAt time.Time `json:"expires_at"`
	}{signed, expires}, "%s", signed)
}
