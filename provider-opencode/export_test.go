package opencode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExportRunsOnlyForGaps(t *testing.T) {
	const (
		prompt    = `{"session":"ses_r","message":{"id":"1","type":"user","text":"hi"}}` + "\n"
		busy      = `{"session":"ses_r","busy":true}` + "\n"
		compacted = `{"session":"ses_r","message":{"id":"1","type":"compaction"}}` + "\n"
		spawning  = `{"id":"2","type":"assistant","content":[{"type":"tool","name":"subagent","state":{"metadata":{"sessionID":"ses_c"}}},` +
			`{"type":"tool","name":"subagent","state":{"metadata":{"sessionID":"ses/../../x"}}}]}`
		// It answers only into a file, and its root session has a child.
		script = `[ -f /dev/stdout ] || exit 1; for id; do :; done
			printf '{"info":{"id":"%s","title":"%s"},"messages":[%s]}' "$id" "$*" '` + spawning + `'`
	)
	both := []string{"export-ses_c.json", "export-ses_r.json"}
	for name, c := range map[string]struct {
		kept, shell string
		want        []string
	}{
		"whole":                   {kept: prompt},
		"the agent's own push":    {kept: prompt + busy, shell: "ses_r"},
		"killed in a turn":        {kept: prompt + busy, shell: "ses_other", want: both},
		"nothing kept":            {want: both},
		"compacted before we saw": {kept: compacted, want: both},
		"a child is missing":      {kept: prompt + `{"session":"ses_r","message":` + spawning + "}", want: both[:1]},
	} {
		for version, command := range map[string]string{"1.19.5": "export --pure ses_", "opencode v2.2.5": "session export --standalone ses_"} {
			dir, env := t.TempDir(), standIn(t, version, script).With("TRACE_OPENCODE_SESSION="+c.shell)
			transcript := kept(t, "ses_r", c.kept)
			transcript.Sources = append(transcript.Sources, agent.Source{Name: "export-ses_r.json", Path: file(t, `{"info":{"id":"ses_r"},"messages":[]}`)})
			require.NoError(t, opencode.New().(agent.Exporter).Export(t.Context(), transcript, env, dir), name)
			entries, err := os.ReadDir(dir)
			require.NoError(t, err)
			var names []string
			for _, entry := range entries {
				names = append(names, entry.Name())
				assert.Contains(t, text(t, filepath.Join(dir, entry.Name())), `"title":"`+command)
			}
			assert.Equal(t, c.want, names, name)
		}
	}
}

func TestFailedExportLeavesNoFile(t *testing.T) {
	exporter, dir := opencode.New().(agent.Exporter), t.TempDir()
	require.ErrorContains(t, exporter.Export(t.Context(), kept(t, "ses_r", ""), standIn(t, "1.0.0", "echo {; exit 1"), dir), "ses_r")
	assert.NoFileExists(t, filepath.Join(dir, "export-ses_r.json"))
	assert.ErrorContains(t, exporter.Export(t.Context(), kept(t, "ses_r", ""), nil, dir), "on PATH")
}

func TestReadsAnExportAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	whole := `{"messages": [
		{"info": {"id": "1", "role": "user"},
		 "parts": [{"type": "text", "text": "hi"}]}, 7,
		{"id": "2", "type": "novelty"}
	], "extra": [], "info": {"id": "ses_r"}}`
	for name, c := range map[string]struct{ content, outline, warning string }{
		"plain":   {content: whole, outline: "1 2"},
		"Windows": {content: "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n"), outline: "1 2"},
		"cut":     {content: whole[:strings.Index(whole, "novelty")], outline: "1", warning: "cut short"},
		"UTF-16":  {content: "\xff\xfe{\x00}\x00", warning: "not UTF-8"},
		"a list":  {content: "[]", warning: "cut short"},
	} {
		outline, summary := read(t, agenttest.Locate(t, opencode.New(), file(t, c.content)))
		assert.Equal(t, c.outline, outline, name)
		if c.warning == "" {
			assert.Empty(t, summary.Warnings, name)
			assert.Equal(t, "ses_r", summary.SessionID, name)
		} else {
			assert.Contains(t, summary.Warnings[0], c.warning, name)
		}
	}
}
