package mistake

import (
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/tracecore/conversation"
)

// Rule is what a person's sentence asks for.
type Rule struct {
	// Avoid and Prefer are as the sentence spells them, or "".
	Avoid, Prefer string
	// Standing is set where its words make it hold beyond the task at hand.
	Standing bool
}

// thing is a quoted text, or one word with the flags after it.
const thing = "(`[^`]+`|\"[^\"]+\"|'[^']+'|(?:git|npm|pnpm|yarn|go|cargo|docker|kubectl|pip|make|just) [a-z][\\w-]+(?: --?[a-z][\\w-]*)*|[\\w./@-]*\\w(?: --?[a-z][\\w-]*)*)"

var (
	preferred = lazy(`(?i)\b(?:use|run|prefer|using|uses)\s+(?:the\s+)?` + thing)
	avoided   = lazy(`(?i)(?:\b(?:don't|dont|do not|never|stop|shouldn't|should not|must not)\s+(?:ever\s+)?(?:use|run|call|using|running|calling|do)|` +
		`\b(?:instead of|rather than|avoid)(?:\s+(?:using|running))?|(?:,|\band|\bbut|[-–—;])\s*(?:not|never)(?:\s+(?:use|run|call))?|\w\s+not)\s+(?:the\s+)?` + thing)
	// banned is "no" before a command or a piece of code.
	banned = lazy(`(?i)^no (?:more )?` + thing)
	// bannedFlag is "don't commit with --no-verify".
	bannedFlag = lazy(`(?i)^(?:don'?t|do not|never) (?:\w+ ){0,2}(?:with|pass) (--[a-z][\w-]*)`)
	// ranked is "prefer rg over grep".
	ranked = lazy(`(?i)\b(prefer .*) over `)
	// chosen is "podman, not docker".
	chosen = lazy(`(?i)^` + thing + `,? not `)
	reach  = lazy(`(?i)\b(?:from now on|going forward|as a rule|(?:in|for) this (?:repo|repository|project|codebase)(?:[^\w']|$)|` +
		`(?:this|the) (?:repo|repository|project) uses|our convention|we prefer)|^(?:don'?t|do not|no)\b.*\bever\b`)
	// later holds words that may give an order its reach, and the word after them.
	later = lazy(`(?i)\b(?:in (?:the )?future|next time)\W*(\w*)`)
	// breaksHabit is "stop adding comments".
	breaksHabit = lazy(`(?i)^stop \w+ing\b`)
	// habit holds a word that gives an order its reach, and the word after it.
	habit = lazy(`(?i)(?:(?:^|[.,;:!-] |\b(?:we|you|should|must|please) )(?:always|never)|\bwe (?:only )?(?:use|prefer|keep|don't|dont|do not)) ([\w@]+)`)
	// describes has a verb in a form that no order takes.
	describes = lazy(`(?i)(?:always|never) \w+(?:[^s]s|ed)$|keep \w+ing$`)
	// onePlace ties an order to the code in hand.
	onePlace = lazy(`(?i)\bthis (?:function|method|class|test|case|line|component|endpoint|one)\b`)
)

// isStanding tells "never edit it" and "we use pnpm" from "never gets called" and "we use this for billing".
func isStanding(sentence string) bool {
	if onePlace().MatchString(sentence) {
		return false
	}
	for _, m := range habit().FindAllStringSubmatch(sentence, -1) {
		next := strings.ToLower(m[1])
		if !among(next, fillers+" mind need want know get got see seen saw care support") && !describes().MatchString(m[0]) {
			return true
		}
	}
	return saysItsReach(sentence) || breaksHabit().MatchString(sentence)
}

// saysItsReach tells "next time, ask" from "next time the job runs".
func saysItsReach(sentence string) bool {
	m := later().FindStringSubmatch(sentence)
	return reach().MatchString(sentence) || (m != nil && !among(strings.ToLower(m[1]), "a it i the there they this we"))
}

