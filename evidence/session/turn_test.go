package session

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func replies(text string) string {
	return fmt.Sprintf(`main {"type":"assistant","message":{"content":%q}}`, text)
}

func queues(text string) string {
	return fmt.Sprintf(`main {"type":"attachment","attachment":{"type":"queued_command","prompt":%q}}`, text)
}

func TestOriginNamesTheRequestThePlanAndTheClosingReply(t *testing.T) {
	t.Parallel()
	ask := says("main", "Add a cache")
	write := calls("main", "w", "Write", `{}`)
	written := answers("w", "Done", false)
	propose := func(id, plan string) string { return calls("main", id, "ExitPlanMode", `{"plan":"`+plan+`"}`) }
	for name, c := range map[string]struct {
		lines       []string
		prompts     []string
		plan, reply string
	}{
		"a remark is no reply": {
			lines:   []string{ask, replies("I will look"), write, written, replies("Now the tests"), calls("main", "t", "Bash", `{}`), answers("t", "ok", false), replies("Cached")},
			prompts: []string{"Add a cache"}, reply: "Cached",
		},
		"yes approves a reply": {
			lines:   []string{says("main", "Unrelated"), replies("Fine"), ask, replies("Use an LRU."), says("main", "Yes, but small"), write, written, replies("Cached")},
			prompts: []string{"Add a cache", "Yes, but small"}, plan: "Use an LRU.", reply: "Cached",
		},
		"a short answer in any language": {
			lines:   []string{ask, replies("LRU oder FIFO?"), says("main", "lieber LRU"), write},
			prompts: []string{"Add a cache", "lieber LRU"}, plan: "LRU oder FIFO?",
		},
		"a new request stands alone": {
			lines:   []string{ask, replies("Anything else?"), says("main", "ok now fix the parser"), write},
			prompts: []string{"ok now fix the parser"},
		},
		"a refused plan is not approved": {
			lines:   []string{ask, propose("1", "Redis"), answers("1", "No", true), says("main", "Keep it in memory"), propose("2", "A map"), answers("2", "Approved", false), write},
			prompts: []string{"Add a cache", "Keep it in memory"}, plan: "A map",
		},
		"a prompt in mid-turn": {
			lines:   []string{ask, replies("I will look"), queues("Log it too"), write, written, queues("And test it"), replies("Cached")},
			prompts: []string{"Add a cache", "Log it too"}, reply: "Cached",
		},
		"an interruption": {
			lines:   []string{ask, write, written, replies("Next I"), says("main", "[Request interrupted by user]"), says("main", "Other"), replies("Other done")},
			prompts: []string{"Add a cache"},
		},
		"continue after an interruption": {
			lines:   []string{ask, calls("main", "r", "Read", `{}`), says("main", "[Request interrupted by user]"), says("main", "continue"), write},
			prompts: []string{"Add a cache", "continue"},
		},
		"a later notice is not the reply": {
			lines:   []string{ask, write, written, replies("Cached"), says("main", "<task-notification>x</task-notification>"), replies("The build ended")},
			prompts: []string{"Add a cache"}, reply: "Cached",
		},
	} {
		s := converse(c.lines...)
		origin, found := s.Origin("w", "", "")
		require.True(t, found, name)
		var prompts []string
		for _, at := range append(origin.Earlier, origin.Prompt) {
			prompts = append(prompts, s.Messages[at].Prompt())
		}
		assert.Equal(t, c.prompts, prompts, name)
		assert.Equal(t, c.plan, origin.Plan.Text, name)
		assert.Equal(t, name == "an interruption", origin.Interrupted, name)
		if c.reply == "" {
			assert.Contains(t, origin.Missing(), "no closing reply", name)
		} else {
			assert.Equal(t, c.reply, s.Messages[origin.Reply].Body.Content.Text(), name)
		}
	}
}

func TestASubagentsWorkFollowsItsCall(t *testing.T) {
	t.Parallel()
	s := converse(
		says("main", "First"),
		calls("main", "spawn", "Agent", `{"prompt":"Build the parser"}`),
		answers("spawn", "Built", false),
		queues("Hurry"),
		replies("Done"),
		says("main", "Second"), // 5
		calls("main", "resume", "SendMessage", `{"text":"Now test it"}`),
		says("child", "Build the parser"),
		calls("child", "nest", "Agent", `{"prompt":"Write the lexer"}`),
		says("child", "Now test it"),
		says("grandchild", "Write the lexer"), // 10
	)
	assert.Equal(t, []Turn{
		{Prompt: 0, Messages: []int{0, 1, 7, 8, 10, 2, 3, 4}, Ending: Ending{Reply: 4}},
		{Prompt: 5, Messages: []int{5, 6, 9}, Ending: Ending{Reply: -1}},
	}, s.Turns())
}
