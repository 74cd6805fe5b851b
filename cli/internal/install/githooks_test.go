package install_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/workspace"
)

func open(t *testing.T, repo gittest.Repo) workspace.Workspace {
	t.Helper()
	w, err := workspace.Open(t.Context(), repo.Root, repo.Env)
	require.NoError(t, err)
	return w
}

// installHooks installs shims that start a tool which prints its arguments and input, and exits with $STATUS.
func installHooks(t *testing.T, repo gittest.Repo) (install.GitHooks, []string) {
	t.Helper()
	repo.Sh(`printf '#!/bin/sh\necho "ours $* $(cat)"; exit ${STATUS:-0}\n' > "../odd '\$tool" && chmod +x ../odd*`)
	hooks, err := install.FindGitHooks(t.Context(), open(t, repo))
	require.NoError(t, err)
	changed, err := hooks.Install(t.Context(), repo.Path("../odd '$tool"))
	require.NoError(t, err)
	return hooks, changed
}

const listHooks = `cd .git/hooks && find . | sort | while read -r f; do ls -ld "$f" | cut -c1-10; echo "$f"; cat "$f" 2>/dev/null; done; :`

func TestEveryKindOfHookKeepsRunningAndComesBack(t *testing.T) {
	t.Parallel()
	const body = `echo "theirs ${0##*/} $1 $(cat)"`
	const both = "theirs pre-push origin refs\nours git pre-push origin refs"
	for name, c := range map[string]struct{ script, then, want string }{
		"strict shell":   {"#!/bin/sh -eu\n" + body + "\nexit 0\n", "chmod +x pre-push", both},
		"no line end":    {"#!/usr/bin/env bash\n" + body, "chmod 700 pre-push", both},
		"no first line":  {body + "\n", "chmod +x pre-push", both},
		"link":           {"#!/bin/sh\n" + body + "\n", "chmod +x pre-push && mv pre-push all && ln -s all pre-push", both},
		"empty script":   {"#!/bin/sh\n", "chmod +x pre-push", "ours git pre-push origin refs"},
		"not executable": {"#!/bin/sh\n" + body + "\n", ":", "ours git pre-push origin refs"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Write(".git/hooks/pre-push", c.script)
			repo.At(".git/hooks").Sh(c.then)
			before := repo.Sh(listHooks)

			hooks, changed := installHooks(t, repo)
			assert.Len(t, changed, 3)
			assert.Empty(t, hooks.Missing())
			assert.Equal(t, c.want, repo.Sh("echo refs | .git/hooks/pre-push origin"))
			_, changed = installHooks(t, repo)
			assert.Empty(t, changed)

			require.NoError(t, install.RemoveGitHooks(t.Context(), open(t, repo)))
			assert.Equal(t, before, repo.Sh(listHooks))
		})
	}
}

func TestOnlyADeliberateRefusalFailsGit(t *testing.T) {
	repo := gittest.New(t)
	installHooks(t, repo)
	assert.Equal(t, "pre-push 1 1\npre-push 2 0\ncommit-msg 1 0\ncommit-msg 2 0\npost-commit 1 0\npost-commit 2 0", repo.Sh(
		`for h in pre-push commit-msg post-commit; do for s in 1 2; do STATUS=$s .git/hooks/$h >/dev/null; echo $h $s $?; done; done`))
}

func TestAHookThatPreCommitChainsIsNotInstalledTwice(t *testing.T) {
	repo := gittest.New(t)
	installHooks(t, repo)
	repo.At(".git/hooks").Sh(`mv commit-msg commit-msg.legacy && printf '#!/bin/sh\nexec pre-commit hook-impl\n' > commit-msg && chmod +x commit-msg`)

	hooks, changed := installHooks(t, repo)
	assert.Empty(t, changed)
	assert.Empty(t, hooks.Missing())
	require.NoError(t, install.RemoveGitHooks(t.Context(), open(t, repo)))
	assert.NoFileExists(t, repo.Path(".git/hooks/commit-msg.legacy"))
	assert.FileExists(t, repo.Path(".git/hooks/commit-msg"))
}

