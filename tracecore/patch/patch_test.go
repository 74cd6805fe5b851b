package patch_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/patch"
)

const sample = "*** Begin Patch\r\n*** Add File: new file.txt\n+one\n+\n" +
	"*** Update File: a.txt\n*** Move to: /abs/b.txt\n@@ func a\n keep\n-old\n+new\n@@\n context only\n@@\n+tail\n*** End of File\n" +
	"*** Delete File: ../gone.txt\n*** End Patch\n+after the end\n"

func TestParse(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []agent.FileEdit{
		{Path: "/p/new file.txt", Content: new("one\n\n")},
		{Path: "/p/a.txt", MoveTo: "/abs/b.txt", Replacements: []agent.Replacement{{Old: "keep\nold\n", New: "keep\nnew\n"}, {New: "tail\n"}}},
		{Path: "/gone.txt", Delete: true},
	}, patch.Parse(sample, "/p"))
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("*** Move to: x\n@@\n+y")
	f.Fuzz(func(t *testing.T, text string) {
		for _, edit := range patch.Parse(text, "/p") {
			assert.True(t, filepath.IsAbs(edit.Path))
		}
	})
}
