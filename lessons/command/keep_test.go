package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
)

const commented = `# Agreed after the outage.

type: guard # a hint was not enough
summary: Never force a push to a shared branch
problem: "{command} can erase the commits of other people"
solution: Use git push --force-with-lease, which stops when the remote has moved on.
# Only the shell can push.
toolNames: [Bash] # see above
commandPatterns:
  # The long flag.
  - 'push --force'
  - 'push -f' # the short one
priority: 6 # above the hints
# Ask before changing these.
tags: [tool:git]
`

func (d desk) teamFile(content string) string {
	path := filepath.Join(d.Root, ".lessons", "push.yaml")
	require.NoError(d.T, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(d.T, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func TestAnEditChangesOnlyItsOwnLines(t *testing.T) {
	d := newDesk(t)
	path := d.teamFile(commented)
	d.run(0, "edit", "push", "--patch", `{"priority": 9, "tool": "Bash,Edit", "commandPatterns": ["push --mirror", "push --force", "push -f"]}`)
	d.run(0, "disable", "push")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	want := strings.NewReplacer("6 #", "9 #", "[Bash]", "[Bash, Edit]", "  # The long", "  - push --mirror\n  # The long", "[tool:git]", "['tool:git']").Replace(commented)
	before, _, _ := strings.Cut(string(data), "contentHash:")
	assert.Equal(t, want, before)
	assert.Contains(t, string(data), "status: disabled")

	d.run(0, "edit", "push", "--patch", `{"tags": []}`)
	assert.Contains(t, d.run(0, "show", "push"), "# Ask before changing these.")
}

func TestTheManifestOfAnotherStoreNeverShrinks(t *testing.T) {
	d := newDesk(t)
	theirs := d.add(nil)
	other := d.with("LESSONS_DATA_DIR=" + t.TempDir()).with("LESSONS_MANIFEST_PATH=" + filepath.Join(d.data, "lesson-manifest.json"))
	ours := other.add(fields{"problem": "quite another thing has gone wrong"})
	other.run(0, "build")
	assert.Contains(t, d.manifest(), theirs)

	require.NoError(t, os.Remove(other.stored()[0].File))
	other.run(0, "build")
	assert.Contains(t, d.manifest(), theirs)
	assert.NotContains(t, d.manifest(), ours, "a file that was deleted by hand")
}

func TestATypoKeepsTheLastGoodVersionInUse(t *testing.T) {
	d := newDesk(t)
	slug := d.add(nil)
	require.NoError(t, os.WriteFile(d.stored()[0].File, []byte("headline: oops\n"), 0o600))
	for range 2 {
		assert.Contains(t, d.run(1, "build"), "headline")
		assert.Contains(t, d.manifest(), slug)
	}
}

func TestAManifestIsServedWithNoHomeFolder(t *testing.T) {
	d := newDesk(t)
	d.add(fields{"trigger": "git stash"})
	d.host.Env = tracecore.Env{"LESSONS_MANIFEST_PATH=" + filepath.Join(d.data, "lesson-manifest.json")}
	assert.Contains(t, d.call("s", "git stash"), "## Lesson")
	assert.Equal(t, "{}", d.call("s", "git stash"))
}
