//go:build agents

package agents

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func checkInstall(t *testing.T, s *stage) {
	n := s.shared(t)
	assert.NotEqual(t, n.before, n.once, "init must install something")
	assert.Equal(t, n.once, n.twice, "a second init")
	assert.True(t, n.ownHookRan, "the user's own hook must still run")
	assert.Equal(t, n.before, n.uninstalled, "settings and git hooks after uninstall")
	assert.Equal(t, n.sessions, n.sessionsAfterUninstall, "uninstall must keep the evidence")
}

func checkTwoAgents(t *testing.T, s *stage) {
	n := s.shared(t)
	own, theirs := n.late.Session, n.partnerTurn.Session
	assert.ElementsMatch(t, []string{own, theirs}, n.sessions)
	assert.Equal(t, []string{own, theirs}, []string{n.lateSet.trailer, n.partnerSet.trailer}, "trailers")
	assert.Equal(t, []string{s.Name, n.partner.Name}, []string{n.lateSet.Agent.Name, n.partnerSet.Agent.Name})
	assert.Equal(t, []int{2, 3}, []int{n.lateSet.Changes.AIAdded, n.partnerSet.Changes.AIAdded})
	n.lateSet.owners.agree(t, s.Agent, own, "late.txt", "ai ai")
	n.partnerSet.owners.agree(t, n.partner, theirs, "partner.txt", "ai ai ai")
}

func checkDoctor(t *testing.T, s *stage) {
	n := s.shared(t)
	if s.AsksForTrust() {
		assert.Equal(t, 1, n.untrusted.Code, n.untrusted.Stdout)
		assert.Regexp(t, "PROBLEM +"+s.Title+".*(?i:trust)", n.untrusted.Stdout)
	}
	assert.Zero(t, n.trusted.Code, n.trusted.Stdout)
	assert.Equal(t, 1, n.toolsMissing.Code, n.toolsMissing.Stdout)
	assert.Regexp(t, "PROBLEM.*trace-hook", n.toolsMissing.Stdout)

	// Doctor also reports the failures of hooks, and a whole session must leave none.
	after := s.work(t).doctor
	assert.Zero(t, after.Code, after.Stdout)
	assert.Regexp(t, "ok +hook failures", after.Stdout)
}

func checkMissedStart(t *testing.T, s *stage) {
	n := s.shared(t)
	assert.NotContains(t, n.sessionsBeforeFirstTool, s.Name, "the scene must really miss the start")
	n.lateSet.owners.agree(t, s.Agent, n.late.Session, "late.txt", "ai ai")
	holds(t, n.lateSet.Transcript(), latePrompt, "the transcript")
	assertTokens(t, s.Agent, n.lateSet.Set, n.late.Requests)
}

func checkAnotherCheckout(t *testing.T, s *stage) {
	n := s.shared(t)
	n.elsewhere.owners.agree(t, s.Agent, n.late.Session, "there.txt", "ai human")
	assert.Equal(t, n.late.Session, n.elsewhere.trailer)
	assert.Equal(t, 1, n.elsewhere.Changes.AIAdded, "AI lines in the evidence of the other checkout")
	holds(t, n.elsewhere.Transcript(), latePrompt, "the transcript in the other checkout")
	assertTokens(t, s.Agent, n.elsewhere.Set, n.late.Requests)
}
