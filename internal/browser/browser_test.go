package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func serve(t *testing.T, policy, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		_, _ = io.WriteString(w, "<!doctype html>"+body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFillsAndClicksByName(t *testing.T) {
	page := Open(t)
	page.Prefer("dark")
	page.Go(serve(t, "", `<label>Name <input id="who" value="old"></label>
		<button hidden>Greet</button><button onclick="this.after('Hello, ' + who.value + '.')">Greet</button>`))
	page.Go(Eval[string](page, "location.href") + "#fragment")
	page.Fill("Name", "Zoë <b>")
	page.Click("Greet")
	page.WaitText("Hello, Zoë <b>.")
	page.Screenshot("greeting")
	assert.True(t, Eval[bool](page, "matchMedia('(prefers-color-scheme: dark)').matches"))
}

// witness keeps the errors that would fail a test.
type witness struct {
	testing.TB
	errors chan string
}

func (w witness) Errorf(format string, args ...any) { w.errors <- fmt.Sprintf(format, args...) }

func TestPageErrorsFailTheTest(t *testing.T) {
	w := witness{t, make(chan string, 8)}
	page := Open(w)
	for want, url := range map[string]string{
		"broken page":             serve(t, "", `<script>throw new Error("broken page")</script>`),
		"Content Security Policy": serve(t, "style-src 'none'", `<p style="color: red">`),
	} {
		page.Go(url)
		select {
		case got := <-w.errors:
			assert.Contains(t, got, want)
		case <-time.After(patience):
			t.Errorf("no error about %q", want)
		}
	}
}
