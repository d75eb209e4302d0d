package salefile

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/onsale/onsale/shared/sale"
)

// Format writes a sale as YAML that Parse reads back unchanged. The YAML
// library's encoder leaves some text, such as "? a", without the quotes it needs.
func Format(def sale.Definition) ([]byte, error) {
	data, err := json.Marshal(def)
	if err != nil {
		return nil, err
	}
	f := formatter{in: jsontext.NewDecoder(bytes.NewReader(data))}
	f.next()
	f.fields("", "")
	return f.out.Bytes(), f.err
}

// formatter lays out the JSON of a sale, whose lists all hold objects.
type formatter struct {
	in  *jsontext.Decoder
	out bytes.Buffer
	err error
}

func (f *formatter) next() (token jsontext.Token) {
	if f.err == nil {
		token, f.err = f.in.ReadToken()
	}
	return token
}

// fields writes the rest of an object. Its first line starts with lead.
func (f *formatter) fields(lead, indent string) {
	for ; f.err == nil && f.in.PeekKind() != '}'; lead = indent {
		f.out.WriteString(lead + f.next().String() + ":")
		f.value(indent + "  ")
	}
	f.next()
}

func (f *formatter) value(indent string) {
	switch token := f.next(); token.Kind() {
	case '{':
		f.out.WriteString("\n")
		f.fields(indent, indent)
	case '[':
		if f.in.PeekKind() == ']' {
			f.out.WriteString(" []")
		}
		f.out.WriteString("\n")
		for f.next().Kind() == '{' {
			f.fields(indent+"- ", indent+"  ")
		}
	case '"':
		// A bare U+FFFD would be taken for a sign of the wrong encoding.
		f.out.WriteString(" " + strings.ReplaceAll(strconv.Quote(token.String()), "\uFFFD", `\ufffd`) + "\n")
	default:
		f.out.WriteString(" " + token.String() + "\n")
	}
}
