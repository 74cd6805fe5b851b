//go:build agents

package agents

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// schemaFile is Chainloop's, so it is read from beside the checkout when it is there.
const schemaFile = "../../../shared/facts/schemas/ai-coding-session.schema.json"

func (n work) requests() []model.Request { return slices.Concat(n.first.Requests, n.second.Requests) }

// shown joins the blocks of one role and type.
func shown(blocks []stored.Block, role, kind string) string {
	var text strings.Builder
	for _, block := range blocks {
		if block.Role == role && block.Type == kind {
			text.WriteString(block.Text + block.Thinking + string(block.Input) + string(block.Content) + "\n")
		}
	}
	return text.String()
}

func checkConversation(t *testing.T, s *stage) {
	blocks := s.work(t).personPush.Blocks("main")
	holds(t, shown(blocks, "user", "text"), firstPrompt, "the prompts")
	holds(t, shown(blocks, "assistant", "thinking"), model.Thought, "the reasoning")
	holds(t, shown(blocks, "assistant", "tool_use"), line("ai", "greet", "five"), "the tool calls")
	holds(t, shown(blocks, "user", "tool_result"), commandOutput, "the tool results")
	assert.Equal(t, 2, strings.Count(shown(blocks, "assistant", "text"), model.Done), "each turn's last words, once")

	var calls []string
	for _, block := range blocks {
		switch block.Type {
		case "tool_use":
			assert.NotContains(t, calls, block.ID, "a call stands twice")
			calls = append(calls, block.ID)
			// The viewer's shape is Claude Code's own.
			assert.Equal(t, s.Name != "claude-code", block.Converted, "whether call %s keeps its source event", block.ID)
		case "tool_result":
			assert.Contains(t, calls, block.Answers, "a result answers no earlier call")
		}
	}
}

func assertTokens(t *testing.T, agent driver.Agent, set stored.Set, requests []model.Request) {
	t.Helper()
	if agent.SubagentsApart {
		requests = slices.DeleteFunc(slices.Clone(requests), func(r model.Request) bool { return r.Subagent })
	}
	usage := set.Usage
	assert.Equal(t, model.Total(requests), model.Tokens{Input: usage.Input, Output: usage.Output, CacheRead: usage.CacheRead, CacheWrite: usage.CacheWrite},
		"tokens; warnings: %q", set.Warnings)
}

func checkTokens(t *testing.T, s *stage) {
	n := s.work(t)
	assertTokens(t, s.Agent, n.personPush.Set, n.requests())
	assert.Positive(t, n.personPush.Usage.Cost)
	for _, name := range s.Models {
		assert.NotContains(t, strings.Join(n.personPush.Warnings, "\n"), name, "every model must have a price")
	}
}

func checkModels(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Equal(t, s.Models[0], n.personPush.Model.Primary)
	assert.ElementsMatch(t, s.Models, n.personPush.Model.Used)
	for i, path := range []string{"log.txt", "extra.txt"} {
		require.NotEmpty(t, n.personPush.owners[path])
		assert.Equal(t, s.Models[i], n.personPush.owners[path][0].Model, "the model that wrote %s", path)
	}
}

// writers returns the sessions that own lines, the subagent's last.
func (s *stage) writers(n work) []string {
	if s.SubagentsApart && len(n.personPush.Subagents) > 0 {
		return []string{n.session, n.personPush.Subagents[0].ID}
	}
	return []string{n.session}
}

func checkSubagents(t *testing.T, s *stage) {
	n := s.work(t)
	require.Len(t, n.personPush.Subagents, 1)
	writers := s.writers(n)
	n.agentPush.owners.agree(t, s.Agent, writers[len(writers)-1], "sub.txt", "ai ai")
	assert.ElementsMatch(t, writers, storedSessions(n.world))
	subagent := n.personPush.Subagents[0]
	holds(t, shown(n.personPush.Blocks(subagent.ID), "assistant", "tool_use"), line("ai", "sub", "one"), "the subagent's calls")
	if !s.SubagentsApart {
		total := model.Total(slices.DeleteFunc(n.requests(), func(r model.Request) bool { return !r.Subagent }))
		assert.Equal(t, []int{total.Input, total.Output}, []int{subagent.Tokens.Input, subagent.Tokens.Output}, "the subagent's tokens")
	}
}

func checkResume(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Equal(t, n.session, n.second.Session)
	holds(t, shown(n.personPush.Blocks("main"), "user", "text"), secondPrompt, "the prompts")
	n.personPush.owners.agree(t, s.Agent, n.session, "extra.txt", "ai")
	assert.Len(t, n.personPush.Git.Commits, 2)
}

func checkTrailer(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Equal(t, n.session, n.personPush.trailer, "on the person's commit")
	if s.SkipsGitHooks {
		assert.Empty(t, n.agentPush.trailer, "the agent's commit must not be amended")
	} else {
		named := strings.Fields(strings.ReplaceAll(n.agentPush.trailer, ",", " "))
		assert.ElementsMatch(t, s.writers(n), named, "on the agent's commit")
	}
}

func checkLocalStore(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Equal(t, []string{n.agentPush.commit + " Add the greeting"}, n.agentPush.Git.Commits, "the agent's own push")
	assert.Equal(t, []string{s.Name, n.session}, []string{n.agentPush.Agent.Name, n.agentPush.Session.ID})
	assert.Equal(t, n.personPush.Listed, n.piped.Listed, "the pipe must give the materials of the push")
	assert.Equal(t, "refs/heads/greeting\nrefs/heads/main", n.world.For(t).At(n.world.Remote).Git("for-each-ref", "--format=%(refname)"))

	t.Run("schema", func(t *testing.T) {
		if _, err := os.Stat(schemaFile); err != nil {
			t.Skip(err)
		}
		schema, err := jsonschema.NewCompiler().Compile(schemaFile)
		require.NoError(t, err)
		for _, set := range []stored.Set{n.agentPush.Set, n.revised.Set} {
			data, err := jsonschema.UnmarshalJSON(bytes.NewReader(set.Data))
			require.NoError(t, err)
			assert.NoError(t, schema.Validate(data))
		}
	})
}

func checkHints(t *testing.T, s *stage) {
	n := s.work(t)
	assert.NotContains(t, n.first.Requests[0].Text(), hintWords, "a hint must wait for its command")
	assert.Equal(t, 1, strings.Count(n.first.Told(), hintWords), "how often the model got the hint for two matching commands")
	holds(t, n.personPush.Transcript(), hintWords, "the evidence")
}

func checkGuards(t *testing.T, s *stage) {
	n := s.work(t)
	assert.NoFileExists(t, n.world.Path("forbidden"))
	holds(t, n.first.Told(), guardWords, "what the model was told")
	holds(t, n.personPush.Transcript(), guardWords, "the evidence")
}
