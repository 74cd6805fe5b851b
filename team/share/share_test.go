package share_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/internal/teamtest"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

type member = teamtest.Member

func newTeam(t *testing.T) member {
	t.Parallel()
	return teamtest.New(t, "")
}

func receive(m member, remote string) share.Received {
	received, err := share.Receive(m.T.Context(), m.Workspace(), remote)
	require.NoError(m.T, err)
	return received
}

func remoteSets(m member) string {
	return m.Remote().Git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/trace/evidence")
}

// plant writes files into one of the remote's refs, as anyone with access can.
func plant(m member, ref string, files share.Files) {
	commit := func(string) (git.FileCommit, error) { return git.FileCommit{Message: "Plant", Files: files}, nil }
	require.NoError(m.T, m.Remote().Runner().AddFiles(m.T.Context(), ref, commit))
}

func TestTwoMembersBuildOnEachOthersRecords(t *testing.T) {
	m := newTeam(t)
	mate := m.Clone("mate")
	first := m.Record(m.Add("a.py"), teamtest.Human)
	assert.Equal(t, 1, m.Share().Records)
	mate.Record(mate.Add("b.py"), teamtest.Human)
	packed, err := share.Pack(t.Context(), mate.Workspace(), []string{mate.Git("rev-parse", "HEAD")}, nil)
	require.NoError(t, err)
	hurried := mate.Outbox()
	hurried.Hurried = true
	require.NoError(t, hurried.Add(packed))
	_, err = hurried.Send(t.Context())
	require.ErrorIs(t, err, share.ErrLongFetch)
	records, _ := hurried.Waiting()
	assert.Equal(t, 1, records)
	assert.Equal(t, 1, mate.Share().Records)
	plant(m, "refs/trace/records", share.Files{"elsewhere": nil, "records/aa/" + strings.Repeat("a", 38): []byte("{")})
	plant(m, "refs/trace/evidence/damaged", share.Files{"statement.json": []byte("{")})

	ci := m.Clone("ci")
	received := receive(ci, "origin")
	assert.Equal(t, 2, received.Records)
	assert.Len(t, received.Refused, 3)
	envelopes, _, err := share.Signatures(t.Context(), ci.Workspace(), map[string]bool{first: true})
	require.NoError(t, err)
	assert.Len(t, envelopes, 1)
	packed, err = share.Pack(t.Context(), ci.Workspace(), []string{first}, nil)
	require.NoError(t, err)
	assert.Empty(t, packed, "a fetched record is never passed off as ours")

	m.Record(m.Add("c.py"), teamtest.Human)
	m.Share()
	assert.Equal(t, 1, receive(ci, "origin").Records)
}

func TestEachDegreeSendsNoMoreThanItSays(t *testing.T) {
	m := newTeam(t)
	m.Store("s1", "the prompt", "the result")
	m.Set(func(clone *workspace.Clone) { clone.ShareEvidence = false })
	assert.Equal(t, share.Sent{Statements: 1}, m.Share("s1"))
	assert.NotContains(t, m.Remote().Objects(), "the prompt")
	mate := m.Clone("mate")
	receive(mate, "origin")
	totals, err := share.Totals(t.Context(), mate.Workspace())
	require.NoError(t, err)
	assert.InDelta(t, 0.5, totals["s1"].Usage.CostUSD, 0)

	m.Set(func(clone *workspace.Clone) { clone.ShareConversation = true })
	assert.Equal(t, 1, m.Share("s1").Sets)
	assert.Contains(t, m.Remote().Objects(), "the prompt")
	assert.NotContains(t, m.Remote().Objects(), "the result")
	receive(mate, "origin")
	sets, err := share.Sets(t.Context(), mate.Workspace())
	require.NoError(t, err)
	repo := attribution.Open(mate.Workspace())
	defer repo.Close()
	set, err := share.OpenSet(t.Context(), repo, sets["s1"])
	require.NoError(t, err)
	assert.Contains(t, set.Document.Warnings[0], "shared only prompts")
	verifier, err := sign.NewVerifier(m.UseKey("lead"))
	require.NoError(t, err)
	_, err = verifier.VerifySet(set, teamtest.Now)
	require.NoError(t, err)

	m.Share("s1")
	assert.Contains(t, m.Remote().Objects(), "the result")
}

func TestADeletedSetStaysDeletedUntilItIsResent(t *testing.T) {
	m := newTeam(t)
	for _, id := range []string{"found-at-push", "found-at-sync"} {
		m.Store(id, "prompt", "")
		m.Record(m.Add(id), teamtest.AI(id))
		m.Share(id)
		m.Git("push", "-q", "origin", ":refs/trace/evidence/"+id)
		if id == "found-at-sync" {
			assert.Equal(t, 1, receive(m, "origin").Dropped)
		} else {
			assert.Contains(t, m.Share(id).Warnings[0], "someone deleted it")
		}
		assert.Zero(t, m.Share(id).Sets)
		assert.Empty(t, remoteSets(m))
	}
	_, err := share.PlanResend(t.Context(), m.Workspace(), "origin", "HEAD^!")
	require.ErrorContains(t, err, "is not on origin")
	m.Git("push", "-q")
	plan, err := share.PlanResend(t.Context(), m.Workspace(), "origin", "HEAD^!")
	require.NoError(t, err)
	assert.Equal(t, "found-at-sync", plan.Sessions[0].ID)
	m.Share("found-at-push", "found-at-sync")
	assert.Equal(t, "found-at-sync", remoteSets(m))
}

