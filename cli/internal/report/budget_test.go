package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

func TestTheRoomGoesToWhatExplainsALine(t *testing.T) {
	t.Parallel()
	long := &session.Session{}
	say := func(kind string, block agent.Block) {
		body := agent.Body{Content: agent.Blocks{block}}
		long.Messages = append(long.Messages, conversation.Message{Stream: agent.MainStream, Message: agent.Message{Type: kind, Body: body}})
	}
	written := strings.Repeat("a line\\n", 2000) + "the last line"
	say(agent.User, agent.Block{Type: agent.TextBlock, Text: "Write it"})
	say(agent.Assistant, agent.Block{Type: agent.TextBlock, Text: "An opening remark"})
	for range 60 {
		say(agent.User, agent.Block{Type: agent.ToolResultBlock, Content: agent.Blocks{{Type: agent.TextBlock, Text: strings.Repeat("x", 30_000)}}})
	}
	say(agent.Assistant, agent.Block{Type: agent.ToolUseBlock, ID: "wanted", Name: "Write", Input: json.RawMessage(`{"content":"` + written + `"}`)})
	say(agent.Assistant, agent.Block{Type: agent.TextBlock, Text: "The closing reply"})
	names := []string{"a long one"}
	for n := range 20 {
		names = append(names, fmt.Sprint("tiny ", n))
	}

	for room, cuts := range map[int]int{2 << 20: 0, 300 << 10: 1, 30 << 10: 2} {
		b := newBuilder(t)
		b.limits.allSessions = room
		b.summarise(historyOf(names...))
		require.NoError(t, b.addSource(content("a line\nthe last line\n")))
		b.addConversations(func(id string) (*session.Session, error) {
			if id == names[0] {
				return long, nil
			}
			return &session.Session{Messages: long.Messages[:2]}, nil
		}, func(int) {})

		s := b.Files[0].Spans[0]
		entries := b.Sessions[s.Session].Entries
		assert.Equal(t, "The closing reply", entries[s.Origin.Reply].Text)
		assert.True(t, strings.HasSuffix(entries[s.Origin.Call].Text, "the last line"))
		assert.Len(t, b.Cuts, cuts, "with %d bytes", room)
	}
}
