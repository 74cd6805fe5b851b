package teams

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

const pullRequest = "origin/main..origin/feature"

// fails checks that verify exits with 1, and names the commit with the cause.
func (m member) fails(rev, cause string, args ...string) {
	m.T.Helper()
	result := m.Run("trace", append([]string{"verify", "--json"}, args...)...)
	var verdict struct {
		Passed  bool
		Commits []struct {
			Commit, Status string
			Problems       []string
		}
	}
	require.NoError(m.T, json.Unmarshal([]byte(result.Stdout), &verdict), result.Stderr)
	assert.Equal(m.T, 1, result.Code)
	assert.False(m.T, verdict.Passed)
	problems := map[string]string{}
	for _, commit := range verdict.Commits {
		problems[commit.Commit] = commit.Status + ": " + strings.Join(commit.Problems, "; ")
	}
	assert.Regexp(m.T, "^failed: .*"+cause, problems[m.Git("rev-parse", rev)])
}

func TestVerifyPassesOfflineAndFailsOnEachKindOfTampering(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.mixedCommit()
	m.Write("other.py", code("other", 2))
	m.Commit("Add another file")
	m.push()
	m.Must("trace", "verify", pullRequest)

	ci := m.synced("ci")
	ci.Git("remote", "set-url", "origin", "/nowhere")
	assert.Regexp(t, `^signed +\w{12} Extend the app \(dev@example.com\)\nsigned .*\n2 commits checked, 0 failed`, ci.Must("trace", "verify", pullRequest).Stdout)
	ci.Must("trace", "verify", "--key", "../key.pub", "origin/main...origin/feature")

	const first = "origin/feature~"
	m.newKey("stranger")
	ci.fails(first, "not signed by a trusted key", "--key", "../stranger.pub", pullRequest)

	notes := ci.Git("rev-parse", "refs/notes/trace")
	for cause, tamper := range map[string]string{
		"changed after it was signed": "git notes show " + first + " | sed s/sonnet-4-5/sonnet-4-6/ | git notes add -f -F - " + first,
		"belongs to commit":           "git notes copy -f origin/feature " + first,
		"record is missing":           "git notes remove " + first,
		"damaged":                     "git notes add -f -m '{' " + first,
	} {
		ci.With("GIT_NOTES_REF=refs/notes/trace").Sh(tamper)
		ci.fails(first, cause, pullRequest)
		ci.Git("update-ref", "refs/notes/trace", notes)
	}

	// One byte of each envelope's statement.
	ci.Sh(`ref=refs/trace/remotes/origin/records; export GIT_INDEX_FILE=$PWD/.git/edit; git read-tree $ref
		for f in $(git ls-files signatures); do
			git update-index --cacheinfo 100644,$(git show $ref:$f | sed 's/Z2l0LmNvbW1p/Z2l0LmNvbW1q/; s/aXQuY29tbWl0/aXQuY29tbWl1/; s/dC5jb21taXQi/dC5jb21tanQi/' | git hash-object -w --stdin),$f
		done
		git update-ref $ref $(git commit-tree -m Edit $(git write-tree))`)
	ci.fails(first, "statement.*changed after it was signed", pullRequest)
}

func TestWhichCommitsNeedARecord(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.mixedCommit()
	m.push()
	bare := member{m.Clone("bare")}
	bare.Sh("git checkout -q feature && git mv app.py moved.py && git rm -q README.md && git commit -qm 'Only move and remove' && trace sync")
	assert.Contains(t, bare.Must("trace", "verify", "main..feature").Stdout, "no-lines")

	bare.Sh("git checkout -q main && git merge -q --no-ff -m Merge feature")
	bare.Must("trace", "verify", "origin/main..main")
	bare.Write("moved.py", bare.Read("moved.py")+"slipped_in = True\n")
	bare.Git("commit", "-qa", "--amend", "--no-edit")
	bare.fails("main", "no signed record holds line 10 of moved.py", "origin/main..main")

	bare.Sh("git reset -q --hard origin/main && git merge -q --squash origin/feature && echo 'slipped_in = True' >> app.py && git commit -qam Squash")
	bare.fails("main", "no signed record holds line 10 of app.py", "origin/main..main")

	bare.Sh("git reset -q --hard origin/main && echo '* linguist-generated' > .gitattributes && echo 'hidden = 1' > new.py")
	bare.Commit("Call everything generated")
	bare.fails("main", "which is generated", "origin/main..main")

	m.Commit("Put the parent out of reach")
	m.push()
	m.Sh("git clone -q --depth 1 --no-single-branch file://" + m.Remote + " ../shallow")
	shallow := member{m.At("../shallow")}
	shallow.fails("origin/feature", "fetch the whole history", pullRequest)
}

