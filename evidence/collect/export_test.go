package collect

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

type exporting struct {
	plain
	text string
	err  error
}

func (e exporting) Export(_ context.Context, _ agent.Transcript, _ tracecore.Env, dir string) error {
	return errors.Join(e.err, os.WriteFile(filepath.Join(dir, "export.json"), []byte(e.text), 0o600))
}

func TestAFailedExportKeepsTheLastOne(t *testing.T) {
	w := start(t)
	w.Provider = exporting{text: `{"whole":1}`}
	w.fire(agent.TurnEnd)
	assert.NoFileExists(t, w.path(copyDir, "export.json"))
	w.expect(`{"whole":1}`)
	w.Provider = exporting{text: `{"partial":1}`, err: errors.New("crashed")}
	w.expect(`{"whole":1}`, "!partial", "did not export")
}

func TestUninstallKeepsCaptures(t *testing.T) {
	w := start(t)
	w.fire(agent.Prompt)
	w.Write(specs+"a.md", "the ticket")
	require.NoError(t, RemoveSpecFolders(w.Workspace))
	w.Workspace.Config.NoSpecPrompts = true
	assert.Empty(t, w.fire(agent.SessionStart))
	assert.NoDirExists(t, w.Path(".chainloop"))
	w.expect("the ticket")
}

func TestALargeTranscriptIsNamedFromItsStart(t *testing.T) {
	w := start(t)
	w.Write("../log.jsonl", "{\"SessionID\":\"own\"}\n"+strings.Repeat(`{"a":"`+strings.Repeat("x", 4000)+"\"}\n", 300))
	var out strings.Builder
	require.NoError(t, WriteTranscript(t.Context(), &out, plain{}, w.State.Transcript, w.Root, w.Env))
	assert.Contains(t, out.String()[:200], `"session":"own"`)
	live, err := w.Live()
	require.NoError(t, err)
	assert.Equal(t, []agent.Source{{Name: "main.jsonl", Path: w.State.Transcript}}, live.Sources)
}
