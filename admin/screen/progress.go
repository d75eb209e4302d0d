package screen

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// IsTerminal reports whether a person is watching out.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Notef writes a line to standard error, where it stays out of piped results.
func Notef(format string, args ...any) {
	fmt.Fprintln(os.Stderr, Clean(fmt.Sprintf(format, args...)))
}

// Progress is a line on standard error that rewrites itself, and is shown only
// on a terminal. The zero value is ready to use.
type Progress struct{ shown time.Time }

// Stepf shows a line.
func (p *Progress) Stepf(format string, args ...any) {
	p.shown = time.Now()
	// A line that wrapped could not be rewritten, so wrapping is off meanwhile.
	status("\x1b[?7l" + Clean(fmt.Sprintf(format, args...)) + "\x1b[?7h")
}

// Tickf is Stepf for a loop: it shows ten lines a second at most.
func (p *Progress) Tickf(format string, args ...any) {
	if time.Since(p.shown) >= 100*time.Millisecond {
		p.Stepf(format, args...)
	}
}

// Done erases the line.
func (p *Progress) Done() { status("") }

func status(line string) {
	if IsTerminal(os.Stderr) {
		fmt.Fprint(os.Stderr, "\r\x1b[K"+line)
	}
}

// Redraw replaces what the terminal shows with the page.
func Redraw(out io.Writer, p *Page) error {
	_, err := fmt.Fprint(out, "\x1b[H\x1b[J"+p.text.String())
	return err
}