func TestACommittedHooksFolderCannotLeadOutside(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	require.NoError(t, os.Symlink("../home", repo.Path(".githooks")))
	repo.Git("config", "core.hooksPath", ".githooks")
	_, err := install.FindGitHooks(t.Context(), open(t, repo))
	assert.ErrorContains(t, err, "links outside the repository")
}

func TestAShimCheckedOutWithCRLFIsRepairedOrRemoved(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(".git/hooks/pre-push", "#!/bin/sh\necho theirs\n")
	repo.Sh("chmod +x .git/hooks/pre-push")
	hooks, _ := installHooks(t, repo)
	installed := repo.Sh(listHooks)
	toCRLF := func() {
		for _, name := range []string{".git/hooks/commit-msg", ".git/hooks/pre-push"} {
			require.NoError(t, os.WriteFile(repo.Path(name), []byte(strings.ReplaceAll(repo.Read(name), "\n", "\r\n")), 0o755))
		}
	}

	toCRLF()
	assert.Equal(t, []string{"commit-msg", "pre-push"}, hooks.Missing())
	installHooks(t, repo)
	assert.Equal(t, installed, repo.Sh(listHooks))

	toCRLF()
	require.NoError(t, install.RemoveGitHooks(t.Context(), open(t, repo)))
	assert.NoFileExists(t, repo.Path(".git/hooks/commit-msg"))
	assert.Equal(t, "#!/bin/sh\r\necho theirs\r\n", repo.Read(".git/hooks/pre-push"))
}

func TestAShimThatChainloopMovedRunsOnceAndGoesAway(t *testing.T) {
	t.Parallel()
	const chainloop = "#!/bin/sh\n# chainloop-trace-managed\necho chainloop; exec \"$0.chainloop-backup\"\n"
	for name, c := range map[string]struct{ earlier, said string }{
		"no hook":      {"", "chainloop"},
		"shell script": {"#!/bin/sh\necho theirs\n", "chainloop\ntheirs"},
		"other hook":   {"echo theirs\n", "chainloop\ntheirs"},
	} {
		for _, reinstall := range []bool{false, true} {
			repo := gittest.New(t)
			if c.earlier != "" {
				repo.Write(".git/hooks/pre-push", c.earlier)
				repo.Sh("chmod +x .git/hooks/pre-push")
			}
			installHooks(t, repo)
			repo.Sh("mv .git/hooks/pre-push .git/hooks/pre-push.chainloop-backup")
			repo.Write(".git/hooks/pre-push", chainloop)
			repo.Sh("chmod +x .git/hooks/pre-push")

			if reinstall {
				hooks, _ := installHooks(t, repo)
				assert.True(t, hooks.BesideChainloop(), name)
				assert.Equal(t, c.said+"\nours git pre-push refs", repo.Sh("echo refs | .git/hooks/pre-push"), name)
			}
			require.NoError(t, install.RemoveGitHooks(t.Context(), open(t, repo)))
			assert.Equal(t, c.said, repo.Sh("echo refs | .git/hooks/pre-push"), name)
			assert.NoFileExists(t, repo.Path(".git/hooks/pre-push.before-trace"), name)
		}
	}
}

func TestAScriptThatStartsItselfAgainKeepsItsOptions(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write(".git/hooks/commit-msg", `#!/bin/sh
if [ -z "$again" ]; then again=1 sh -e "$0" "$@"; exit $?; fi
"$1"
echo theirs
`)
	repo.Sh("chmod +x .git/hooks/commit-msg")
	installHooks(t, repo)
	assert.Equal(t, "theirs\nours git commit-msg true", repo.Sh(".git/hooks/commit-msg true"))
	assert.Equal(t, "1", repo.Sh(".git/hooks/commit-msg false; echo $?"))
}

func TestRepairLeavesCommittedHooksAlone(t *testing.T) {
	t.Parallel()
	for folder, missing := range map[string]int{".git/hooks": 0, "generated": 0, "committed": 1} {
		repo := gittest.New(t)
		repo.Write("committed/README", "Hooks\n")
		repo.Git("config", "core.hooksPath", folder)
		hooks, _ := installHooks(t, repo)
		repo.Write(folder+"/pre-push", "#!/bin/sh\necho theirs\n")
		require.NoError(t, install.Repair(t.Context(), open(t, repo), func() string { return "tool" }))
		assert.Len(t, hooks.Missing(), missing, folder)
	}
}
