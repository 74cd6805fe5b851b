package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

func TestDemo(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	base, secret := t.TempDir(), newSecret()
	require.NoError(t, demo(&out, base, tools.Bin(t), secret))

	assert.Regexp(t, `ai claude-code 7c1e52a4 .*return with_retries`, out.String())
	assert.Regexp(t, `ai claude-code e94b07d6 .*Courier-Signature`, out.String())
	assert.Regexp(t, `human .*def deliver_all`, out.String())
	assert.Regexp(t, `human .*def post`, out.String())

	sets := filepath.Join(base, "courier", ".git", "chainloop-trace", "local-sessions")
	assert.Contains(t, out.String(), filepath.Join("local-sessions", "7c1e52a4"))
	var evidence strings.Builder
	require.NoError(t, filepath.WalkDir(sets, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		evidence.Write(data)
		return err
	}))
	for _, text := range []string{"Staging uses COURIER_KEY=", "Add jitter", "Pass a mock as sleep"} {
		assert.Contains(t, evidence.String(), text)
	}
	assert.NotContains(t, evidence.String(), secret)

	report, err := os.ReadFile(filepath.Join(base, "report.html"))
	require.NoError(t, err)
	for _, text := range []string{"6 commits passed, 6 signed", "Lines added per week", "data:image/png;base64,", "Add jitter", `"asked":[`, `"subagent":"Test the backoff"`} {
		assert.Contains(t, string(report), text)
	}
	assert.NotContains(t, string(report), secret)
	assert.NotContains(t, string(report), base)
}

func TestDemoNamesTheStepThatFailed(t *testing.T) {
	t.Parallel()
	err := demo(&strings.Builder{}, t.TempDir(), t.TempDir(), newSecret())
	assert.ErrorContains(t, err, "trace init")
}
