package screen

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTable(t *testing.T) {
	var p Page
	Table(&p, "NAME EMPTY >N", [][]string{{"入場券", "", Number(-123456)}, {"\x1b[2J", "", "1"}}, func(row []string) []string { return row })
	assert.Equal(t, ""+
		"NAME              N\n"+
		"入場券     -123,456\n"+
		"\\u001b[2J         1\n", p.text.String())
}

func TestJSONHasNoControlCharacters(t *testing.T) {
	const text = "\x1b\u009b\u202e\x7fé"
	var out strings.Builder
	require.NoError(t, JSON(&out, text))
	assert.Equal(t, `"\u001b\u009b\u202e\u007fé"`+"\n", out.String())
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	assert.Equal(t, text, back)
}
