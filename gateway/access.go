package gateway

import (
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"github.com/labstack/echo/v4"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

// access is the least credential that a route takes.
type access int

const (
	anyone access = iota
	buyers
	shop
	admin
)

var roles = [...]sale.Role{buyers: sale.RoleBuyer, shop: sale.RoleShop, admin: sale.RoleAdmin}

// caller is who sent a request.
type caller struct {
	access access
	// buyerID and, if it is tied to one, saleID come from a buyer's token.
	buyerID, saleID string
}

func (c *caller) hasKey() bool { return c.access >= shop }

// mayRead reports whether the caller may know of this buyer's order or attempt.
func (c *caller) mayRead(buyerID, saleID string) bool {
	return c.hasKey() || c.buyerID == buyerID && c.mayEnter(saleID)
}

func (c *caller) mayEnter(saleID string) bool { return c.saleID == "" || c.saleID == saleID }

// admit authenticates a request, and applies the limits that go by its sender.
func (g *gateway) admit(r *request, needs access) (err error) {
	// However large the crowd, an operator must get as far as the sign-in form.
	if r.caller, err = g.authenticate(r); errors.Is(err, errSignIn) {
		return err
	}
	// A wrong credential counts against its address like anything else.
	if !r.hasKey() {
		if g.connections.Load() > crowded {
			r.Response().Header().Set(echo.HeaderConnection, "close")
			return errBusy
		}
		if err := g.limits.take(perAddress, r.address()); err != nil {
			return err
		}
	}
	switch {
	case err != nil:
		return err
	case r.access == anyone && needs > anyone:
		return sale.Problemf(sale.Unauthorized, "Authorization: send Bearer and a key or a buyer token")
	case r.access < needs:
		return sale.Problemf(sale.Forbidden, "this call needs the %s key", roles[needs])
	case r.access == buyers:
		return g.limits.take(perBuyer, r.buyerID)
	}
	return nil
}

func (g *gateway) authenticate(r *request) (caller, error) {
	header := r.Request().Header.Get(echo.HeaderAuthorization)
	if header == "" {
		return g.resumeSession(r)
	}
	scheme, credential, _ := strings.Cut(header, " ")
	switch credential = strings.TrimSpace(credential); {
	case !strings.EqualFold(scheme, "Bearer"):
		return caller{}, sale.Problemf(sale.Unauthorized, "Authorization: must start with Bearer")
	case isAmong(g.ShopKeys, credential):
		return caller{access: shop}, nil
	case isAmong(g.AdminKeys, credential):
		return caller{access: admin}, nil
	}
	claims, err := g.buyers.Verify(credential)
	switch {
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return caller{}, sale.Problemf(sale.Unauthorized, "Authorization: %v", err)
	case err != nil:
		return caller{}, sale.Problemf(sale.Unauthorized, "Authorization: neither a key nor a token signed with the buyer secret (HS256, sub a string)")
	}
	if err := sale.RequireText("sub", claims.Subject, sale.MaxTextBytes); err != nil {
		return caller{}, sale.Problemf(sale.Unauthorized, "Authorization: the token's %v", err)
	}
	return caller{access: buyers, buyerID: claims.Subject, saleID: claims.Sale}, nil
}

func isAmong(keys []string, credential string) (found bool) {
	for _, key := range keys {
		found = subtle.ConstantTimeCompare([]byte(key), []byte(credential)) == 1 || found
	}
	return found
}

var errOtherBuyer = sale.Problemf(sale.Forbidden, "buyer_id: is not the token's buyer")

// actFor settles whom a call is for: a token's own buyer, or whomever a key
// names, who is then held to the same rate.
func (g *gateway) actFor(r *request, named string) (string, error) {
	if !r.hasKey() {
		if named != "" && named != r.buyerID {
			return "", errOtherBuyer
		}
		return r.buyerID, nil
	}
	if err := sale.RequireText("buyer_id", named, sale.MaxTextBytes); err != nil {
		return "", err
	}
	return named, g.limits.take(perBuyer, named)
}

// saleAndBuyer resolves a call that a key makes with ?buyer_id=.
func (g *gateway) saleAndBuyer(r *request) (postgres.Address, string, error) {
	at, err := g.sale(r)
	if err != nil {
		return at, "", err
	}
	buyerID, err := g.actFor(r, r.QueryParam("buyer_id"))
	return at, buyerID, err
}

// sale resolves the sale in the path.
func (g *gateway) sale(r *request) (postgres.Address, error) {
	id := r.Param("sale")
	if !r.mayEnter(id) {
		return postgres.Address{}, sale.Problemf(sale.Forbidden, "the token is for another sale")
	}
	return g.directory.find(r.store, id)
}

// admitted reports whether a buyer may go past the sale's waiting room, should
// it have one. The rules have the last word, so a winner's retry needs no pass.
func (g *gateway) admitted(r *request, saleID, buyerID string) bool {
	pass := r.Request().Header.Get(headerPass)
	if pass == "" || r.access == admin {
		return r.access == admin
	}
	claims, err := g.passes.Verify(pass)
	return err == nil && claims.Subject == buyerID && claims.Sale == saleID
}
