package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution/internal/drafts"
	"github.com/trace/trace/tracecore/journal"
)

func TestStoredDraftsOfVersion1(t *testing.T) {
	t.Parallel()
	var list drafts.List
	require.NoError(t, readState("testdata/v1.drafts", &list))
	assert.Equal(t, []drafts.Draft{{Path: "/tmp/part.py", Content: journal.GitBlob("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")}}, list.Drafts)
}