func TestForgettingReachesPackedObjectsAndSparesTheUsers(t *testing.T) {
	m := newTeam(t)
	m.Store("leaky", "an early leak", "")
	m.Store("other", "another prompt", "")
	m.Share("leaky", "other")
	mate := m.Clone("mate")
	receive(mate, "origin")
	m.Store("leaky", "a later leak", "")
	m.Share("leaky")
	receive(mate, "origin")
	mate.Sh(`echo 'dropped work' > app.py && git stash -q && git stash drop -q && git repack -qad --keep-unreachable &&
		git commit-graph write --reachable && git multi-pack-index write`)
	require.Contains(t, mate.Objects(), "an early leak")

	// The author's clone drops what it shared, keeps its own copy, and does not send that again.
	require.NoError(t, mate.Outbox().Forget(t.Context(), []share.Notice{{Session: "leaky"}}))
	assert.Equal(t, 1, mate.Outbox().WaitingStatements())
	mate.Share()
	assert.Equal(t, []string{"leaky"}, receive(m, "origin").Forgotten)
	assert.DirExists(t, m.Workspace().EvidenceDir("leaky"))
	m.Share("leaky")
	assert.Equal(t, "other", remoteSets(m))

	for _, clone := range []member{m, mate} {
		assert.NotRegexp(t, "an early leak|a later leak", clone.Objects())
		assert.Contains(t, clone.Objects(), "another prompt")
		clone.Git("fsck", "--full")
	}
	assert.Contains(t, mate.Objects(), "dropped work")
	notices, err := share.Notices(t.Context(), m.Workspace())
	require.NoError(t, err)
	assert.Equal(t, []share.Notice{{Version: 1, Session: "leaky"}}, notices)
}

func TestAKeptPackIsReported(t *testing.T) {
	m := newTeam(t)
	m.Store("s1", "a leak", "")
	m.Share("s1")
	m.Sh(`git repack -qad && for pack in .git/objects/pack/*.pack; do touch "${pack%.pack}.keep"; done`)
	assert.ErrorContains(t, m.Outbox().Forget(t.Context(), []share.Notice{{Session: "s1"}}), "stay in this clone")
}

func TestAForkPassesOnVouchesAndCannotHaveASessionForgotten(t *testing.T) {
	m := newTeam(t)
	m.Store("s1", "prompt", "")
	m.Share("s1")
	m.Git("clone", "-q", "--bare", "../remote.git", "../fork.git")
	guest := m.Clone("guest")
	guest.Git("remote", "set-url", "origin", "../fork.git")
	guest.Record(guest.Add("a.py"), teamtest.Human)
	require.NoError(t, guest.Outbox().AddVouch(t.Context(), []byte("envelope"), [][]byte{[]byte("record")}))
	require.NoError(t, guest.Outbox().Forget(t.Context(), []share.Notice{{Session: "s1"}}))
	guest.Share()

	assert.Zero(t, receive(m, "../fork.git").Dropped)
	require.NoError(t, m.Outbox().Forward(t.Context(), "../fork.git"))
	assert.Equal(t, share.Sent{Records: 1, Statements: 1}, m.Share())
	assert.Equal(t, "s1", remoteSets(m))
	mate := m.Clone("mate")
	receive(mate, "origin")
	envelopes, records, err := share.Vouches(t.Context(), mate.Workspace())
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("envelope")}, envelopes)
	assert.Equal(t, [][]byte{[]byte("record")}, slices.Collect(maps.Values(records)))
}

func TestWhatARemoteRefusesWaits(t *testing.T) {
	m := newTeam(t)
	m.Remote().Write("hooks/update", "#!/bin/sh\nexit 1\n")
	m.Remote().Sh("chmod +x hooks/update")
	m.Store("s1", "prompt", "")
	require.NoError(t, m.Outbox().Add(nil, "s1"))
	_, err := m.Outbox().Send(t.Context())
	require.ErrorContains(t, err, "declined")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = m.Outbox().Send(cancelled)
	require.Error(t, err)
	m.Remote().Sh("rm hooks/update")
	assert.Equal(t, share.Sent{Sets: 1, Statements: 1}, m.Share())
}

func TestWhereAPushOrASyncShares(t *testing.T) {
	m := newTeam(t)
	m.Git("remote", "add", "backup", "../backup.git")
	to := func(remote, url string) share.Destination {
		destination, err := share.DestinationOf(t.Context(), m.Workspace(), remote, url)
		require.NoError(t, err)
		return destination
	}
	assert.True(t, to("origin", "../remote.git").Shares)
	assert.True(t, to("../remote.git", "../remote.git").Shares)
	assert.False(t, to("backup", "../backup.git").Shares)
	assert.True(t, share.MovesOurRefs([]byte("(delete) 0 refs/trace/records 1")))
	plan, err := share.PlanSync(t.Context(), m.Workspace(), false)
	require.NoError(t, err)
	assert.Equal(t, share.Sync{Remote: "origin", Fetches: true, Sends: true}, plan)

	m.Set(func(clone *workspace.Clone) { clone.ShareRemote = "gone" })
	assert.Equal(t, "gone", to("origin", "../remote.git").Absent)
	plan, err = share.PlanSync(t.Context(), m.Workspace(), false)
	require.NoError(t, err)
	assert.ErrorContains(t, plan.Lack, "there is no remote")
}
