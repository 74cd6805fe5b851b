package mistake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/talk"
)

// correctionReach is how many steps before or after its words the corrected call may be.
const correctionReach = 12

var (
	refusal  = lazy(`(?i)^(?:error: )?(?:the )?user (?:doesn't want to proceed|(?:has )?(?:rejected|denied|declined|cancell?ed))|rejected by (?:the )?user|^\[?operation cancell?ed`)
	feedback = lazy(`(?is)(?:the user said|reason for the rejection|following feedback|user feedback|user's reason):\s*(.*?)(?:\n\nNote:|<system-reminder>|$)`)
)

// corrections finds what a person said against a call: in the chat, or as the reason for refusing it.
func corrections(steps []*talk.Step) []Sighting {
	var found []Sighting
	for i, step := range steps {
		words := step.Prompt
		var refused *talk.Step
		if isRefused(step) {
			refused = step
			if m := feedback().FindStringSubmatch(step.Output); m != nil {
				words = m[1]
			}
		} else if i > 0 && isRefused(steps[i-1]) && objects().MatchString(words) {
			refused = steps[i-1]
		}
		r := readRemark(words)
		if !r.mayLast() {
			continue
		}
		around := neighbours{refused: refused, before: callsOfTurnBefore(steps[:i]), after: callsOfTurnAfter(steps[i+1:])}
		if refused != nil {
			around.before = slices.Insert(around.before, 0, refused)
		}
		if s, ok := correction(r, around); ok {
			s.Time = step.Time
			found = append(found, s)
		}
	}
	return found
}

func isRefused(step *talk.Step) bool {
	return step.Failed && refusal().MatchString(strings.ReplaceAll(step.Output, "’", "'"))
}

// callsOfTurnBefore returns the latest calls up to the prompt before, latest first.
func callsOfTurnBefore(steps []*talk.Step) []*talk.Step {
	var calls []*talk.Step
	for _, step := range slices.Backward(steps) {
		if step.Prompt != "" || len(calls) == correctionReach {
			break
		}
		calls = append(calls, step)
	}
	return calls
}

func callsOfTurnAfter(steps []*talk.Step) []*talk.Step {
	steps = steps[:min(len(steps), correctionReach)]
	if end := slices.IndexFunc(steps, func(s *talk.Step) bool { return s.Prompt != "" }); end >= 0 {
		return steps[:end]
	}
	return steps
}

// neighbours are the calls that a person's words may be about.
type neighbours struct {
	refused       *talk.Step
	before, after []*talk.Step
}

func correction(r remark, around neighbours) (Sighting, bool) {
	if len(around.before) == 0 {
		return Sighting{}, false
	}
	s := Sighting{Needed: 1, ByPerson: true, Evidence: "the person said: " + r.words}
	s.Summary = gist(r.said)
	s.Solution = "Do as the person asked: " + sentence(r.said)
	s.Tag = "origin:person"
	for _, find := range []func(remark, neighbours) (target, bool){avoidedCall, replacedCommand, forbiddenStep, protectedFile, refusedCall} {
		t, ok := find(r, around)
		if !ok {
			continue
		}
		s.Key = "person " + t.subject
		s.Calls = []string{t.call.Call}
		s.Wasted = t.call.Tokens
		s.Problem = fmt.Sprintf("A person corrected the agent for %s.", t.subject)
		s.Trigger = t.trigger
		if t.summary != "" {
			s.Summary = t.summary
			s.Solution = fmt.Sprintf("%s. The person said: %s", t.summary, r.words)
		}
		if t.doubtful {
			// It is a rule once the person has had to say it again.
			s.Key += " " + strings.ToLower(s.Summary)
			s.Needed = 2
		}
		return s, true
	}
	// With no call to tie it to, only a standing rule about the work is worth telling every session.
	s.Key = "person " + strings.ToLower(s.Summary)
	s.Problem = "A person had to tell the agent this rule."
	return s, r.isWorkRule() && (around.refused != nil || startsAsRule().MatchString(r.said))
}

var startsAsRule = lazy(`(?i)^(?:no|don'?t|do not|never|always|stop|use|we|you (?:should|must)|from now on|going forward|next time|in (?:the )?future|in this \w+,? (?:we|always|never|use))\b`)
