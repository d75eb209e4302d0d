package chaos

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A removal takes a guard out of the sources for one build, or out of the test's database.
type removal struct {
	edits      []edit
	statements []string
}

func inSource(path, old, replacement string) removal {
	return removal{edits: []edit{{"../../" + path, old, replacement}}}
}

func inSchema(statement string) removal { return removal{statements: []string{statement}} }

func inFunction(name, old, replacement string) removal {
	return inSchema(fmt.Sprintf(`DO $do$
		DECLARE source text := pg_get_functiondef('%[1]s'::regproc);
		BEGIN
			ASSERT strpos(source, '%[2]s') > 0, '%[1]s no longer has %[2]s';
			EXECUTE replace(source, '%[2]s', '%[3]s');
		END $do$`, name, old, replacement))
}

// guards are what -without can take out of onsale.
var guards = map[string][]removal{
	"epoch":  {inFunction("begin_batch", "was.epoch <> _epoch", "false")},
	"cursor": {inFunction("begin_batch", "(was.cursor, was.cursor_time) <> (_from, _from_time)", "false")},
	"resend": {inFunction("begin_batch", "was.batch = _batch", "false")},
	"drift":  {inFunction("begin_batch", "theirs IS DISTINCT FROM ours", "false")},
	"stamp":  {inSource("shared/stock/reserve.lua", "redis.call('HGET', key, 'stamp') ~= ARGV[1]", "false")},
	"stock": {
		inFunction("post_entries", "p.available >= m.held + m.sold - m.stock", "true"),
		inSchema("ALTER TABLE pools DROP CONSTRAINT no_oversell"),
	},
	"unique-key": {
		inSchema("ALTER TABLE orders DROP CONSTRAINT one_key_one_order"),
		inSchema("CREATE INDEX ON orders (sale, buyer_id, idempotency_key)"),
	},
	"known-key":    {inFunction("orders_of", "idempotency_key = asked.key", "false")},
	"outcome-skip": {inFunction("read_partition", "envelope = ANY (_envelopes)", "false")},
	"outcome-key": {inSchema(`
		CREATE FUNCTION keep_first() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN RETURN CASE WHEN NOT EXISTS (SELECT FROM outcomes WHERE envelope = NEW.envelope) THEN NEW END; END';
		CREATE TRIGGER keep_first BEFORE INSERT ON outcomes FOR EACH ROW EXECUTE FUNCTION keep_first()`)},
	"stream-check": {
		inSource("shared/queue/feed.go", "f.Rewound = !ok;", "f.Rewound = !ok && false;"),
		inSource("shared/queue/feed.go", "d.At != cursor", "false"),
	},
	"commit-first": {inSource("reserver/commit.go", "if err := o.commit(", "o.answer(d)\nif err := o.commit(")},
	"stream-order": {inSource("reserver/decide.go", "done := snap.Decided",
		"done := snap.Decided\ndeliveries = slices.Clone(deliveries)\nslices.Reverse(deliveries)")},
}

// removed adds up the guards that -without names.
func removed(t *testing.T) (all removal) {
	for name := range strings.FieldsFuncSeq(*without, func(r rune) bool { return r == ',' }) {
		require.NotEmpty(t, guards[name], "no guard is called %s", name)
		for _, r := range guards[name] {
			all = removal{append(all.edits, r.edits...), append(all.statements, r.statements...)}
		}
	}
	return all
}
