package teams

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

// sharedRecords lists the commits whose records a bare repository has.
func (m member) sharedRecords(bare string) []string {
	paths := m.At(bare).Run("git", "ls-tree", "-r", "--name-only", "refs/trace/records:records").Stdout
	return strings.Fields(strings.ReplaceAll(paths, "/", ""))
}

func (m member) fileCommit(name string) string {
	m.Write(name+".py", code(name, 3))
	return m.Commit("Add " + name)
}

func TestEachWayToPushSendsItsRecords(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Sh("git config fetch.prune true && git config fetch.pruneTags true && git config push.followTags true")
	want := m.sharedRecords(m.Remote)
	for _, way := range [][2]string{
		{"first", "git push -q"},
		{"tagged", "git tag -am One v1 && git push -q origin v1"},
		{"several", "git push -q --atomic origin feature feature:copy :refs/tags/v1 && git tag -d v1"},
		{"forced", "git reset -q --soft HEAD~2 && git commit -qm Again && git push -qf"},
		{"address", "git push -q " + m.Remote + " HEAD:refs/heads/by-address"},
		// As after a push from an agent's shell in which git hooks are off.
		{"late", `old=$(git rev-parse origin/feature) && git push -q --no-verify &&
			echo "HEAD $(git rev-parse HEAD) refs/heads/feature $old" | trace pre-push origin`},
		{"linked", "git worktree add -q -b linked ../linked && cd ../linked && git push -q"},
	} {
		m.fileCommit(way[0])
		m.Sh(way[1])
		want = append(want, m.Git("rev-parse", "HEAD"))
		assert.ElementsMatch(t, want, m.sharedRecords(m.Remote), way[0])
	}
	m.Sh("git tag mine && trace sync && git rev-parse mine")
	assert.NotContains(t, m.remoteRefs(), "refs/tags/mine")
}

func TestShallowPartialAndSHA256ClonesShare(t *testing.T) {
	for name, clone := range map[string]string{
		"shallow": "git clone -q --depth 1 file://$PWD/remote.git mate",
		"partial": "git -C remote.git config uploadpack.allowFilter true && git clone -q --filter=blob:none file://$PWD/remote.git mate",
		"sha256": `rm -rf remote.git && git init -q --bare --object-format=sha256 remote.git &&
			git -C project fast-export main | git -C remote.git fast-import --quiet && git clone -q remote.git mate`,
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, "evidence", "requireEvidence: true\n")
			m.At("..").Sh(clone)
			mate := member{m.At("../mate")}
			mate.Sh("trace init --share evidence --sign-key ../key && git checkout -qb feature")
			mate.mixedCommit()
			assert.Contains(t, mate.push(), "shared 1 record and 1 evidence set")
			ci := m.synced("ci")
			assert.Equal(t, "uuuuAAAHH", ci.owners("origin/feature", "app.py"))
			ci.Must("trace", "verify", pullRequest)
		})
	}
}

func TestRecordsFollowThePushAddresses(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Sh("for r in one two; do git init -q --bare ../$r.git && git remote set-url --add --push origin ../$r.git; done")
	before := m.sharedRecords(m.Remote)
	first := m.fileCommit("first")
	m.push()
	// Someone else has moved the ref in only one of them.
	m.At("../two.git").Sh("git update-ref refs/trace/records $(git commit-tree -p refs/trace/records -m More refs/trace/records^{tree})")
	m.Must("trace", "sync")
	second := m.fileCommit("second")
	assert.NotContains(t, m.push(), "warning")
	assert.ElementsMatch(t, []string{first, second}, m.sharedRecords("../one.git"))
	assert.ElementsMatch(t, []string{first, second}, m.sharedRecords("../two.git"))
	assert.Equal(t, before, m.sharedRecords(m.Remote))
}

func TestANewAddressGetsNoRecordOfTheOldOne(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.fileCommit("private")
	m.push()
	m.Sh("git init -q --bare ../public.git && git remote set-url origin ../public.git && git checkout -q --orphan public && git rm -qrf private.py")
	public := m.Commit("Start afresh")
	m.push()
	assert.Equal(t, []string{public}, m.sharedRecords("../public.git"))
}

func TestAMirrorSettingDoesNotStopSharing(t *testing.T) {
	m := newTeam(t, "attribution", "")
	head := m.fileCommit("first")
	m.Sh("git push -q --no-verify && git config remote.origin.mirror true && trace sync --resend main..feature")
	assert.Contains(t, m.sharedRecords(m.Remote), head)
	assert.Equal(t, []string{"refs/heads/feature", "refs/heads/main", "refs/trace/records"}, m.remoteRefs())
}

