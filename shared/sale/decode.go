package sale

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var strict = json.RejectUnknownMembers(true)

// Decode reads one JSON value. Unknown or repeated fields, invalid UTF-8 and
// trailing data are all problems that name the place.
func Decode[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into, strict)
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return Invalidf(fieldAt(bad.JSONPointer), "malformed JSON at byte %d: %v", bad.ByteOffset, bad.Err)
	}
	bad, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return Invalidf("body", "%v", err)
	case errors.Is(bad.Err, json.ErrUnknownName):
		return Invalidf(fieldAt(bad.JSONPointer), "unknown field")
	case errors.Is(bad.Err, strconv.ErrRange):
		return Invalidf(fieldAt(bad.JSONPointer), "is out of range")
	default:
		return Invalidf(fieldAt(bad.JSONPointer), "must be %s", describe(bad.GoType))
	}
}

// fieldAt turns /items/0/sku into items[0].sku.
func fieldAt(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	if path.Len() == 0 {
		return "body"
	}
	return strings.TrimPrefix(path.String(), ".")
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Time]() {
		return "a time with an offset, such as 2027-03-01T10:00:00+09:00"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "an object"
	default:
		return "a whole number"
	}
}
