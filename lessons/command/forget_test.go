package command_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/tracecore"
)

func TestForgetRemovesCandidatesAndNamesKeptLessons(t *testing.T) {
	data := t.TempDir()
	host := command.Host{
		Dir: t.TempDir(), Env: tracecore.Env{"LESSONS_DATA_DIR=" + data}, Stdout: io.Discard, Stderr: io.Discard,
		Redact: func(texts []string) ([]string, error) { return texts, nil },
	}
	scan := func(session, topic string) string {
		block := `#lesson\ntool: Bash\ntrigger: git ` + topic + `\nproblem: ` + topic + ` goes wrong, as ` + topic + `s do\nsolution: commit before any ` + topic + `\n#/lesson`
		host.Stdin = strings.NewReader(`{"type":"assistant","sessionId":"` + session + `","uuid":"` + topic + `","message":{"role":"assistant","content":[{"type":"text","text":"` + block + `"}]}}` + "\n")
		require.Zero(t, command.Run(t.Context(), host, []string{"scan", "-"}))
		found, err := filepath.Glob(filepath.Join(data, "lessons", topic+"*"))
		require.NoError(t, err)
		require.Len(t, found, 1)
		return found[0]
	}
	waiting := scan("leaky", "stash")
	promoted := scan("leaky", "rebase")
	unrelated := scan("other", "clean")
	require.Zero(t, command.Run(t.Context(), host, []string{"promote", strings.TrimSuffix(filepath.Base(promoted), ".yaml")}))

	kept, err := command.Forget(t.Context(), host, "", []string{"leaky"})
	require.NoError(t, err)
	assert.Equal(t, []string{promoted}, kept)
	assert.NoFileExists(t, waiting)
	assert.FileExists(t, promoted)
	assert.FileExists(t, unrelated)
}
