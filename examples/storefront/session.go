package main

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
)

// session gives the page a token with which to call onsale as this buyer, in
// this sale. It is the place for a captcha or a check of the account's age.
func (s *shop) session(w http.ResponseWriter, r *http.Request) error {
	buyer := currentBuyer(r)
	if buyer == "" {
		buyer = "guest-" + strings.ToLower(rand.Text()[:8])
		setBuyer(w, buyer)
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, buyerClaims{
		Sale:             s.sale,
		RegisteredClaims: jwt.RegisteredClaims{Subject: buyer, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))},
	}).SignedString(s.buyerSecret)
	if err != nil {
		return err
	}
	return reply(w, struct {
		URL   string `json:"url"`
		Sale  string `json:"sale"`
		Buyer string `json:"buyer"`
		Token string `json:"token"`
	}{s.onsale.url, s.sale, buyer, token})
}

type buyerClaims struct {
	jwt.RegisteredClaims
	Sale string `json:"sale"`
}

// PRETEND: what follows believes any name that it is given. Replace it with
// your own accounts, since onsale's limits are only as good as the buyer's id.

const (
	buyerCookie  = "pretend_buyer"
	maxNameBytes = 255
)

func currentBuyer(r *http.Request) string {
	cookie, err := r.Cookie(buyerCookie)
	if err != nil {
		return ""
	}
	name, _ := url.QueryUnescape(cookie.Value) // A damaged cookie is nobody's.
	return name
}

func setBuyer(w http.ResponseWriter, name string) {
	http.SetCookie(w, &http.Cookie{Name: buyerCookie, Value: url.QueryEscape(name), Path: "/api/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func signIn(w http.ResponseWriter, r *http.Request) error {
	name := strings.TrimSpace(r.PostFormValue("name"))
	if len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return refusal{http.StatusBadRequest, "A name is up to 255 bytes of plain text."}
	}
	setBuyer(w, name)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
