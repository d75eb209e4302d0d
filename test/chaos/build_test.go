package chaos

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

// An edit changes a source file for one build. With no old text, it adds the file.
type edit struct{ path, old, new string }

// edited returns the files as the edits leave them, by absolute path.
func edited(t *testing.T, edits []edit) map[string]string {
	files := map[string]string{}
	for _, e := range edits {
		path, err := filepath.Abs(e.path)
		require.NoError(t, err)
		if _, read := files[path]; !read && e.old != "" {
			files[path] = readFile(t, path)
		}
		require.True(t, strings.Contains(files[path], e.old), "%s no longer has %q", e.path, e.old)
		files[path] = strings.ReplaceAll(files[path], e.old, e.new)
	}
	return files
}

// build compiles onsale with the edits laid over the sources, which stay as they are.
func build(t *testing.T, edits ...edit) string {
	dir := t.TempDir()
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range edited(t, edits) {
		overlay.Replace[path] = filepath.Join(dir, strconv.Itoa(len(overlay.Replace)))
		require.NoError(t, os.WriteFile(overlay.Replace[path], []byte(text), 0o600))
	}
	encoded, err := json.Marshal(overlay)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), encoded, 0o600))
	goTool(t, "build", "-ldflags=-w", "-overlay", filepath.Join(dir, "overlay.json"), "-o", filepath.Join(dir, "onsale"), "../../cmd/onsale")
	return filepath.Join(dir, "onsale")
}

func buildOnsale(t *testing.T) string {
	if edits := removed(t).edits; edits != nil {
		return build(t, edits...)
	}
	return rig.Binary(t)
}

// buildSkewed returns an onsale whose time.Now, in every library too, is off by
// CHAOS_CLOCK_SKEW seconds. Go reads the clock past libc, out of libfaketime's reach.
func buildSkewed(t *testing.T) string {
	const reading = "sec, nsec, mono := runtimeNow()"
	dir := goTool(t, "list", "-f", "{{.Dir}}", "time")
	return build(t, append(removed(t).edits,
		edit{filepath.Join(dir, "time.go"), reading, reading + "; sec += skew"},
		edit{filepath.Join(dir, "skew.go"), "", readFile(t, "testdata/skew.go.txt")})...)
}

func goTool(t *testing.T, args ...string) string {
	output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
