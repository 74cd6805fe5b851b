package git_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/gittest"
)

// Git runs the test binary as its hook, behind a shell.
func TestCallerIsTheGitThatRunsTheHook(t *testing.T) {
	t.Parallel()
	const variable = "TRACE_TEST_CALLER_FILE"
	if file := os.Getenv(variable); file != "" {
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(git.Caller(t.Context(), nil), " ")), 0o600))
		return
	}
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not show the caller")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	repo := gittest.New(t)
	repo.Commit("First")
	repo.Write(".git/hooks/pre-commit", fmt.Sprintf("#!/bin/sh\n'%s' -test.run='^%s$' || exit 1\n", self, t.Name()))
	repo.Env = repo.Env.With(variable+"="+repo.Path("../caller"), "GOCOVERDIR="+t.TempDir())
	repo.Sh("chmod +x .git/hooks/pre-commit && git commit --amend --allow-empty --no-edit")
	assert.Regexp(t, `git commit --amend --allow-empty --no-edit$`, repo.Read("../caller"))
}
