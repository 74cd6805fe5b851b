package teams

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestHonestPullRequestsPassBeforeAndAfterASquash(t *testing.T) {
	for name, work := range map[string]string{
		"delete":   "sed -i.x '2d;6d' app.py && rm app.py.x && git rm -q README.md && git commit -qam Delete",
		"rename":   "git mv app.py main.py && git commit -qm Rename && echo 'last = look_up(9)' >> main.py && git commit -qam More",
		"reformat": `sed -i.x 's/^/    /; s/(/(\n        /; s/)$/,\n    )/' app.py && rm app.py.x && git commit -qam Reformat`,
		"split":    "tail -n 5 app.py > part.py && sed -i.x '5,$d' app.py && rm app.py.x && git add . && git commit -qm Split",
		"scraps":   "for n in 1 2 3; do sed -i.x \"${n}s/base/one_$n/\" app.py && rm app.py.x && printf '\\n}\\n' >> app.py && git commit -qam Scrap; done",
		"merge":    "git checkout -q main && sed -i.x 2s/base/theirs/ app.py && rm app.py.x && git commit -qam Theirs && git checkout -q feature && git merge -q main",
		"conflict": `git checkout -q main && echo 'theirs = look_up(7)' >> app.py && git commit -qam Theirs && git checkout -q feature &&
			! git merge -q main && sed -i.x '/^[<>]/d; s/^=======/between = look_up(8)/' app.py && rm app.py.x && git commit -qam Merge`,
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "attribution", "")
			m.mixedCommit()
			m.Sh(work + " && git push -q origin main feature")
			m.Must("trace", "verify", pullRequest)
			m.Clone("server").Sh("git tag before && " + squash + " && git push -q --tags origin main :feature && git -C ../remote.git gc -q --prune=now")

			mate := m.synced("mate")
			assert.Regexp(t, "^derived ", mate.Must("trace", "verify", "before..main").Stdout)
			for _, file := range strings.Fields(m.Git("ls-files", "*.py")) {
				assert.Equal(t, m.owners("HEAD", file), mate.owners("HEAD", file), file)
			}
		})
	}
}

func TestASquashCannotCarrySignedLinesToABarredPath(t *testing.T) {
	m := newTeam(t, "attribution", "noAI: [crypto/]\n")
	fakeclaude.Start(m.World, "Work.").Write("draft.py", code("ai", 4))
	m.Commit("Draft")
	m.push()
	server := m.synced("server")
	for _, carry := range []string{"cp", "mv"} {
		server.Sh("git reset -q --hard origin/main && git merge -q --squash origin/feature && mkdir crypto && " + carry + " draft.py crypto/")
		server.Commit("Squash")
		server.fails("main", "crypto/draft.py", "origin/main..main")
	}
}

func TestARebaseWithoutTheRecordsDoesNotClearAILines(t *testing.T) {
	m := newTeam(t, "attribution", "noAI: [app.py]\n")
	m.mixedCommit()
	m.push()
	mate := member{m.Clone("mate")}
	mate.Must("trace", "init", "--sign-key", "../key")
	mate.fileCommit("other")
	mate.Sh("git checkout -q feature && git rebase -q main && git push -qf origin main feature")
	ci := m.synced("ci")
	ci.fails("origin/feature", "bars AI lines from app.py", pullRequest)
	ci.Sh(squash)
	ci.fails("main", "bars AI lines from app.py", "origin/main..main")
}

func TestAnEmptyRangeAndAPartialCloneSaySo(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.mixedCommit()
	m.push()
	assert.Contains(t, m.Must("trace", "verify", "feature..main").Stderr, "holds no commit")

	m.Sh("git -C ../remote.git config uploadpack.allowFilter true && git clone -q -n --filter=blob:none file://" + m.Remote + " ../partial")
	partial := member{m.At("../partial")}
	partial.Must("trace", "sync")
	assert.Contains(t, partial.Run("trace", "verify", pullRequest).Stderr, "without --filter")
	partial.Git("checkout", "-q", "main")
	partial.fails("origin/feature", "without --filter", pullRequest)
}

func TestABranchThatUndoesItsOwnCommitsKeepsItsOwnersOnTheServer(t *testing.T) {
	for name, merge := range map[string]string{"squash": squash, "rebase": rebase} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "attribution", "")
			m.mixedCommit()
			m.Sh(`git revert --no-edit HEAD && git revert --no-edit HEAD && sed -i.x 6d app.py && rm app.py.x && git commit -qam Drop &&
				git revert --no-edit HEAD && echo 'last = look_up(9)' >> app.py && git commit -qam More && git push -q`)
			m.onServer(merge)
			mate := m.synced("mate")
			assert.Equal(t, "uuuuuAAAHHH", mate.owners("HEAD", "app.py"))
			mate.Must("trace", "verify", "before..main")
		})
	}
}