func TestFaultsOfTheSetUpNameTheWayOut(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.remote().Sh("git update-ref refs/trace/records $(echo junk | git hash-object -w --stdin)")
	first := m.fileCommit("first")
	const wayOut = "git push origin --delete refs/trace/records"
	assert.Contains(t, m.push(), wayOut)
	assert.Contains(t, m.Run("trace", "sync").Stderr, wayOut)
	m.Sh(wayOut + " && trace sync")
	assert.Contains(t, m.sharedRecords(m.Remote), first)

	second := m.fileCommit("second")
	m.Sh("git config user.useConfigOnly true && git config --global --unset user.email && mv ../key ../elsewhere")
	assert.Regexp(t, `(?s)trace sync --resend.*user\.email`, m.push())
	m.Sh("git config user.email dev@example.com && mv ../elsewhere ../key && trace sync --resend main..feature")
	assert.Contains(t, m.sharedRecords(m.Remote), second)
	m.synced("ci").Must("trace", "verify", pullRequest)

	m.Sh("git remote rename origin hub && git remote add lab ../nowhere")
	m.fileCommit("third")
	assert.Contains(t, m.push(), "trace init --share-remote hub")
}

func TestNothingOfOursOutlivesAPushToASlowRemote(t *testing.T) {
	m := newTeam(t, "attribution", "")
	// The first connection carries the code. Ours, the second, never answers.
	m.Write("../ssh", `if mkdir ../connected; then exec sh -c "$2"; fi; echo $$ > ../pid; exec sleep 60`)
	m.Sh("git config core.sshCommand 'sh ../ssh' && git config ssh.variant simple && git remote set-url origin stand-in:" + m.Remote)
	m.fileCommit("first")
	assert.Contains(t, m.push(), "did not answer in time")
	assert.Contains(t, m.remoteRefs(), "refs/heads/feature")
	m.assertEnded("../pid")
}

func TestAnInterruptEndsOurConnection(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Write("../ssh", `echo $$ > ../pid; kill -INT $(cat ../ours); exec sleep 60`)
	m.Sh("git config core.sshCommand 'sh ../ssh' && git config ssh.variant simple && git remote set-url origin stand-in:" + m.Remote)
	update := "HEAD " + m.fileCommit("first") + " refs/heads/feature " + strings.Repeat("0", 40)
	result := m.Input(update).Run("sh", "-c", "echo $$ > ../ours; exec trace pre-push origin")
	assert.Equal(t, 1, result.Code)
	assert.NotContains(t, result.Stderr, "in time")
	m.assertEnded("../pid")
}

// assertEnded checks, on Linux, the process whose id is in a file.
func (m member) assertEnded(pidFile string) {
	if stat, err := os.ReadFile("/proc/" + strings.TrimSpace(m.Read(pidFile)) + "/stat"); err == nil {
		assert.Contains(m.T, string(stat), ") Z ")
	}
}

func TestEvidenceOfAPushElsewhereIsNotSharedLater(t *testing.T) {
	m := newTeam(t, "evidence", "")
	const block, unblock = "touch .git/chainloop-trace/local-sessions", "rm .git/chainloop-trace/local-sessions"
	shared := m.mixedCommit()
	m.Sh(block + " && git push -q && git init -q --bare ../other.git && git checkout -qb private main")
	private := fakeclaude.Start(m.World, "Private work.")
	private.Write("private.py", code("private", 3))
	m.Commit("Private")
	m.Sh("git push -q ../other.git private && " + unblock + " && trace sync")
	assert.Contains(t, m.remoteRefs(), "refs/trace/evidence/"+shared.ID)
	assert.NotContains(t, m.remoteRefs(), "refs/trace/evidence/"+private.ID)
}

func TestResendingMakesUpForMissingEvidence(t *testing.T) {
	m := newTeam(t, "evidence", "requireEvidence: true\n")
	m.mixedCommit()
	m.Git("push", "-q", "--no-verify")
	ci := m.synced("ci")
	ci.fails("origin/feature", "trace sync --resend", pullRequest)
	m.Must("trace", "sync", "--resend", pullRequest)
	ci.Sh("trace sync && trace verify " + pullRequest)
}

func TestKeysInAnAgentAndPEMKeysSign(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.fileCommit("first")
	m.Sh(`trace init --sign-key ../key.pub && mv ../key ../moved && TMPDIR=/tmp ssh-agent sh -c 'ssh-add -q ../moved && git push -q'`)
	m.synced("ci").Must("trace", "verify", pullRequest)

	m.Sh("ssh-keygen -q -t ecdsa -m PKCS8 -N '' -f ../pem && ssh-keygen -e -m PKCS8 -f ../pem.pub > ../public.pem && trace init --sign-key ../pem")
	m.fileCommit("second")
	m.push()
	m.Must("trace", "verify", "--key", "../public.pem", "HEAD~..HEAD")
	m.fails("HEAD", "not signed by a trusted key", pullRequest)
}
