//go:build agents

package agents

import (
	"testing"

	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/stretchr/testify/assert"
)

// revisedGreeting is who owns greet.txt once the person has replaced its fourth line and indented its fifth.
const revisedGreeting = "human ai ai human ai human"

func (s *stage) subagentLines() int {
	if s.Subagents && !s.SubagentsApart {
		return 2
	}
	return 0
}

func checkLineOwners(t *testing.T, s *stage) {
	n := s.work(t)
	for _, at := range []moment{n.agentPush, n.personPush} {
		at.owners.agree(t, s.Agent, n.session, "greet.txt", "human ai ai ai ai human")
		at.owners.agree(t, s.Agent, n.session, "app.txt", "human ai ai human")
	}
	assert.Equal(t, stored.Lines{AIAdded: 2, AIRemoved: 1}, n.agentPush.File("app.txt").Lines)
	n.revised.owners.agree(t, s.Agent, n.session, "greet.txt", revisedGreeting)
}

func checkPartialCommits(t *testing.T, s *stage) {
	n := s.work(t)
	n.agentPush.owners.agree(t, s.Agent, n.session, "parts.txt", "ai ai")
	n.personPush.owners.agree(t, s.Agent, n.session, "parts.txt", "ai ai ai ai")
	assert.Equal(t, []int{2, 4}, []int{n.agentPush.File("parts.txt").AIAdded, n.personPush.File("parts.txt").AIAdded})
}

func checkGeneratedLines(t *testing.T, s *stage) {
	changes := s.work(t).revised.Changes
	// Added: greet 5+1+1, app 2, config 1, log 1, scratch 2, fixtures 2, parts 4, extra 1.
	assert.Equal(t, 20+s.subagentLines(), changes.GeneratedAdded, "added")
	// Removed: greet 1+1, app 1, config 1, scratch 2.
	assert.Equal(t, 6, changes.GeneratedRemoved, "removed")
}

func checkShellChanges(t *testing.T, s *stage) {
	n := s.work(t)
	n.agentPush.owners.agree(t, s.Agent, n.session, "config.txt", "human ai human human")
	n.agentPush.owners.agree(t, s.Agent, n.session, "log.txt", "ai")
}

func checkNetLines(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Equal(t, stored.Lines{
		AIAdded:    14 + s.subagentLines(), // greet 3, app 2, config 1, log 1, fixtures 2, parts 4, extra 1
		AIRemoved:  2,                      // app, config
		HumanAdded: 6,                      // greet 3, config, design, the skill's notes
		// The skill's notes. The lines that the session itself had added do not count.
		HumanRemoved: 1,
	}, n.revised.Changes.Lines, "%+v", n.revised.Changes.Files)
	assert.Equal(t, "created", n.revised.File("greet.txt").Status)
	assert.Zero(t, n.revised.File("scratch.txt"))
}

func checkLaterChanges(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Equal(t, stored.Lines{AIAdded: 4, HumanAdded: 2}, n.personPush.File("greet.txt").Lines)
	assert.Equal(t, stored.Lines{AIAdded: 3, HumanAdded: 3}, n.revised.File("greet.txt").Lines)
	assert.Contains(t, n.revised.Git.Commits, n.revised.commit+" Revise the greeting")
}

func checkLineRanges(t *testing.T, s *stage) {
	n := s.work(t)
	run := func(start, end int, owner string) stored.Range {
		return stored.Range{Start: start, End: end, Attribution: owner}
	}
	assert.Equal(t, []stored.Range{run(1, 1, "human"), run(2, 3, "ai"), run(4, 4, "human"), run(5, 5, "ai"), run(6, 6, "human")},
		n.revised.File("greet.txt").Ranges)
	assert.Equal(t, []stored.Range{run(2, 2, "ai"), run(4, 4, "human")}, n.revised.File("config.txt").Ranges)
}

func checkRewrites(t *testing.T, s *stage) {
	n := s.work(t)
	n.personPush.owners.agree(t, s.Agent, n.session, "moved.txt", "human human human")
	n.personPush.owners.agree(t, s.Agent, n.session, "moved-too.txt", "human human human")
	for name, owners := range n.rewrites {
		t.Run(name, func(t *testing.T) { owners.agree(t, s.Agent, n.session, "hello.txt", revisedGreeting) })
	}
}
