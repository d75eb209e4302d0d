// Package token signs and checks the JWTs that onsale deals in: buyer tokens,
// which the shop signs, and the passes, links and sessions of its own.
package token

import (
	"crypto/hkdf"
	"crypto/sha256"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Claims are those of every kind of token.
type Claims struct {
	jwt.RegisteredClaims
	// Sale, if set, is the one sale for which the token is good.
	Sale string `json:"sale,omitempty"`
}

// Keyring signs with its first key and accepts any of them.
type Keyring struct {
	keys   jwt.VerificationKeySet
	parser *jwt.Parser
}

// NewKeyring returns a keyring that judges expiry by the given clock.
func NewKeyring(now func() time.Time, secrets ...string) *Keyring {
	k := &Keyring{parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithTimeFunc(now))}
	for _, secret := range secrets {
		k.keys.Keys = append(k.keys.Keys, []byte(secret))
	}
	return k
}

// Derive makes a secret for one purpose, so that no kind of token can stand in
// for another.
func Derive(secret []byte, purpose string) string {
	key, _ := hkdf.Expand(sha256.New, secret, purpose, sha256.Size) // It fails only on far longer keys.
	return string(key)
}

// Sign returns a token about a subject, optionally tied to a sale.
func (k *Keyring) Sign(subject, sale string, expires time.Time) (string, error) {
	claims := Claims{jwt.RegisteredClaims{Subject: subject, ExpiresAt: jwt.NewNumericDate(expires)}, sale}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(k.keys.Keys[0])
}

// Verify returns the claims of a token that is genuine and has not expired.
func (k *Keyring) Verify(token string) (*Claims, error) {
	claims := new(Claims)
	_, err := k.parser.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return k.keys, nil })
	return claims, err
}

// ConsoleKeyring signs console sessions and sign-in links. Retiring an admin
// key thus ends the sessions that were opened with it.
func ConsoleKeyring(now func() time.Time, adminKeys ...string) *Keyring {
	secrets := make([]string, len(adminKeys))
	for i, key := range adminKeys {
		secrets[i] = Derive([]byte(key), "console")
	}
	return NewKeyring(now, secrets...)
}

// ConsoleLink returns a URL that signs in to the console for the next hour. The
// token is in the fragment, which browsers do not send and proxies do not log.
func ConsoleLink(baseURL, adminKey string) (string, error) {
	link, err := ConsoleKeyring(time.Now, adminKey).Sign(SubjectLink, "", time.Now().Add(time.Hour))
	return baseURL + "/console/#token=" + link, err
}

// What a console token is for.
const (
	SubjectLink    = "link"
	SubjectSession = "session"
)
