package team_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/internal/teamtest"
	"github.com/trace/trace/tracecore/workspace"
)

type member = teamtest.Member

var now = teamtest.Now

func newTeam(t *testing.T, policy string) member {
	t.Parallel()
	return teamtest.New(t, policy)
}

// verdicts checks origin/main..HEAD, and gives each commit's status, signer and findings by its subject.
func verdicts(m member) map[string]string {
	ctx := m.T.Context()
	w := m.Workspace()
	keys, err := team.SignersAt(ctx, w, "origin/main")
	require.NoError(m.T, err)
	policy, err := team.PolicyAt(ctx, w, "origin/main")
	require.NoError(m.T, err)
	verifier, err := team.NewVerifier(keys...)
	require.NoError(m.T, err)
	result, err := verifier.Verify(ctx, w, team.Range{Base: "origin/main", Tip: "HEAD"}, policy, now)
	require.NoError(m.T, err)
	texts := map[string]string{}
	for _, commit := range result.Commits {
		texts[commit.Subject] = strings.TrimSuffix(strings.Join(strings.Fields(fmt.Sprintln(commit.Status, commit.Signer, commit.Findings)), " "), " []")
		assert.True(m.T, commit.Status != team.Failed || !result.Passed)
	}
	return texts
}

func vouch(m member, as, rev string, later time.Duration) []team.Vouching {
	owner, err := team.ParseOwner(as, "")
	require.NoError(m.T, err)
	if !strings.Contains(rev, "..") {
		rev += "^!"
	}
	done, err := team.Vouch(m.T.Context(), m.Outbox(), []string{rev}, owner, now.Add(later))
	require.NoError(m.T, err)
	return done
}

func sync(m member) {
	_, err := team.Receive(m.T.Context(), m.Workspace(), "origin", now)
	require.NoError(m.T, err)
}

// owners describes the ranges of a file at HEAD.
func owners(m member, path string) (texts []string) {
	repo := attribution.Open(m.Workspace())
	defer repo.Close()
	blame, err := repo.Blame(m.T.Context(), "HEAD", path)
	require.NoError(m.T, err)
	for _, r := range blame.Ranges {
		texts = append(texts, strings.TrimSpace(fmt.Sprintln(r.Kind, r.Basis, r.Signer)))
	}
	return texts
}

func TestEachRuleOfThePolicy(t *testing.T) {
	m := newTeam(t, "agents: [claude-code]\nmodels: [claude-*]\nnoAI: [crypto/]\nrequireHuman: [auth/]\n")
	doubted := teamtest.AI("s1").Doubted(record.ReasonDuringCall)
	other := record.NewOwner("s2", "pi", "gpt", "c")
	cases := []struct {
		path  string
		owner record.Owner
		want  string
	}{
		{"free.py", teamtest.AI("s1"), "^signed lead@example.com$"},
		{"other.py", other, `^failed.*the agent "pi".*the model "gpt"`},
		{"maybe.py", other.Doubted(record.ReasonOpenCall), `^failed.*"pi", which may have written line 1 of maybe.py`},
		{"crypto/ai.py", teamtest.AI("s1"), "^failed.*bars AI lines from crypto/ai.py, and line 1 is one"},
		{"crypto/doubt.py", doubted, "^failed.*may have written line 1.*trace vouch --as human"},
		{"crypto/unknown.py", record.ReasonDisabled.Owner(), "^signed.*passes though its owner is unknown"},
		{"auth/human.py", teamtest.Human, "^signed lead@example.com$"},
		{"auth/ai.py", teamtest.AI("s1"), "^failed.*line 1 of auth/ai.py is an agent's"},
		{"auth/unknown.py", record.ReasonDisabled.Owner(), "^failed.*auth/unknown.py is unknown.*trace vouch --as human"},
	}
	commits := map[string]string{}
	for _, c := range cases {
		commits[c.path] = m.Record(m.Add(c.path), c.owner)
	}
	m.Sh("git mv free.py crypto/ && git commit -qm 'Move AI lines' && git mv app.py auth/ && git commit -qm 'Move unknown lines'")
	m.Share()
	got := verdicts(m)
	for _, c := range cases {
		assert.Regexp(t, c.want, got["Add "+c.path])
	}
	assert.Regexp(t, "^failed.*bars AI lines from crypto/free.py", got["Move AI lines"])
	assert.Regexp(t, "^failed.*auth/app.py is unknown: it was moved here", got["Move unknown lines"])

	// The remedies work, and cannot clear what was observed.
	vouch(m, "human", commits["crypto/doubt.py"], 0)
	vouch(m, "human", commits["auth/unknown.py"], 0)
	vouch(m, "human", "origin/main", 0)
	assert.Equal(t, "it has a record, which a vouch cannot overrule", vouch(m, "human", commits["auth/ai.py"], 0)[0].Skipped)
	got = verdicts(m)
	assert.Equal(t, "signed lead@example.com", got["Add crypto/doubt.py"])
	assert.Equal(t, "signed lead@example.com", got["Add auth/unknown.py"])
	assert.Equal(t, "no-lines", got["Move unknown lines"])
	assert.Regexp(t, "^failed", got["Add auth/ai.py"])
}

