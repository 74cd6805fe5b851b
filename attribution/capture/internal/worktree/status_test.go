package worktree

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const sampleStatus = "# branch.oid c0\x00# branch.head main\x00" +
	"1 .M N... 100644 100644 100644 b1 b1 a b.txt\x00" +
	"1 .M N... 120000 120000 120000 b2 b2 link\x00" +
	"1 D. N... 100755 000000 000000 b3 00 untracked again\x00" +
	"u UU N... 100644 100644 100644 100644 b4 b5 b6 conflict\x00" +
	"? untracked again\x00? nested/\x00? new\nline\x00"

func TestParseStatus(t *testing.T) {
	t.Parallel()
	head, dirty := parseStatus(sampleStatus)
	assert.Equal(t, "c0", head)
	assert.Equal(t, []Entry{
		{Path: "a b.txt", Blob: "b1"}, {Path: "link", Blob: "b2"}, {Path: "untracked again", Blob: "b3"}, {Path: "conflict", Blob: "b5"},
		{Path: "new\nline", Untracked: true},
	}, dirty)
}

func FuzzParse(f *testing.F) {
	f.Add(sampleStatus)
	f.Add(":100644 000000 b1 00 D\x00a\x00")
	f.Fuzz(func(t *testing.T, out string) {
		_, dirty := parseStatus(out)
		for _, entry := range append(dirty, parseDiff(out)...) {
			assert.Contains(t, out, entry.Path)
		}
	})
}