func TestAnUnsignedRecordFailsUntilItIsResent(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Must("trace", "init", "--sign-key", "")
	m.mixedCommit()
	m.push()
	ci := m.synced("ci")
	ci.fails("origin/feature", "not signed", pullRequest)

	m.Sh("trace init --sign-key ../key && trace sync --resend " + pullRequest)
	ci.Sh("trace sync && trace verify " + pullRequest)

	m.Commit("Not pushed")
	assert.Contains(t, m.Run("trace", "sync", "--resend", "main..HEAD").Stderr, "is not on origin")
}

func TestThePolicyOfTheBaseCounts(t *testing.T) {
	for cause, policy := range map[string]string{
		`agent "claude-code"`:                 "agents: [codex]\n",
		`model "claude-sonnet-4-5"`:           "agents: [claude-code]\nmodels: ['claude-opus-*']\n",
		"bars AI lines from app.py.*line 5":   "noAI: ['*.py']\n",
		"requires signed evidence.* session ": "requireEvidence: true\n",
	} {
		t.Run(policy, func(t *testing.T) {
			m := newTeam(t, "attribution", policy)
			m.Write(".chainloop/policy.yml", "version: 1\n")
			m.Commit("Loosen the policy")
			m.mixedCommit()
			m.push()
			ci := m.synced("ci")
			ci.Git("checkout", "-q", "feature")
			ci.fails("feature", cause, pullRequest)
			ci.Must("trace", "verify", "feature~..feature")
		})
	}
}

func TestARangeCannotAddItsOwnSigner(t *testing.T) {
	m := newTeam(t, "attribution", "")
	m.Write(".chainloop/allowed_signers", "new@example.com "+m.newKey("new"))
	m.Must("trace", "init", "--sign-key", "../new")
	m.Commit("Trust me")
	m.push()
	m.fails("HEAD", "not signed by a trusted key", pullRequest)
	assert.Contains(t, m.Run("trace", "verify", "HEAD").Stderr, "no key is trusted")
}

func TestAILinesCannotBeMovedIntoABarredPath(t *testing.T) {
	m := newTeam(t, "attribution", "noAI: [crypto/]\n")
	m.Write("crypto/mine.py", code("mine", 3))
	fakeclaude.Start(m.World, "Work.").Write("draft.py", code("ai", 3))
	m.Commit("Draft")
	m.push()
	m.Must("trace", "verify", pullRequest)

	m.Git("mv", "draft.py", "crypto/cipher.py")
	m.Commit("Move")
	m.push()
	m.fails("HEAD", "bars AI lines from crypto/cipher.py", pullRequest)
}

func TestEvidenceIsSignedAndChecked(t *testing.T) {
	m := newTeam(t, "evidence", "requireEvidence: true\n")
	s := m.mixedCommit()
	m.push()
	ci := m.synced("ci")
	ci.Must("trace", "verify", pullRequest)

	set := ".git/chainloop-trace/local-sessions/" + s.ID
	assert.FileExists(t, m.Path(set+"/statement.dsse.json"))
	m.Sh("cd " + set + " && sed -i.x s/Extend/Extent/ statement.json && rm statement.json.x")
	m.fails("HEAD", "stored evidence.*changed after it was signed", pullRequest)

	m.remote().Sh(`ref=refs/trace/evidence/` + s.ID + `; export GIT_INDEX_FILE=$PWD/edit; git read-tree $ref; f=$(git ls-files materials)
		git update-index --cacheinfo 100644,$(git show $ref:$f | sed s/private/privatE/ | git hash-object -w --stdin),$f
		git update-ref $ref $(git commit-tree -m Edit $(git write-tree))`)
	ci.Must("trace", "sync")
	ci.fails("origin/feature", "shared evidence.*digest", pullRequest)
}
