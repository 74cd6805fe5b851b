package session

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/tracecore/agent"
)

// Plan is what an agent proposed: in a call of its tool for plans, or in a reply.
type Plan struct {
	Text    string
	Message int
}

// promptBefore returns the last prompt before a message, or -1.
func (s *Session) promptBefore(message int) int {
	at := message - 1
	for at >= 0 && s.Messages[at].Prompt() == "" {
		at--
	}
	return max(at, -1)
}

// earlierPrompts goes back from a prompt to the one that asked for the work.
func (s *Session) earlierPrompts(prompt int) []int {
	var earlier []int
	for prompt >= 0 {
		previous := s.promptBefore(prompt)
		if previous < 0 {
			break
		}
		_, refused := s.lastPlanCall(previous, prompt)
		followsUp := s.Messages[prompt].Queued || refused || s.isGoAhead(prompt)
		if !followsUp {
			break
		}
		earlier = append(earlier, previous)
		prompt = previous
	}
	slices.Reverse(earlier)
	return earlier
}

// approvedPlan looks between a request and the work. The prompts start with the request.
func (s *Session) approvedPlan(prompts []int, work int) Plan {
	if plan, refused := s.lastPlanCall(prompts[0], work); plan.Text != "" && !refused {
		return plan
	}
	for _, prompt := range slices.Backward(prompts[1:]) {
		reply := s.replyBefore(prompt)
		if reply >= 0 && s.isGoAhead(prompt) {
			return Plan{Text: s.Messages[reply].Body.Content.Text(), Message: reply}
		}
	}
	return Plan{}
}

// lastPlanCall returns the last plan that a call put before the person, between two messages.
func (s *Session) lastPlanCall(after, before int) (plan Plan, refused bool) {
	id := ""
	for at := after + 1; at < before; at++ {
		for _, block := range s.Messages[at].Body.Content {
			if proposesPlan(block.Name) {
				id = block.ID
				plan = Plan{Text: s.PlanOf(at, block), Message: at}
				refused = false
			} else if id != "" && block.ToolUseID == id {
				refused = block.IsError
			}
		}
	}
	return plan, refused
}

// PlanOf returns the plan that a call of a message puts before the person, or "" for any other call.
func (s *Session) PlanOf(message int, call agent.Block) string {
	if !proposesPlan(call.Name) {
		return ""
	}
	var input struct{ Plan string }
	if json.Unmarshal(call.Input, &input) == nil && input.Plan != "" {
		return input.Plan
	}
	// The agent kept it in a file, which the result quotes.
	for _, m := range s.Messages[message:] {
		for _, block := range m.Body.Content {
			if block.ToolUseID == call.ID && !block.IsError {
				return block.Content.Text()
			}
		}
	}
	return ""
}

func proposesPlan(tool string) bool {
	name := strings.ToLower(strings.ReplaceAll(tool, "_", ""))
	return name == "exitplanmode" || name == "planexit" || name == "createplan"
}

// replyBefore returns the reply that a prompt directly follows, or -1.
func (s *Session) replyBefore(prompt int) int {
	for at := prompt - 1; at >= 0; at-- {
		m := s.Messages[at]
		if isReply(m) {
			return at
		}
		if callsTool(m) || m.Prompt() != "" {
			break
		}
	}
	return -1
}

const (
	// yesWords make an answer of whatever follows them.
	yesWords = " yes yeah yep yup ja oui sí sim да はい 是的 네 "
	// assentWords ask for nothing by themselves.
	assentWords = yesWords + "y ok okay k sure fine good great perfect right correct lgtm approved approve agreed confirmed " +
		"go ahead on do proceed continue resume carry keep going implement apply start try again retry next ship make " +
		"please thanks thank you sounds looks let lets s for to me with and then now so all both it that this the plan option 好 好的 继续 "
)

// isGoAhead reports whether a prompt only lets the agent go on, and so says nothing of the work.
func (s *Session) isGoAhead(prompt int) bool {
	words := strings.FieldsFunc(strings.ToLower(s.Messages[prompt].Prompt()), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	asksForMore := func(word string) bool {
		isChoice := len(word) == 1
		return !isChoice && !strings.Contains(assentWords, " "+word+" ")
	}
	if !slices.ContainsFunc(words, asksForMore) || strings.Contains(yesWords, " "+words[0]+" ") {
		return true
	}
	// In any language, a word or two after a question answer it.
	reply := s.replyBefore(prompt)
	if reply < 0 || len(words) > 2 || len(words[0]) > 24 {
		return false
	}
	said := strings.TrimRight(s.Messages[reply].Body.Content.Text(), " \n*_")
	return strings.HasSuffix(said, "?") || strings.HasSuffix(said, "？")
}
