package admin

import (
	"cmp"
	"crypto/rand"
	"fmt"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/sale"
)

// once is the flag of a command that must not take effect twice.
type once struct {
	Key string `placeholder:"KEY" help:"An idempotency key: the same one again changes nothing (default: a random one)."`
}

func (o *once) mark(request client.Request) client.Request {
	o.Key = cmp.Or(o.Key, rand.Text())
	return request.With("Idempotency-Key", o.Key)
}

// advise gives the key away when a failure leaves the outcome unknown.
func (o *once) advise(err error) error {
	if code := sale.CodeOf(err); code == "" || code == sale.Unavailable {
		return fmt.Errorf("%w\nto try again without doing it twice, add --key %q", err, o.Key)
	}
	return err
}
