package gateway

import (
	"net/http"
	"strings"
	"time"

	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

const (
	sessionCookie   = "onsale_session"
	sessionLifetime = 12 * time.Hour
	// headerConsole must come with the cookie. No form can send it, and CORS
	// lets no other origin's script do so, which rules out forged requests.
	headerConsole = "Onsale-Console"
)

var errSignIn = sale.Problemf(sale.Unauthorized, "sign in with the admin key")

// resumeSession makes the console an admin, and leaves anyone else anonymous.
func (g *gateway) resumeSession(r *request) (caller, error) {
	if r.Request().Header.Get(headerConsole) == "" {
		return caller{}, nil
	}
	if cookie, err := r.Cookie(sessionCookie); err == nil && g.isConsoleToken(cookie.Value, token.SubjectSession) {
		return caller{access: admin}, nil
	}
	return caller{}, errSignIn
}

func (g *gateway) isConsoleToken(text, subject string) bool {
	claims, err := g.sessions.Verify(text)
	return err == nil && claims.Subject == subject
}

// signIn trades the admin key, or the token of a sign-in link, for a cookie.
func (g *gateway) signIn(r *request) error {
	var body struct {
		Key string `json:"key"`
	}
	if err := decode(r, smallBody, &body); err != nil {
		return err
	}
	if !isAmong(g.AdminKeys, body.Key) && !g.isConsoleToken(body.Key, token.SubjectLink) {
		return sale.Problemf(sale.Unauthorized, "key: is not the admin key, or the link has expired")
	}
	session, err := g.sessions.Sign(token.SubjectSession, "", g.clock.now().Add(sessionLifetime))
	if err != nil {
		return err
	}
	return r.setSession(session, int(sessionLifetime.Seconds()))
}

func (g *gateway) signOut(r *request) error { return r.setSession("", -1) }

func (r *request) setSession(value string, maxAge int) error {
	r.SetCookie(&http.Cookie{
		Name: sessionCookie, Value: value, MaxAge: maxAge, Path: "/v1/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		// The browser's own word on the scheme holds behind any proxy.
		Secure: strings.HasPrefix(r.Request().Header.Get("Origin"), "https:"),
	})
	return r.NoContent(http.StatusNoContent)
}
