package git_test

import (
	"bufio"
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/gittest"
)

func TestFindAgreesWithGit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("src/a.txt", "a\n")
	repo.Commit("base")
	repo.Sh("git worktree add -q ../linked && git clone -q . ../lib && git submodule -q add ../lib lib && git init -q nested && mkdir -p fake/.git && ln -s project ../alias")

	for dir, primary := range map[string]string{"src": ".", "../linked/src": ".", "lib": "lib", "nested": "nested", "fake": ".", "../alias/src": "."} {
		at := repo.At(dir)
		ask := func(flag string) string { return at.Git("rev-parse", "--path-format=absolute", flag) }
		checkout, err := git.Find(at.Path("new/file.txt"))
		require.NoError(t, err, dir)
		assert.Equal(t, git.Checkout{Root: ask("--show-toplevel"), GitDir: ask("--git-dir"), CommonDir: ask("--git-common-dir"), Primary: repo.Path(primary)}, checkout, dir)
	}
	_, err := git.Find(repo.Path("../home"))
	assert.ErrorIs(t, err, git.ErrNoRepository)
}

func TestErrorsNameTheCommandButNotItsArguments(t *testing.T) {
	t.Parallel()
	runner := gittest.New(t).Runner()
	_, err := runner.Output(t.Context(), "-c", "a.b=c", "rev-parse", "-q", "--verify", "private")
	var failed *git.Error
	require.ErrorAs(t, err, &failed)
	assert.Equal(t, 1, failed.Code)
	require.EqualError(t, err, "git rev-parse: exit status 1")

	_, err = runner.With("PATH=").Output(t.Context(), "version")
	assert.ErrorContains(t, err, "install git")
}

func TestAHungGitEndsWithTheContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := gittest.New(t).Runner().Output(ctx, "-c", "alias.hang=!sleep 5", "hang")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestTalkingToAProcess(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	head := repo.Commit("base")
	process, err := repo.Runner().Start(t.Context(), "cat-file", "--batch-check=%(objectname)")
	require.NoError(t, err)
	_, err = io.WriteString(process.Stdin, "HEAD\nHEAD\n")
	require.NoError(t, err)
	line, err := bufio.NewReader(process.Stdout).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, head+"\n", line)
	assert.NoError(t, process.Wait())
}

func TestDetachedDropsAHooksRepository(t *testing.T) {
	t.Parallel()
	assert.Equal(t, tracecore.Env{"HOME=/h"}, git.Detached(tracecore.Env{"GIT_DIR=x", "HOME=/h", "GIT_INDEX_FILE=y"}))
}
