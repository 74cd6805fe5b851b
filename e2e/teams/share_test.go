package teams

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func pushAtOnce(t *testing.T, people []member) {
	var all sync.WaitGroup
	for _, person := range people {
		all.Go(func() { assert.Zero(t, person.Run("git", "push", "-q").Code) })
	}
	all.Wait()
}

func TestAPushSendsTheRecordsOfItsCommitsAndNothingElse(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Git("checkout", "-qb", "private")
	m.Write("unpushed-name.py", code("private", 3))
	private := m.Commit("Not for now")
	m.Git("tag", "-am", "A tag", "v1", "main")
	m.Git("checkout", "-q", "feature")
	m.mixedCommit().Write("uncommitted.py", code("uncommitted", 3))

	m.Git("push", "-q", "--dry-run")
	m.Git("push", "-qn")
	m.Sh("git init -q --bare ../other.git && git push -q ../other.git private")
	assert.NotContains(t, m.remoteBytes(), m.Git("rev-parse", "HEAD"))
	assert.Equal(t, "refs/heads/private", m.At("../other.git").Git("for-each-ref", "--format=%(refname)"))

	m.Git("config", "push.followTags", "true")
	assert.Contains(t, m.Must("git", "push", "--no-follow-tags").Stderr, "shared 1 record with origin")
	assert.Equal(t, []string{"refs/heads/feature", "refs/heads/main", "refs/trace/records"}, m.remoteRefs())
	for _, secret := range []string{"stays private", "uncommitted", "unpushed-name", private} {
		assert.NotContains(t, m.remoteBytes(), secret)
	}
	assert.Equal(t, "uuuuAAAHH", m.synced("mate").owners("origin/feature", "app.py"))
	m.Git("fsck", "--no-dangling")
}

func TestManyPeoplePushingAtOnceLoseNothing(t *testing.T) {
	m := newTeam(t, "attribution", "")
	var people []member
	for i := range 6 {
		person := member{m.Clone(fmt.Sprint("person", i))}
		person.Git("checkout", "-qb", fmt.Sprint("topic", i))
		fakeclaude.Start(person.World, "Work.").Write("new.py", code(fmt.Sprint("by", i), 3))
		person.Commit("Add a file")
		people = append(people, person)
	}
	pushAtOnce(t, people)
	for _, person := range people {
		// On a very busy machine a push can run out of time, and then says so.
		if strings.Contains(person.Must("trace", "status").Stdout, "1 record to origin") {
			person.Must("trace", "sync")
		}
	}
	mate := m.synced("mate")
	for i := range people {
		assert.Equal(t, "AAA", mate.owners(fmt.Sprint("origin/topic", i), "new.py"))
	}
}

func TestARemoteThatRefusesOrHangsNeverStopsTheCode(t *testing.T) {
	for name, hook := range map[string]string{"refuses": "echo not here; exit 1", "hangs": "sleep 25; exit 1"} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "attribution", "")
			m.Must("trace", "init", "--require-trace")
			m.serverHook(hook)
			m.mixedCommit()
			assert.Contains(t, m.push(), "tried again at the next push")
			assert.Contains(t, m.remoteRefs(), "refs/heads/feature")
			assert.Contains(t, m.Must("trace", "status").Stdout, "1 record to origin")

			m.serverHook(":")
			m.Commit("Another")
			m.push()
			assert.Regexp(t, "Waiting to send +nothing", m.Must("trace", "status").Stdout)
			assert.Equal(t, "uuuuAAAHH", m.synced("mate").owners("origin/feature", "app.py"))
		})
	}
}

func TestOurCommitsPassAServerThatChecksIdentityAndSignature(t *testing.T) {
	m := newTeam(t, "evidence", "")
	m.Sh("git config user.email first@example.com && git config commit.gpgsign true && git config gpg.format ssh && git config user.signingkey " + m.Path("../key"))
	m.serverHook(`for c in $(git rev-list $3 --not --all); do
		[ "$(git log -1 --format=%ae,%ce $c)" = first@example.com,first@example.com ] || exit 1
		git -c gpg.ssh.allowedSignersFile=` + m.Path(".chainloop/allowed_signers") + ` verify-commit $c || exit 1
	done`)
	m.mixedCommit()
	assert.Contains(t, m.push(), "shared 1 record and 1 evidence set")
}

func TestOwnersSurviveAMergeOnTheServer(t *testing.T) {
	for name, merge := range map[string]string{"squash": squash, "rebase": rebase} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "attribution", "")
			m.mixedCommit().Edit("app.py", "ai_1 = ", "better = ")
			m.Commit("Improve")
			m.push()
			m.onServer(merge)

			mate := m.synced("mate")
			assert.Equal(t, "uuuuuAAAHH", mate.owners("HEAD", "app.py"))
			assert.Regexp(t, `^(derived .*\n)+\d commits? checked, 0 failed`, mate.Must("trace", "verify", "before..main").Stdout)
		})
	}
}

func TestOwnersSurviveATeammatesRebase(t *testing.T) {
	for name, first := range map[string]string{"synced": "trace sync", "not synced": ":"} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "attribution", "")
			m.mixedCommit()
			m.push()
			mate := member{m.Clone("mate")}
			mate.Sh("trace init && " + first)
			mate.Write("app.py", "top = 0\n"+mate.Read("app.py"))
			mate.Commit("Move on")
			mate.Sh("git checkout -q feature && git rebase -q main && git push -qf origin main feature")

			assert.Equal(t, "HuuuuAAAHH", m.synced("third").owners("origin/feature", "app.py"))
		})
	}
}

