package postgres

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgtype"
)

// column turns one field of each row into an array parameter. The result is
// never nil, which would be NULL.
func column[Row, T any](rows []Row, field func(Row) T) pgtype.FlatArray[T] {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}

// runs is column for a text that neighbours tend to share. It encodes the text
// once per run of rows that are alike, and numbers each row's run from 1.
func runs[Row any](rows []Row, alike func(a, b Row) bool, encode func(Row) string) (texts []string, runOf pgtype.FlatArray[int32]) {
	runOf = make([]int32, len(rows))
	for i, row := range rows {
		if i == 0 || !alike(rows[i-1], row) {
			texts = append(texts, encode(row))
		}
		runOf[i] = int32(len(texts))
	}
	return texts, runOf
}

// toUUID spares pgx its detour through an id's String method.
func toUUID[ID ~[16]byte](id ID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

func toInt[N ~int32 | ~int64](n N) int64 { return int64(n) }

func orNull(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// toJSON encodes a value of one of onsale's own types, whose text has been
// checked. Should that fail anyway, PostgreSQL refuses the empty result.
func toJSON[T any](value *T) string {
	text, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	return string(text)
}

// jsonInto scans a json column, leaving the target alone if it is NULL.
type jsonInto[T any] struct{ target *T }

func fromJSON[T any](target *T) jsonInto[T] { return jsonInto[T]{target} }

// ScanBytes implements pgtype.BytesScanner.
func (j jsonInto[T]) ScanBytes(text []byte) error {
	if text == nil {
		return nil
	}
	return json.Unmarshal(text, j.target)
}

// repeatedJSON scans a json column that tends to be the same as in the row
// before. Such rows share one value.
type repeatedJSON[T any] struct {
	text  string
	value T
}

// ScanBytes implements pgtype.BytesScanner.
func (r *repeatedJSON[T]) ScanBytes(text []byte) error {
	if string(text) == r.text {
		return nil
	}
	*r = repeatedJSON[T]{text: string(text)}
	return fromJSON(&r.value).ScanBytes(text)
}
