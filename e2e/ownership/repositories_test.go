package ownership_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
)

// works runs a file tool, a script, a commit and a push, and checks what comes of them.
func (p project) works() {
	p.T.Helper()
	s := p.agent()
	insert(s, line("old", 2), lines("ai", 2))
	p.add("app", line("mine", 1))
	s.Sh(p.generator() + " && git commit -qam Add && git push -q origin HEAD:refs/heads/result")
	p.expect("app", ".. AA .. H A")
	p.expectTrailer(s)
	p.expectEvidence(s, counts{AI: 3, Human: 1, Generated: 3})
	p.Git("fsck", "--strict")
}

// emptyProject has no commit, and a remote that has none.
func emptyProject(w tools.World, initOptions string) project {
	w.Sh("git init -q " + initOptions + " ../empty && git init -q --bare " + initOptions + " ../empty.git")
	p := project{w.At("../empty")}
	p.Git("remote", "add", "origin", p.Path("../empty.git"))
	return p
}

// worldWith finds programs in a folder before those of the system.
func worldWith(t *testing.T, dir string) tools.World {
	return tools.NewWorldIn(t, t.TempDir(), tools.Bin(t), dir)
}

func TestRepositorySettings(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"split index":     "git config core.splitIndex true && git update-index --split-index",
		"many files":      "git config feature.manyFiles true",
		"worktree config": "git config extensions.worktreeConfig true",
		"sparse":          "mkdir far && seq 3 > far/f && git add far && git commit -qm Far && git sparse-checkout set --sparse-index .claude",
		"diff settings": `echo '* diff=loud' > .git/info/attributes && echo nothing > ../order && for pair in diff.noprefix=true diff.algorithm=patience \
			diff.external=false diff.renames=copies diff.context=0 diff.interHunkContext=9 diff.relative=true diff.mnemonicPrefix=true \
			diff.orderFile=../order diff.loud.textconv=rev color.ui=always log.showSignature=true log.decorate=full format.pretty=oneline \
			status.showUntrackedFiles=no status.short=true blame.showEmail=true core.abbrev=5; do git config "${pair%=*}" "${pair#*=}"; done`,
	} {
		t.Run(name, func(t *testing.T) { newProject(t, setUp).works() })
	}
}

func TestPartialHistories(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"--depth=1", "--filter=blob:none", "--filter=tree:0"} {
		t.Run(option, func(t *testing.T) {
			p := newProject(t)
			p.At(p.Remote).Git("config", "uploadpack.allowFilter", "true")
			p.Git("clone", "-q", option, "file://"+p.Remote, "../clone")
			p.at("../clone").works()
		})
	}
}

func TestSHA256(t *testing.T) {
	t.Parallel()
	emptyProject(tools.NewWorld(t), "--object-format=sha256").start().works()
}

func TestReftable(t *testing.T) {
	t.Parallel()
	git := os.Getenv("TRACE_TEST_NEW_GIT")
	if git == "" {
		t.Skip("set TRACE_TEST_NEW_GIT to the path of git 2.45 or later")
	}
	p := emptyProject(worldWith(t, filepath.Dir(git)), "--ref-format=reftable").start()
	p.works()

	p.add("app", line("stashed", 1))
	p.Sh("git stash -q && echo 'git stash pop' > ../restore")
	p.agent().Sh("sh ../restore")
	p.Commit("Restore")
	p.expect("app", ".. AA .. H A .")
}

func TestLFS(t *testing.T) {
	t.Parallel()
	lfs, err := exec.LookPath("git-lfs")
	if err != nil {
		t.Skip("git-lfs is not installed")
	}
	p := project{worldWith(t, filepath.Dir(lfs))}
	p.Sh("git lfs install --local && git lfs track '*.dat' && seq 100000 > large.dat")
	p.Commit("Add the data")
	p.start().works()
	assert.NotEmpty(t, p.Sh("find "+p.Remote+"/lfs/objects -type f"), "the pre-push hook of LFS still runs")
	assert.Empty(t, p.Sh("find .git/chainloop-trace -size +400k"), "a clean file is not saved")
}

func TestFirstCommitAndFirstPush(t *testing.T) {
	t.Parallel()
	p := emptyProject(tools.NewWorld(t), "")
	p.Must("trace", "init", "--claude", "--local")
	s := p.agent()
	s.Write("app", lines("ai", 2))
	p.add("app", line("mine", 1))
	s.Sh(p.generator() + " && git add app && git commit -qm First && git push -q")
	p.expect("app", "AA H A")
	p.expectTrailer(s)
	p.expectEvidence(s, counts{AI: 3, Human: 1, Generated: 3})
}

func TestCRLFOnDiskAndLFInGit(t *testing.T) {
	p := newProject(t, "git config core.autocrlf true")
	p.Sh("rm app && git checkout app")
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	s := p.agent()
	s.Sh(p.generator())
	insert(s, crlf(line("old", 1)), crlf(lines("ai", 2)))
	p.Commit("Add")
	p.expect("app", "H AA HHH A")
	p.expectAdded("main..", 3, 0)
}

func TestOddPathsAndEncodings(t *testing.T) {
	p := newProject(t, "git config core.quotePath true")
	names := []string{"文档/é x.txt", "-dash", `quote"back\slash`, "new\nline", "st*r[1]", ":(top)colon"}
	s := p.agent()
	for _, name := range names {
		s.Write(name, line(name, 1)[len(name):])
		p.add(name, line(name, 2)[len(name):])
	}
	p.Write("latin1", "caf\xe9 := 1\n")
	p.Write("../gen", `printf 'th\351 := 2\n' >> latin1; echo 'tail := 3' >> '文档/é x.txt'`)
	s.Sh("sh ../gen")
	p.Commit("Add")
	p.expect("latin1", "HA")
	p.expect(names[0], "AHA")
	for _, name := range names[1:] {
		p.expect(name, "AH")
	}
}

func TestExistingHooksUnderHooksPathKeepRunning(t *testing.T) {
	p := newProject(t, `mkdir hooks && git config core.hooksPath hooks && for name in commit-msg post-commit pre-push; do
		printf '#!/bin/sh\necho %s >> .git/ran\n' $name > hooks/$name && chmod +x hooks/$name; done`)
	p.Write(".git/ran", "")
	p.works()
	assert.Equal(t, "commit-msg\npost-commit\npre-push\n", p.Read(".git/ran"))
}

func TestNextSessionRepairsAnOverwrittenHook(t *testing.T) {
	p := newProject(t)
	p.Write(".git/hooks/commit-msg", "#!/bin/sh\n: > .git/ran\n")
	p.works()
	assert.FileExists(t, p.Path(".git/ran"))
}