func TestAnExemptionCoversOnlyItsAuthorAndPaths(t *testing.T) {
	m := newTeam(t, `{exempt: [{author: "Dependabot[bot]", paths: [go.mod, .chainloop/, auth/]}], requireHuman: [auth/]}`)
	m.Add("sub/go.mod")
	m.Git("config", "user.name", "dependabot[bot]")
	for _, path := range []string{"go.mod", "main.go", "auth/a.go", team.SignersFile} {
		m.Add(path)
	}
	got := verdicts(m)
	assert.Regexp(t, `^exempt .*exemption for its author, dependabot\[bot\] <dev@example.com>, in go.mod`, got["Add go.mod"])
	assert.Regexp(t, "^failed.*trace vouch", got["Add sub/go.mod"])
	assert.Regexp(t, "^failed.*the policy can exempt", got["Add main.go"])
	assert.Regexp(t, "^failed.*requires human lines", got["Add auth/a.go"])
	assert.Regexp(t, "^failed", got["Add "+team.SignersFile])
}

func TestAVouchIsSharedAndSurvivesASquash(t *testing.T) {
	m := newTeam(t, "requireHuman: [web.py]\n")
	m.Write("app.py", m.Read("app.py")+teamtest.Code("agent", 3))
	m.Record(m.Commit("Work with an agent"), teamtest.AI("s1"))
	m.Write("app.py", m.Read("app.py")+teamtest.Code("typed", 3))
	m.Add("web.py")
	assert.Regexp(t, "^failed", verdicts(m)["Add web.py"])

	done := vouch(m, "human", "origin/main..HEAD", 0)
	assert.NotEmpty(t, done[0].Skipped)
	assert.Equal(t, 6, done[1].Lines)
	assert.Equal(t, 1, m.Share().Statements)
	assert.Equal(t, "vouched lead@example.com", verdicts(m)["Add web.py"])

	// Only the squash reaches the teammate.
	m.Sh("git reset -q --soft origin/main && git commit -qm Squash && git push -q origin HEAD:squash")
	mate := m.Clone("mate")
	sync(mate)
	mate.Git("checkout", "-q", "squash")
	assert.Equal(t, "vouched lead@example.com", verdicts(mate)["Squash"])
	assert.Equal(t, []string{"human vouched lead@example.com"}, owners(mate, "web.py"))
	assert.Equal(t, []string{"unknown", "ai derived", "human vouched lead@example.com"}, owners(mate, "app.py"))

	shown := mate.Git("rev-parse", "refs/notes/trace-vouched")
	sync(mate)
	assert.Equal(t, shown, mate.Git("rev-parse", "refs/notes/trace-vouched"))
}

func TestVouchedAILinesObeyThePolicy(t *testing.T) {
	m := newTeam(t, "noAI: [crypto/]\nmodels: [claude-*]\nrequireEvidence: true\n")
	m.Add("crypto/a.py")
	vouch(m, "AI:Codex", "HEAD", 0)
	assert.Regexp(t, "^failed.*--as ai:codex --model MODEL.*bars AI lines.*vouched AI lines have none", verdicts(m)["Add crypto/a.py"])
	vouch(m, "unknown", "HEAD", time.Second)
	assert.Regexp(t, "^vouched.*passes though its owner is unknown", verdicts(m)["Add crypto/a.py"])

	for _, bad := range [][2]string{{"ai", ""}, {"ai:", ""}, {"human:x", ""}, {"robot", ""}, {"human", "model"}} {
		_, err := team.ParseOwner(bad[0], bad[1])
		assert.Error(t, err, bad)
	}
}

func TestAVouchNeitherOverrulesAnUnsignedRecordNorCountsFromAStranger(t *testing.T) {
	m := newTeam(t, "noAI: [crypto/]\n")
	mate := m.Clone("mate")
	mate.Record(mate.Add("crypto/a.py"), teamtest.AI("s1"))
	plain := mate.Record(mate.Add("plain.py"), teamtest.Human)
	mate.Share()
	mate.UseKey("stranger")
	mate.Record(mate.Add("signed.py"), teamtest.Human)
	mate.Add("bare.py")
	_, err := team.Vouch(t.Context(), mate.Outbox(), []string{"HEAD^!"}, teamtest.Human, now)
	require.ErrorContains(t, err, "your key is not a valid one")
	mate.Git("push", "-q", "origin", "HEAD:feature")
	got := verdicts(mate)
	assert.Regexp(t, "^failed.*not signed: its author can run trace signer", got["Add plain.py"])
	mate.Sh("git rm -q " + team.SignersFile + " && git commit -qm 'Trust anyone' && git update-ref refs/remotes/origin/main HEAD")
	vouch(mate, "human", "HEAD~", 0)
	assert.Equal(t, []string{"human vouched dev@example.com (unverified)"}, owners(mate, "bare.py"))
	mate.Git("fetch", "-q")
	mate.Share()

	// The lead vouches without having fetched the records.
	m.Sh("git fetch -q && git merge -q origin/feature")
	vouch(m, "human", plain+"~", 0)
	sync(m)
	got = verdicts(m)
	assert.Regexp(t, "^failed.*bars AI lines", got["Add crypto/a.py"])
	assert.Regexp(t, "^failed.*not signed by a trusted key.*trace signer", got["Add signed.py"])
	assert.Regexp(t, "^failed.*its vouch was refused", got["Add bare.py"])
	assert.Equal(t, []string{"ai recorded"}, owners(m, "crypto/a.py"))
	assert.Equal(t, []string{"unknown"}, owners(m, "bare.py"))

	vouch(m, "unknown", "HEAD~", 0)
	assert.Equal(t, "vouched lead@example.com", verdicts(m)["Add signed.py"])
}

