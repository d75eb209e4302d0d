// Package browser drives headless Chromium in tests. It finds things as a
// person does, by the words on the page, and waits for them to appear.
package browser

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/local"
)

const patience = 30 * time.Second

//go:embed locate.js
var locate string

// Page is the one tab of a browser with an empty profile.
type Page struct {
	t   testing.TB
	ctx context.Context
}

// Open starts a browser that lasts as long as the test. An uncaught exception,
// a console.error or a breach of the page's CSP fails the test.
func Open(t testing.TB) *Page {
	t.Helper()
	path, err := local.Find("chromium")
	require.NoError(t, err)
	// The defaults stop most background networking, and drop the sandbox for root alone.
	ctx, cancel := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true), chromedp.Flag("lang", "en-US")))
	var watcher sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		watcher.Wait()
	})
	require.NoError(t, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for m, err := range messages {
			if err != nil {
				return // The browser has closed.
			}
			// Chromium logs each 4xx as a network error, though pages expect some.
			if m.IsException() || m.Type == chromedp.ConsoleError && m.Source != "network" {
				t.Errorf("%s:%d: %s", m.URL, m.Line+1, m)
			}
		}
	})
	p := &Page{t, ctx}
	p.Resize(1280, 900)
	return p
}

// Run runs any chromedp action on the page.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(p.t, err)
	return result
}

// Eval returns the value of a JavaScript expression, awaiting a promise.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Go opens a URL, which may differ from the last in its fragment alone.
func (p *Page) Go(url string) {
	p.t.Helper()
	Run(p, chromedp.Navigate(url))
}

// Reload loads the page again.
func (p *Page) Reload() {
	p.t.Helper()
	Run(p, chromedp.Reload())
}

// Resize sets the viewport, in CSS pixels.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	Run(p, chromedp.EmulateViewport(width, height))
}

// Prefer sets the colour scheme: "light" or "dark".
func (p *Page) Prefer(scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(p.t, err)
}

// Text is all that the page shows.
func (p *Page) Text() string {
	p.t.Helper()
	return Eval[string](p, "document.body.innerText")
}

// Wait waits until a JavaScript expression is truthy.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	await[bool](p, expression, "Boolean("+expression+") || null")
}

// WaitText waits until the page shows the text.
func (p *Page) WaitText(text string) {
	p.t.Helper()
	p.Wait("document.body.innerText.includes(" + Quote(text) + ")")
}

// WaitGone waits until the page does not show the text.
func (p *Page) WaitGone(text string) {
	p.t.Helper()
	p.Wait("!document.body.innerText.includes(" + Quote(text) + ")")
}

// Click clicks the first link, button or field of that name that a mouse can
// reach. Its name is its aria-label, else its label, else its text.
func (p *Page) Click(name string) {
	p.t.Helper()
	for range 10 {
		at := await[[]float64](p, fmt.Sprintf("a control named %q", name), "("+locate+")("+Quote(name)+")")
		Run(p, chromedp.MouseClickXY(at[0], at[1]))
		if !await[bool](p, "the click", "window.clickMissed === true") {
			return
		}
	}
	p.t.Fatalf("the control named %q keeps moving", name)
}

// Fill types over what the named field holds.
func (p *Page) Fill(name, text string) {
	p.t.Helper()
	p.Click(name)
	Eval[chromedp.Void](p, "document.activeElement.select()")
	p.Press(kb.Backspace + text)
}

// Press types into whatever has the focus. Package kb names the special keys.
func (p *Page) Press(keys string) {
	p.t.Helper()
	Run(p, chromedp.KeyEvent(keys))
}

// Screenshot saves the whole page as NAME.png among the test's artifacts,
// which `go test -artifacts -outputdir DIR` keeps.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	png := Run(p, chromedp.FullScreenshot(100))
	require.NoError(p.t, os.WriteFile(filepath.Join(p.t.ArtifactDir(), name+".png"), png, 0o600))
}

// Quote makes a JavaScript string of the text.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // It fails only on invalid UTF-8.
	return string(quoted)
}

// await polls until the expression is not null. An error is no failure yet,
// since the page may be between two documents.
func await[T any](p *Page, what, expression string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	var last error
	for ctx.Err() == nil {
		value, err := chromedp.Run(ctx, chromedp.Evaluate[*T](expression))
		if err == nil && value != nil {
			return *value
		}
		if ctx.Err() == nil {
			last = err
		}
		time.Sleep(25 * time.Millisecond)
	}
	p.t.Fatalf("gave up waiting for %s (error: %v); the page shows:\n%s", what, last, p.Text())
	panic("unreachable")
}