func TestTheRouteForForks(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Sh("git clone -q --bare ../remote.git ../fork.git && git remote add fork ../fork.git && git fetch -q fork && trace init --share-remote fork")
	m.mixedCommit()
	m.Git("push", "-q", "fork", "feature")

	maintainer := m.synced("maintainer")
	maintainer.Sh("git fetch -q ../fork.git feature && git merge -q FETCH_HEAD")
	assert.Equal(t, "uuuuuuuuu", maintainer.owners("HEAD", "app.py"))
	maintainer.Sh("trace sync --from ../fork.git && trace verify origin/main..HEAD")

	// The maintainer's key must not come to vouch for another's record.
	maintainer.newKey("maintainer-key")
	maintainer.Sh("git tag before origin/main && trace init --sign-key ../maintainer-key && git push -q --tags origin main")
	maintainer.Must("trace", "sync", "--from", "../fork.git", "--forward")
	mate := m.synced("mate")
	assert.Equal(t, "uuuuAAAHH", mate.owners("HEAD", "app.py"))
	mate.Must("trace", "verify", "before..main")
	assert.Equal(t, 1, mate.Run("trace", "verify", "--key", "../maintainer-key.pub", "before..main").Code)
}

func TestEvidenceGoesOnlyWithEachPersonsConsent(t *testing.T) {
	m := newTeam(t, "evidence", "")
	mate := member{m.Clone("mate")}
	mate.Git("checkout", "-qb", "topic")
	mate.mixedCommit()
	mate.push()
	assert.NotContains(t, m.remoteBytes(), "stays private")
	assert.Contains(t, mate.Run("trace", "doctor").Stdout, "trace init --share evidence")

	secret := "ghp_" + strings.Repeat("x7Kq", 3) + "R2mZ9pLw4VtB8nYc3HdF6sJa"
	s := m.mixedCommit()
	s.Say("The token is " + secret)
	assert.Contains(t, m.With("CHAINLOOP_TRACE_NO_REDACT=1").Must("git", "push", "-q").Stderr, "stays on this machine: it was stored without redaction")
	s.Write("more.py", code("more", 3))
	m.Commit("Add more")
	m.push()
	assert.Contains(t, m.remoteRefs(), "refs/trace/evidence/"+s.ID)
	assert.NotContains(t, m.remoteBytes(), secret)
	assert.Contains(t, m.synced("reader").Must("trace", "show", s.ID).Stdout, "stays private")
}

func TestALargeSetStaysLocal(t *testing.T) {
	m := newTeam(t, "evidence", "")
	s := m.mixedCommit()
	picture := make([]byte, 4<<20)
	for range 5 {
		_, _ = rand.Read(picture)
		source := fakeclaude.Fields{"type": "base64", "media_type": "image/png", "data": base64.StdEncoding.EncodeToString(picture)}
		s.Log("assistant", fakeclaude.Fields{"role": "assistant", "content": []fakeclaude.Fields{{"type": "image", "source": source}}})
	}
	assert.Contains(t, m.push(), "stays on this machine: it is larger than 25 MiB")
	assert.Equal(t, []string{"refs/heads/feature", "refs/heads/main", "refs/trace/records"}, m.remoteRefs())
}

func TestBadFilesOnTheRemoteAreRefusedByName(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.mixedCommit()
	m.push()
	head, other := m.Git("rev-parse", "HEAD"), strings.Repeat("b", 38)
	m.remote().Sh(`export GIT_INDEX_FILE=$PWD/edit && git read-tree refs/trace/records
		put() { git update-index --add --cacheinfo "${2:-100644},$(git hash-object -w --stdin),$1"; }
		echo '{"format":' | put records/aa/` + other + `
		git show refs/trace/records:records/` + head[:2] + "/" + head[2:] + ` | put records/bb/` + other + `
		echo /etc/passwd | put records/cc/` + other + ` 120000
		head -c 2000000 /dev/zero | put signatures/dd/` + other + `
		up=$(printf '100644 blob %s\tescaped\n' $(echo x | git hash-object -w --stdin) | git mktree)
		tree=$({ git ls-tree $(git write-tree); printf '040000 tree %s\t..\n' $up; } | git mktree)
		git update-ref refs/trace/records $(git commit-tree -p refs/trace/records -m More $tree)
		git update-ref refs/trace/evidence/%2E%2E%2Fx $(git commit-tree -m Odd $up)`)

	mate := member{m.Clone("mate")}
	said := mate.Must("trace", "sync").Stderr
	for _, want := range []string{`records/aa/.*damaged`, `records/bb/.*belongs to commit`, `records/cc/.*not a record`, `signatures/dd/.*larger than`, `\.\./escaped`, `evidence/%2E%2E%2Fx`} {
		assert.Regexp(t, want, said)
	}
	assert.Equal(t, "uuuuAAAHH", mate.owners("origin/feature", "app.py"))
	mate.Must("trace", "verify", "main..origin/feature")
	assert.Equal(t, 1, mate.Run("trace", "show", "../x").Code)
	assert.Empty(t, m.Sh("find .. -name escaped"))

	m.Write("later.py", code("later", 2))
	m.Commit("Go on")
	assert.Contains(t, m.push(), "shared 1 record")
}
