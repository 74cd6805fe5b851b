package team_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/internal/teamtest"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

func forget(m member, id string) team.Forgotten {
	plan, err := team.PlanForget(m.T.Context(), m.Workspace(), []string{id})
	require.NoError(m.T, err)
	left, err := plan.Run(m.T.Context(), time.Now())
	require.NoError(m.T, err)
	_, err = plan.Outbox.Send(m.T.Context())
	require.NoError(m.T, err)
	return left
}

func TestRequireEvidenceAcceptsOnlyASignedForgetting(t *testing.T) {
	m := newTeam(t, "requireEvidence: true\n")
	m.Record(m.Add("a.py"), teamtest.AI("s1"))
	m.Share()
	assert.Regexp(t, "^failed.*there is none of session s1", verdicts(m)["Add a.py"])
	m.Store("s1", "the leak", "")
	m.Share("s1")
	assert.Equal(t, "signed lead@example.com", verdicts(m)["Add a.py"])

	// A teammate with no key may stop a leak, and cannot satisfy the gate.
	m.Git("push", "-q", "origin", "HEAD:feature")
	mate := m.Clone("mate")
	mate.Git("checkout", "-q", "feature")
	sync(mate)
	forget(mate, "s1")
	assert.NotContains(t, mate.Objects(), "the leak")
	assert.Regexp(t, "^failed.*forgotten without a trusted signature: a signer can run trace forget s1", verdicts(mate)["Add a.py"])

	forget(m, "s1")
	sync(mate)
	assert.Regexp(t, "^signed.*lead@example.com had that of session s1 forgotten", verdicts(mate)["Add a.py"])
	assert.NoDirExists(t, m.Workspace().EvidenceDir("s1"))
	assert.NotContains(t, m.Objects(), "the leak")
	assert.Equal(t, []string{"ai recorded"}, owners(m, "a.py"))
}

func TestTheJournalKeepsAForgottenSessionsFilesUntilTheyAreCommitted(t *testing.T) {
	m := newTeam(t, "")
	w := m.Workspace()
	contents := map[string]journal.Content{}
	for _, path := range []string{"gone.py", "stashed.py", "waiting.py"} {
		m.Write(path, teamtest.Code(path, 3))
		name, err := w.Journal().Save([]byte(m.Read(path)))
		require.NoError(t, err)
		contents[path] = name
		change := journal.Change{Path: path, After: name, Claim: journal.ClaimAll}
		require.NoError(t, w.Journal().Append(journal.Fact{Time: time.Now(), Session: "s1", Agent: "pi", Root: m.Root, Changes: []journal.Change{change}}))
	}
	m.Sh("rm gone.py && git stash push -qu stashed.py")
	held := func(path string) bool {
		_, err := w.Journal().Load(contents[path])
		return err == nil
	}
	assert.Equal(t, []string{"stashed.py", "waiting.py"}, forget(m, "s1").Waiting)
	assert.False(t, held("gone.py"))
	assert.True(t, held("waiting.py"))

	m.Git("stash", "pop", "-q")
	m.Commit("Keep the work")
	waiting, err := team.Sweep(t.Context(), w, time.Now())
	require.NoError(t, err)
	assert.Empty(t, waiting)
	assert.False(t, held("waiting.py"))
	assert.Equal(t, []string{"ai recorded"}, owners(m, "waiting.py"))
}

func TestRetentionForgetsOnlyThisClonesOldSessions(t *testing.T) {
	m := newTeam(t, "")
	var sessions []session.Summary
	for id, age := range map[string]int{"old": 31, "unshared": 31, "young": 29, "theirs": 31} {
		m.Store(id, "text of "+id, "")
		s := session.Summary{Source: session.Stored}
		s.Session.ID = id
		s.Session.StartedAt = now.AddDate(0, 0, -100)
		s.Session.EndedAt = now.AddDate(0, 0, -age)
		if id == "theirs" {
			s.Source = session.Shared
		}
		sessions = append(sessions, s)
	}
	m.Share("old", "young", "theirs")
	expired, err := team.Expire(t.Context(), m.Workspace(), sessions, now)
	require.NoError(t, err)
	assert.Empty(t, expired, "the default removes nothing")

	m.Set(func(clone *workspace.Clone) { clone.RetentionDays = 30 })
	expired, err = team.Expire(t.Context(), m.Workspace(), sessions, now)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"old", "unshared"}, expired)
	m.Share()
	assert.Equal(t, "theirs\nyoung", m.Remote().Git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/trace/evidence"))
	assert.NotContains(t, m.Remote().Objects(), "unshared")
	stored, err := os.ReadDir(m.Workspace().EvidenceRoot())
	require.NoError(t, err)
	assert.Len(t, stored, 2)
}