func TestATamperedRecordFails(t *testing.T) {
	m := newTeam(t, "")
	changed := m.Record(m.Add("changed.py"), teamtest.AI("s1"))
	missing := m.Record(m.Add("missing.py"), teamtest.Human)
	m.Share()
	m.Record(changed, teamtest.Human)
	m.Git("notes", "--ref=trace", "remove", missing)
	m.Write(".gitattributes", "gen/* linguist-generated\n")
	m.Add("gen/a.py")
	got := verdicts(m)
	assert.Regexp(t, "^failed.*changed after it was signed", got["Add changed.py"])
	assert.Regexp(t, "^failed.*the record is missing", got["Add missing.py"])
	assert.Regexp(t, "^failed", got["Add gen/a.py"])

	m.Git("notes", "--ref=trace", "remove", changed)
	sync(m)
	vouch(m, "human", "HEAD", 0)
	for subject, verdict := range verdicts(m) {
		assert.Regexp(t, "^(signed|vouched) ", verdict, subject)
	}
}

func TestAPersonLearnsEarlyThatTheGateWillFail(t *testing.T) {
	m := newTeam(t, "noAI: [crypto/]\nrequireEvidence: true\n")
	ctx := t.Context()
	assert.Empty(t, team.Standing(ctx, m.Workspace(), now))
	barred := m.Record(m.Add("crypto/a.py"), teamtest.AI("s1"))
	m.Share()
	problems, err := team.Forecast(ctx, m.Workspace(), []string{barred}, now)
	require.NoError(t, err)
	assert.Regexp(t, `^\[commit \w{12}: the policy bars AI lines`, fmt.Sprint(problems))

	mate := m.Clone("mate")
	standing := func() string { return fmt.Sprint(team.Standing(ctx, mate.Workspace(), now)) }
	assert.Regexp(t, "signs nothing.*run trace signer.*requires evidence", standing())
	key := mate.UseKey("mate")
	assert.Regexp(t, "not a valid one of .chainloop/allowed_signers on origin/main", standing())
	rules, err := team.CurrentRules(ctx, mate.Workspace())
	require.NoError(t, err)
	assert.Equal(t, []string{"lead@example.com"}, rules.Names(now))

	// As saved on Windows, with no last line end.
	mate.Write(team.SignersFile, "\ufeff# Keys\r\n"+strings.TrimSpace(mate.Read(team.SignersFile)))
	for _, want := range []bool{true, false} {
		added, err := team.ListSigner(mate.Workspace(), key)
		require.NoError(t, err)
		assert.Equal(t, want, added)
	}
	assert.Regexp(t, `\r\nmate@example.com ssh-ed25519 \S+\r\n$`, mate.Read(team.SignersFile))
	mate.Sh("git commit -qam 'Add a signer' && git push -q")
	assert.Equal(t, "[]", standing())
	mate.Set(func(clone *workspace.Clone) { clone.SignKey += "-gone" })
	assert.Contains(t, standing(), "does not load")

	mate.Sh("mv .chainloop ../outside && ln -s ../outside .chainloop")
	_, err = team.ListSigner(mate.Workspace(), key)
	assert.ErrorContains(t, err, "is a link")
}

func TestVerifyRefusesWhatItCannotCheck(t *testing.T) {
	m := newTeam(t, "noAi: []\n")
	_, err := team.NewVerifier()
	require.ErrorIs(t, err, team.ErrNoSigners)
	_, err = team.PolicyAt(t.Context(), m.Workspace(), "HEAD")
	require.ErrorContains(t, err, "is not a rule")
	verifier, err := team.NewVerifier(m.UseKey("lead"))
	require.NoError(t, err)
	_, err = verifier.Verify(t.Context(), m.Workspace(), team.Range{Base: "nowhere", Tip: "HEAD"}, team.Policy{}, now)
	require.ErrorContains(t, err, "names no commit")
	result, err := verifier.Verify(t.Context(), m.Workspace(), team.Range{Base: "HEAD", Tip: "HEAD"}, team.Policy{}, now)
	require.NoError(t, err)
	assert.Contains(t, result.Warnings[0], "holds no commit")
}
