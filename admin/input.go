package admin

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/onsale/onsale/admin/screen"
)

const maxFileBytes = 96 << 20

// input is a text file that a command reads.
type input struct {
	File string `arg:"" help:"The file, or - for standard input."`
	encoded
}

type encoded struct {
	Encoding string `default:"utf-8" placeholder:"NAME" help:"The encoding of a file without a byte order mark, such as windows-1252 (default: utf-8)."`
}

func open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// read returns the file as UTF-8, with every line ending in \n.
func (in input) read() (string, error) {
	encoding, err := htmlindex.Get(in.Encoding)
	if err != nil {
		return "", fmt.Errorf("--encoding: %q is unknown; try utf-8, windows-1252 or shift_jis", in.Encoding)
	}
	file, err := open(in.File)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", in.fault(fmt.Errorf("is larger than %d MB", maxFileBytes>>20))
	}
	text := lineEnds.Replace(string(data))
	if bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }); bad >= 0 {
		return "", in.fault(fmt.Errorf("line %d is not %s text; save the file as UTF-8 text, or name its encoding, as in --encoding windows-1252",
			1+strings.Count(text[:bad], "\n"), in.Encoding))
	}
	return text, nil
}

// fault names the file in an error about its contents, which it may quote.
func (in input) fault(err error) error {
	return fmt.Errorf("%s: %s", in.File, screen.Clean(err.Error()))
}