// fillers follow "use" and "not" without naming a thing.
const fillers = "a an it its that this these those them any all our your my one anything something to in on for of sure just here there yet now what be have"

// afterThing are the words of a sentence that may follow a command without being part of it.
const afterThing = fillers + " instead please anymore directly and or not but because unless if when since as at with from ever again so we i you is"

// ReadRule reads a sentence such as "use pnpm, not npm".
func ReadRule(sentence string) Rule {
	sentence = strings.ReplaceAll(sentence, "’", "'")
	sentence = ranked().ReplaceAllString(sentence, "$1, not ")
	rule := Rule{Standing: isStanding(sentence)}
	if m := chosen().FindStringSubmatch(sentence); m != nil && IsProgram(strings.Fields(m[1])[0]) {
		rule.Prefer = named(m[1])
	}
	if m := banned().FindStringSubmatch(sentence); m != nil && (IsProgram(strings.Fields(m[1])[0]) || strings.ContainsAny(m[1], "`@._")) {
		rule.Avoid = named(m[1])
	}
	if m := bannedFlag().FindStringSubmatch(sentence); m != nil {
		rule.Avoid = m[1]
	} else if m := avoided().FindStringSubmatchIndex(sentence); m != nil {
		rule.Avoid = named(sentence[m[2]:m[3]])
		// The pattern may have taken the last letter of the word before.
		start := m[0] + strings.IndexFunc(sentence[m[0]:], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if !strings.HasPrefix(strings.TrimSpace(sentence[start:]), "not ") {
			start = m[0]
		}
		sentence = sentence[:start] + " ; " + sentence[m[1]:]
	}
	if m := preferred().FindStringSubmatch(sentence); m != nil {
		rule.Prefer = named(m[1])
	}
	return rule
}

func named(thing string) string {
	words := strings.Fields(strings.Trim(thing, "`\"'"))
	if strings.HasPrefix(thing, "`") {
		return spaced(words)
	}
	// "npm here" has a word of the sentence where a subcommand could stand.
	for len(words) > 0 && among(strings.ToLower(words[len(words)-1]), afterThing) {
		words = words[:len(words)-1]
	}
	return spaced(words)
}

// IsProgram reports whether a word is known as a developer's command.
func IsProgram(word string) bool {
	return among(word, withSubcommands+" "+lookers+" curl wget rm sudo python python3 node pytest jest vitest eslint prettier black tsc "+spaced(alternatives))
}

// CommandTrigger fires where a command starts with what the rule avoids.
func (r Rule) CommandTrigger() Trigger {
	words := strings.Fields(r.Avoid)
	if names := flags(words); len(names) > 0 {
		command := words[:slices.IndexFunc(words, func(word string) bool { return word[0] == '-' })]
		return onCommand(withFlag(command, names[0]))
	}
	return onCommand(running(words))
}

// textTrigger fires where the avoided text is written into a file of a path's kind.
func (r Rule) textTrigger(file string) Trigger {
	trigger := onFiles(file)
	trigger.Command = pattern.Literal(r.Avoid)
	return trigger
}

// onTool fires at any call of a tool that is neither a shell nor a file's.
func onTool(tool string) (Trigger, bool) {
	general := among(tool, spaced([]string{conversation.Read, conversation.Glob, conversation.List, conversation.Agent, "Grep ExitPlanMode EnterPlanMode AskUserQuestion TodoWrite"}))
	return Trigger{Tools: []string{tool}}, !general
}

// GoesOn reports whether a sentence may have more of a command after the part that was read of it.
func GoesOn(sentence, command string) bool {
	_, rest, _ := strings.Cut(sentence, command)
	if !strings.HasPrefix(rest, " ") {
		return false
	}
	next := strings.ToLower(strings.Fields(rest + " .")[0])
	next = strings.TrimRight(next, ".,;:!")
	return next != "" && !among(next, afterThing+" - – —")
}
