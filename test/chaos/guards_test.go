package chaos

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	tables    = "../../shared/postgres/migrations/00001_tables.sql"
	functions = "../../shared/postgres/migrations/00002_functions.sql"
)

// guards are what -without can take out of onsale.
var guards = map[string][]edit{
	"epoch": {
		{functions, "was.epoch <> _epoch", "false"},
		{"../../reserver/owner.go", "p.Epoch != o.epoch", "false"},
	},
	"cursor": {{functions, "was.cursor <> _from", "false"}},
	"resend": {{functions, "was.batch = _batch", "false"}},
	"stamp":  {{"../../shared/stock/reserve.lua", "redis.call('HGET', key, 'stamp') ~= ARGV[1]", "false"}},
	"drift":  {{functions, "theirs IS DISTINCT FROM ours", "false"}},
	"stock": {
		{functions, " AND p.available >= m.held + m.sold - m.stock", ""},
		{tables, "CHECK (available >= 0 AND ", "CHECK ("},
	},
	"unique-key":   {{tables, "UNIQUE (sale, buyer_id, idempotency_key)", "UNIQUE (sale, buyer_id, idempotency_key, id)"}},
	"known-key":    {{"../../shared/sale/round.go", "order.Key == key", "false"}},
	"outcome-skip": {{"../../reserver/decide.go", "slices.Contains(done, envelope.ID)", "false"}},
	"outcome-key":  {{"../../shared/postgres/commit.go", "unnest($2::bytea[])", "unnest($2::bytea[]) ON CONFLICT DO NOTHING"}},
	"stream-check": {
		{"../../shared/queue/feed.go", "f.Rewound = !ok;", "f.Rewound = !ok && false;"},
		{"../../shared/queue/feed.go", "d.At != cursor", "false"},
	},
	"commit-first": {{"../../reserver/commit.go", "if err := o.commit(", "o.answer(d)\nif err := o.commit("}},
	"stream-order": {{"../../reserver/decide.go", "done := snap.Decided", "done := snap.Decided\ndeliveries = slices.Clone(deliveries)\nslices.Reverse(deliveries)"}},
}

func removedGuards(t *testing.T) (edits []edit) {
	for name := range strings.FieldsFuncSeq(*without, func(r rune) bool { return r == ',' }) {
		require.Contains(t, guards, name)
		edits = append(edits, guards[name]...)
	}
	return edits
}

func TestEveryGuardCanStillBeRemoved(t *testing.T) {
	for _, edits := range guards {
		edited(t, edits)
	}
}
