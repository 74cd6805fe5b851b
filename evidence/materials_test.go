package evidence_test

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
)

func TestWhatIsLeftOutOfASet(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	const skill, definition = `"kind":"skill","skill":{},"files":`, `{"path":"SKILL.md","text":"steps"}`
	for warning, c := range map[string]struct {
		material string
		stored   int
	}{
		"an archive of 5 MiB": {skill + `[` + definition + `,{"path":"a","base64":"` + base64.StdEncoding.EncodeToString(noise) + `"}]`, 1},
		"no definition":       {skill + `[{"path":"a","text":"b"}]`, 0},
		"holds a secret":      {`"files":[{"path":"a.pdf","base64":"AAAA","readable":"[CHAINLOOP_TRACE_REDACTED:password]"}]`, 0},
	} {
		dir := t.TempDir()
		require.NoError(t, evidence.Assemble(t.Context(), withRecords(t, `{"type":"material","id":"extra",`+c.material+`}`), dir, evidence.Options{}))
		set, err := evidence.Open(os.DirFS(dir))
		require.NoError(t, err)
		assert.Contains(t, strings.Join(set.Document.Warnings, "\n"), warning)
		assert.Len(t, set.Materials, len(assemble(t, t.TempDir(), "last").Materials)+c.stored, warning)
	}
}
