package chaos

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/test/chaos/audit"
)

var (
	long    = flag.Bool("long", false, "run TestLong too")
	seed    = flag.Uint64("seed", rand.Uint64(), "replay the faults and the carts of an earlier run")
	only    = flag.String("faults", "", "inject only the faults whose names match this `regexp`")
	without = flag.String("without", "", "run onsale without these comma-separated `guards`, to see the audit fail")
)

func TestMain(m *testing.M) {
	if flag.Parse(); !*long {
		skip := flag.Lookup("test.skip").Value
		_ = skip.Set(strings.TrimPrefix(skip.String()+"|^TestLong$", "|")) // Any string will do.
	}
	rig.Main(m)
}

func TestShort(t *testing.T) { run(t, plan{visitsPerSecond: 120, faults: 1}) }

func TestLong(t *testing.T) { run(t, plan{visitsPerSecond: 1600, faults: 200, attempts: 1_000_000}) }

// A plan goes through all the faults, shuffled, until it has its least numbers
// of faults and attempts.
type plan struct {
	visitsPerSecond, faults int
	attempts                int64
}

// tally is what one kind of fault has cost.
type tally struct {
	times int
	worst time.Duration
}

func run(t *testing.T, p plan) {
	t.Logf("replay with -seed %d", *seed)
	chosen, err := regexp.Compile(*only)
	require.NoError(t, err)
	kinds := slices.DeleteFunc(allFaults(), func(f fault) bool { return !chosen.MatchString(f.name) })
	require.NotEmpty(t, kinds, "-faults matches none")

	w := newWorld(t, slices.ContainsFunc(kinds, func(f fault) bool { return f.skews }))
	w.crowd = gather(w, p.visitsPerSecond)
	w.awaitSelling()
	tallies, injected, started := map[string]tally{}, 0, time.Now()
	for injected < p.faults || w.crowd.attempts.Load() < p.attempts {
		w.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		for _, f := range kinds {
			t.Logf("%6.1fs %8d attempts: %s", time.Since(started).Seconds(), w.crowd.attempts.Load(), f.name)
			w.pause = 0
			f.inject(w)
			w.awaitSelling()
			tallies[f.name] = tally{tallies[f.name].times + 1, max(tallies[f.name].worst, w.pause)}
			injected++
		}
	}
	w.crowd.disperse()

	report, err := audit.Check(t.Context(), w.DB, w.crowd.histories(), w.losses)
	require.NoError(t, err)
	t.Logf("%d faults in %s\n%s", injected, time.Since(started).Round(time.Second), summary(tallies, report))
	if verdict := report.Verdict(); verdict != "" {
		t.Error(verdict)
	}
	if *only == "" {
		for _, thing := range []string{
			"202", "unknown", "replayed", "sold_out", "limit_reached", "code_invalid", "admission_required", "places told",
			"order placed", "order confirmed", "order cancelled", "order expired", "order refunded", "order offered",
		} {
			assert.Positive(t, report.Seen[thing], "the run never saw: %s", thing)
		}
	}
	reconcile := exec.CommandContext(t.Context(), w.binary, "reconcile")
	reconcile.Env = w.Env()
	output, err := reconcile.CombinedOutput()
	assert.NoError(t, err, "onsale reconcile:\n%s", output)
}

func summary(tallies map[string]tally, report *audit.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-52s %8s  %s\n", "fault", "times", "worst wait until every partition sold")
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		fmt.Fprintf(&text, "%-52s %8d  %.2fs\n", name, tallies[name].times, tallies[name].worst.Seconds())
	}
	text.WriteByte('\n')
	for _, name := range slices.Sorted(maps.Keys(report.Seen)) {
		fmt.Fprintf(&text, "%-52s %8d\n", name, report.Seen[name])
	}
	return text.String()
}
