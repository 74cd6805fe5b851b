package session

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// Origin is what led to a line. Its numbers are indexes into the session's messages.
type Origin struct {
	Call agent.Block
	// Message holds the call.
	Message int
	// Prompt is the person's last message before the work began, or -1.
	Prompt int
	// Earlier are the prompts that Prompt only answers or adds to. The first is then the request.
	Earlier []int
	// Plan is what the person approved before the work began. Its text may be "".
	Plan Plan
	// Ending is how the agent closed the work.
	Ending
	// Delegations are the instructions of the subagents on the way, outermost first.
	Delegations []int
	// ByPath is set when the call was found by the file that it names, not by its id.
	ByPath bool
}

// Origin finds the call with an id. Some agents give their hooks ids that are
// not in the transcript: then it takes the last call that wrote the line's text to the path.
func (s *Session) Origin(call, path, line string) (Origin, bool) {
	origin, found := s.lastCall(func(_ int, block agent.Block) bool { return call != "" && block.ID == call })
	if !found {
		origin, found = s.callByPath(path, strings.TrimSpace(line))
		if !found {
			return Origin{Prompt: -1, Ending: Ending{Reply: -1}}, false
		}
	}
	at := origin.Message
	for at >= 0 && s.Messages[at].Stream != agent.MainStream {
		instruction := s.instruction(at)
		if slices.Contains(origin.Delegations, instruction) {
			at = -1 // Subagents cannot have started each other.
			break
		}
		origin.Delegations = slices.Insert(origin.Delegations, 0, instruction)
		at = s.parentOf(instruction)
	}
	origin.Prompt = s.promptBefore(at + 1)
	origin.Earlier = s.earlierPrompts(origin.Prompt)
	origin.Plan = s.approvedPlan(slices.Concat(origin.Earlier, []int{origin.Prompt}), at)
	origin.Ending = s.endingAfter(at, s.Messages[origin.Message].Timestamp)
	return origin, true
}

func (s *Session) lastCall(matches func(message int, call agent.Block) bool) (Origin, bool) {
	for i, m := range slices.Backward(s.Messages) {
		for _, block := range slices.Backward(m.Body.Content) {
			if block.Type == agent.ToolUseBlock && matches(i, block) {
				return Origin{Call: block, Message: i}, true
			}
		}
	}
	return Origin{}, false
}

func (s *Session) callByPath(path, line string) (Origin, bool) {
	failed := map[string]bool{}
	for _, m := range s.Messages {
		for _, block := range m.Body.Content {
			if block.IsError && block.ToolUseID != "" {
				failed[block.ToolUseID] = true
			}
		}
	}
	// An edit that only quotes the line, as context, holds it twice. The one that wrote it holds it once.
	for _, accept := range []func(call agent.Block, input string) bool{
		func(_ agent.Block, input string) bool { return line != "" && strings.Count(input, line) == 1 },
		func(_ agent.Block, input string) bool { return line != "" && strings.Contains(input, line) },
		func(call agent.Block, _ string) bool { return conversation.WritesFiles(call.Name) },
	} {
		origin, found := s.lastCall(func(_ int, call agent.Block) bool {
			input := inputText(call)
			return !failed[call.ID] && namesPath(input, path) && accept(call, input)
		})
		if found {
			origin.ByPath = true
			return origin, true
		}
	}
	return Origin{}, false
}

func namesPath(input, path string) bool {
	const edges = " \t\n\"'<>=;"
	input = " " + strings.ReplaceAll(input, `\`, "/") + " "
	for path != "" {
		i := strings.Index(input[1:], path) + 1
		if i == 0 || i+len(path) == len(input) {
			return false
		}
		if strings.IndexByte(edges+"/", input[i-1]) >= 0 && strings.IndexByte(edges, input[i+len(path)]) >= 0 {
			return true
		}
		input = input[i:]
	}
	return false
}

// inputText joins the strings of a call's input, one a line.
func inputText(call agent.Block) string {
	var text strings.Builder
	decoder := json.NewDecoder(strings.NewReader(string(call.Input)))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if value, ok := token.(string); ok {
			text.WriteString(value + "\n")
		}
	}
	return text.String()
}

// instruction returns the last text that another stream sent a subagent before
// a message. If no sender is known, it is the subagent's first text, or its first message.
func (s *Session) instruction(at int) int {
	earliest := -1
	for stream := s.Messages[at].Stream; at >= 0 && s.Messages[at].Stream == stream; at-- {
		if s.Messages[at].Instruction() == "" {
			continue
		}
		earliest = at
		if s.senderOf(at) >= 0 {
			return at
		}
	}
	return max(earliest, at+1)
}

// senderOf finds the call, in another stream, whose input holds a message's text.
func (s *Session) senderOf(at int) int {
	sent := s.Messages[at]
	text := sent.Instruction()
	origin, found := s.lastCall(func(i int, call agent.Block) bool {
		m := s.Messages[i]
		later := !sent.Timestamp.IsZero() && m.Timestamp.After(sent.Timestamp)
		return text != "" && m.Stream != sent.Stream && !later && strings.Contains(inputText(call), text)
	})
	if !found {
		return -1
	}
	return origin.Message
}

// parentOf returns the message that gave an instruction: by its text, by a
// result that names the subagent, or else by time.
func (s *Session) parentOf(instruction int) int {
	if sender := s.senderOf(instruction); sender >= 0 {
		return sender
	}
	sent := s.Messages[instruction]
	byTime := -1
	for i, m := range s.Messages {
		for _, block := range m.Body.Content {
			if m.Stream != sent.Stream && (block.ID == sent.Stream || strings.Contains(block.Content.Text(), sent.Stream)) {
				return i
			}
		}
		if m.Stream == agent.MainStream && !m.Timestamp.IsZero() && !m.Timestamp.After(sent.Timestamp) {
			byTime = i
		}
	}
	return byTime
}
