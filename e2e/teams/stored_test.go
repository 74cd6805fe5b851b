package teams

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

// The stored remote has a branch of two commits. The signed record of the second waits in the stored outbox.
func TestVersion1OfTheRecordsRefAndTheOutbox(t *testing.T) {
	t.Parallel()
	m := member{tools.NewWorld(t)}
	export, err := os.ReadFile("testdata/v1/remote.export")
	require.NoError(t, err)
	m.remote().Input(string(export)).Git("fast-import", "--quiet", "--force")

	author := m.synced("author")
	assert.Equal(t, "uuuuAAAHH", author.owners("origin/feature", "app.py"))
	author.fails("origin/feature", "it has no record", pullRequest)

	require.NoError(t, os.CopyFS(author.Path(".git/chainloop-trace/private/outbox/v1/origin"), os.DirFS("testdata/v1/outbox")))
	assert.Contains(t, author.Must("trace", "sync").Stderr, "shared 1 record")
	assert.Regexp(t, "^signed .*\nsigned .*\n2 commits", m.synced("ci").Must("trace", "verify", pullRequest).Stdout)
}
