package session

import (
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// Ending is how an agent closed a piece of work.
type Ending struct {
	// Reply is the message with which it stopped, or -1. A remark between calls is none.
	Reply int
	// Interrupted is set when the person stopped it first.
	Interrupted bool
}

// Turn is a prompt with all that the agent did until the next. A prompt that
// was typed meanwhile belongs to it. Its numbers are indexes into the session's messages.
type Turn struct {
	// Prompt is -1 for what came before the first prompt.
	Prompt int
	// Messages are in the order of reading: a subagent's work follows the call that started it.
	Messages []int
	Ending
}

// Turns divides the session. Each message is in one turn.
func (s *Session) Turns() []Turn {
	var turns []Turn
	for _, at := range s.readingOrder() {
		m := s.Messages[at]
		if len(turns) == 0 {
			turns = append(turns, Turn{Prompt: -1})
		}
		if m.Prompt() != "" {
			if last := &turns[len(turns)-1]; last.Prompt < 0 {
				last.Prompt = at
			} else if !m.Queued {
				turns = append(turns, Turn{Prompt: at})
			}
		}
		last := &turns[len(turns)-1]
		last.Messages = append(last.Messages, at)
	}
	for i, turn := range turns {
		turns[i].Ending = s.endingAfter(turn.Prompt, time.Time{})
	}
	return turns
}

// readingOrder puts each piece of a subagent's work after the message that asked for it.
func (s *Session) readingOrder() []int {
	delegated := map[int][]int{}
	var main []int
	parent := -1
	for at, m := range s.Messages {
		if m.Stream == agent.MainStream {
			main = append(main, at)
			continue
		}
		startsStream := at == 0 || s.Messages[at-1].Stream != m.Stream
		if startsStream {
			parent = s.parentOf(s.firstInstruction(at))
		} else if m.Instruction() != "" && s.senderOf(at) >= 0 {
			parent = s.senderOf(at)
		}
		delegated[parent] = append(delegated[parent], at)
	}
	var order []int
	placed := make([]bool, len(s.Messages))
	var place func(messages []int)
	place = func(messages []int) {
		for _, at := range messages {
			if !placed[at] {
				placed[at] = true
				order = append(order, at)
				place(delegated[at])
			}
		}
	}
	place(main)
	for at := range s.Messages {
		place([]int{at}) // Work that nobody is known to have asked for comes last.
	}
	return order
}

// firstInstruction passes over the context with which a subagent's stream may start.
func (s *Session) firstInstruction(start int) int {
	at := start
	for at+1 < len(s.Messages) && s.Messages[at+1].Stream == s.Messages[start].Stream && s.Messages[at].Type == agent.User {
		at++
	}
	return s.instruction(at)
}

// endingAfter finds where the agent next stopped, after a message of the main
// conversation. Work in the background can outlast a reply, so that must not be older than done.
func (s *Session) endingAfter(message int, done time.Time) Ending {
	reply := -1
	if message < 0 {
		return Ending{Reply: reply}
	}
	for at := message + 1; at < len(s.Messages); at++ {
		m := s.Messages[at]
		switch {
		case m.Stream != agent.MainStream:
		case m.Interruption():
			return Ending{Reply: -1, Interrupted: true}
		case callsTool(m) || hasBlock(m, agent.ToolResultBlock):
			reply = -1
		case isReply(m) && !isBefore(m, done):
			reply = at
		case m.Type == agent.User && !m.Queued:
			if reply >= 0 || m.Prompt() != "" {
				return Ending{Reply: reply}
			}
		}
	}
	return Ending{Reply: reply}
}

func isReply(m conversation.Message) bool {
	return m.Type == agent.Assistant && !callsTool(m) && strings.TrimSpace(m.Body.Content.Text()) != ""
}

func callsTool(m conversation.Message) bool { return hasBlock(m, agent.ToolUseBlock) }

func hasBlock(m conversation.Message, kind string) bool {
	return slices.ContainsFunc(m.Body.Content, func(block agent.Block) bool { return block.Type == kind })
}

// Missing says why there is no closing reply, or gives "" if there is one.
func (e Ending) Missing() string {
	switch {
	case e.Reply >= 0:
		return ""
	case e.Interrupted:
		return "The turn was interrupted, so it has no closing reply."
	}
	return "The turn has no closing reply."
}
