package store

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/internal/lesson"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"# why\ntype: guard\nsummary: Be quiet # short\ncommandPatterns: ['\\bpytest\\b']\ncreatedAt: 2026-03-04T12:00:00Z\n",
		"problem: &p |\n  two\n  lines\nsolution: *p\n<<: {priority: 9}\n",
		`{"slug": "b", "requires": {"type": "skill", "name": "s"}}`,
		"slug: ../b\n", "version: 2\n", "id: a\n---\nid: b\n", "typo: 1\n", "null", "",
		"confidence: .nan\n", "confidence: -.inf\n", "createdAt: 2026-03-04T12:00:00+24:00\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := decode(data, "a")
		if err != nil {
			return
		}
		assert.Regexp(t, `^[\w-][\w.-]*$`, l.Slug)
		assert.NotEmpty(t, l.ID)
		assert.LessOrEqual(t, l.Version, lesson.Version)
		assert.True(t, !l.Team && l.File == "", "a file cannot say where it was read")

		// What was read can be listed as JSON, and survives a change to its file.
		l.Status = lesson.Archived
		want, err := json.Marshal(l)
		require.NoError(t, err)
		saved, err := encode(l, data, "a")
		require.NoError(t, err)
		read, err := decode(saved, "a")
		require.NoError(t, err)
		got, err := json.Marshal(read)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got))
	})
}
