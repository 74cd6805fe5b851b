package mistake

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trace/trace/lessons/internal/talk"
	"github.com/trace/trace/tracecore/conversation"
)

const (
	// longestCorrection tells a correction from a new task.
	longestCorrection = 400
	// correctionReach is how many steps before or after its words the corrected call may be.
	correctionReach = 12
)

var (
	refusal  = lazy(`(?i)^(?:error: )?(?:the )?user (?:doesn't want to proceed|(?:has )?(?:rejected|denied|declined|cancell?ed))|rejected by (?:the )?user|^\[?operation cancell?ed`)
	feedback = lazy(`(?is)(?:the user said|reason for the rejection|following feedback|user feedback|user's reason):\s*(.*?)(?:\n\nNote:|<system-reminder>|$)`)
	objects  = lazy(`(?i)^\W*(?:no|nope|stop|wait|wrong|don'?t|do not|never|not that|please (?:don'?t|do not|use|stop)|actually|use|always)\b`)
	// opening is what a correction starts with, before it says anything.
	opening = lazy(`(?i)^(?:(?:no+|nope|wait|stop|wrong|actually|hmm+|ok(?:ay)?|please)\s*[,.!:;–—-]+\s*|please\s+)+`)
	// passing words make a remark hold only for the moment.
	passing = lazy(`(?i)\b(?:for now|not yet|yet|this time|right now|later|hold on|one sec|let me|i'll|i will|i already|already|never ?mind|first)\b|\?\s*$`)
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
		words = oneLine(words)
		if len(strings.Fields(words)) < 2 || len(words) > longestCorrection {
			continue
		}
		around := neighbours{refused: refused, before: callsOfTurnBefore(steps[:i]), after: steps[i+1 : min(len(steps), i+1+correctionReach)]}
		if s, ok := correction(words, around); ok {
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

// neighbours are the calls that a person's words may be about.
type neighbours struct {
	refused       *talk.Step
	before, after []*talk.Step
}

func correction(words string, around neighbours) (Sighting, bool) {
	rule := ReadRule(words)
	if passing().MatchString(words) && !rule.Standing {
		return Sighting{}, false
	}
	said := sentence(opening().ReplaceAllString(words, ""))
	if len(strings.Fields(said)) < 2 {
		return Sighting{}, false
	}
	s := Sighting{Needed: 1, ByPerson: true, Evidence: "the person said: " + words}
	s.Summary = strings.TrimSuffix(firstSentence(said), ".")
	s.Solution = "Do as the person asked: " + said
	s.Tag = "origin:person"
	if around.refused != nil {
		around.before = slices.Insert(around.before, 0, around.refused)
	}
	isCorrection := around.refused != nil || objects().MatchString(words) || rule.Standing || (rule.Avoid != "" && rule.Prefer != "")
	if !isCorrection || len(around.before) == 0 {
		return Sighting{}, false
	}
	call, subject, trigger, ok := corrected(rule, around)
	if ok {
		s.Key = "person " + subject
		s.Calls = []string{call.Call}
		s.Wasted = call.Tokens
		s.Problem = fmt.Sprintf("A person corrected the agent for %s.", subject)
		s.Trigger = trigger
		return s, true
	}
	// With no call to tie it to, only a standing rule is worth telling every session.
	s.Key = "person " + strings.ToLower(s.Summary)
	s.Problem = "A person had to tell the agent this rule."
	startsAsRule := objects().MatchString(words) || strings.HasPrefix(strings.ToLower(words), "we ")
	return s, rule.Standing && (startsAsRule || around.refused != nil)
}

// corrected finds the call that a rule is against, and the trigger that finds its like.
func corrected(rule Rule, around neighbours) (call *talk.Step, subject string, trigger Trigger, ok bool) {
	if rule.Avoid == "" && rule.Prefer != "" {
		rule.Avoid = replacedBy(rule.Prefer, around)
	}
	for _, call := range around.before {
		if rule.Avoid == "" {
			break
		}
		if trigger := rule.CommandTrigger(); trigger.firesAt(call.Command) {
			return call, "running `" + rule.Avoid + "`", trigger, true
		}
		for _, file := range call.Files {
			if trigger := rule.textTrigger(file.Path); regexp.MustCompile(trigger.Command).MatchString(file.Written) && rule.namesCode() {
				return call, "writing `" + rule.Avoid + "`", trigger, true
			}
		}
	}
	if around.refused == nil {
		return nil, "", Trigger{}, false
	}
	subject, trigger, ok = likeOf(around.refused)
	return around.refused, subject, trigger, ok
}

// namesCode tells a rule about code from a choice of names or words in one task.
func (r Rule) namesCode() bool { return r.Standing || strings.ContainsAny(r.Avoid, "._(") }

// replacedBy returns the program before a correction that the preferred one replaces, or "".
func replacedBy(preferred string, around neighbours) string {
	program := strings.Fields(preferred)[0]
	for _, step := range around.before {
		wrong, ok := parse(step.Command)
		if !ok {
			continue
		}
		if areAlternatives(wrong.words[0], program) {
			return wrong.words[0]
		}
		for _, later := range around.after {
			right, ok := parse(later.Command)
			if !ok || right.words[0] != program {
				continue
			}
			if fix, ok := compare(wrong, right); ok {
				return fix.subject
			}
		}
	}
	return ""
}

// likeOf returns the trigger for calls like one that a person refused.
func likeOf(call *talk.Step) (subject string, trigger Trigger, ok bool) {
	if call.Command != "" {
		c, ok := parse(call.Command)
		if !ok {
			return "", Trigger{}, false
		}
		job := head(c.words)
		return "running `" + spaced(job) + "`", onCommand(running(job)), true
	}
	if conversation.WritesFiles(call.Tool) && len(call.Files) > 0 {
		name := path.Base(call.Files[0].Path)
		trigger = onFiles(name)
		trigger.Path = "(^|/)" + regexp.QuoteMeta(name) + "$"
		return "changing " + name, trigger, true
	}
	trigger, ok = onTool(call.Tool)
	return "calling " + call.Tool, trigger, ok
}

// sentence gives a text a capital and a full stop.
func sentence(s string) string {
	if s == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(s)
	if !IsProgram(strings.Fields(s)[0]) {
		s = string(unicode.ToUpper(first)) + s[size:]
	}
	return strings.TrimRight(s, ".! ") + "."
}

func firstSentence(s string) string {
	first, _, _ := strings.Cut(s, ". ")
	return first
}
