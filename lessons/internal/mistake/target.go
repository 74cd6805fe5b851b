package mistake

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/lessons/internal/talk"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/shellcmd"
)

// target is the call that a remark is against.
type target struct {
	call    *talk.Step
	subject string
	trigger Trigger
	// summary, unless it is "", says the rule better than the person's words.
	summary string
	// doubtful is set where the words may hold for one task only.
	doubtful bool
}

// avoidedCall finds the command or the text that a remark names as wrong.
func avoidedCall(r remark, around neighbours) (target, bool) {
	if r.Avoid == "" || (around.refused == nil && !r.isObjection()) {
		return target{}, false
	}
	for _, call := range around.before {
		if trigger := r.CommandTrigger(); trigger.firesAt(call.Command) {
			return target{call: call, subject: "running `" + r.Avoid + "`", trigger: trigger}, true
		}
		for _, file := range call.Files {
			trigger := r.textTrigger(file.Path)
			if r.namesCode() && regexp.MustCompile(trigger.Command).MatchString(file.Written) {
				return target{call: call, subject: "writing `" + r.Avoid + "`", trigger: trigger}, true
			}
		}
	}
	return target{}, false
}

// namesCode tells a rule about code from a choice of names, fields or numbers in one task.
func (r Rule) namesCode() bool {
	owner, _, _ := strings.Cut(r.Avoid, ".")
	isOtherField := strings.HasPrefix(r.Prefer, owner+".")
	isNumber := unicode.IsDigit(rune(r.Avoid[0]))
	isPath := strings.Contains(r.Avoid, "/") && path.Ext(r.Avoid) != ""
	return r.Standing || (strings.ContainsAny(r.Avoid, ".(@ ") && !isOtherField && !isNumber && !isPath)
}

// replacedCommand finds a command that the agent ran again with a program or flag that the person named,
// or whose program the person asked to replace.
func replacedCommand(r remark, around neighbours) (target, bool) {
	for _, call := range around.before {
		wrong, ok := parse(call.Command)
		if !ok {
			continue
		}
		fix, ok := redone(r, wrong, around.after)
		preferred, _, _ := strings.Cut(r.Prefer, " ")
		asksForOther := r.isObjection() && areAlternatives(wrong.words[0], preferred) && !GoesOn(r.said, r.Prefer)
		if !ok && asksForOther {
			fix = replacement(wrong.words[:1], []string{preferred})
			ok = true
		}
		if ok {
			return target{call: call, subject: "running `" + fix.subject + "`", trigger: fix.trigger, summary: fix.summary}, true
		}
	}
	return target{}, false
}

func redone(r remark, wrong command, after []*talk.Step) (change, bool) {
	for _, later := range after {
		right, ok := parse(later.Command)
		if !ok {
			continue
		}
		newFlags := without(flags(right.words), flags(wrong.words))
		if r.Standing && len(newFlags) > 0 && r.names(newFlags[0]) {
			return otherFlags(wrong, right)
		}
		added := without(head(right.words), wrong.words)
		if len(added) == 0 || !r.names(path.Base(added[0])) {
			continue
		}
		if fix, ok := wrapped(wrong, right); ok {
			return fix, true
		}
		if fix, ok := otherProgram(wrong, right); ok && (r.isObjection() || IsProgram(added[0])) {
			return fix, true
		}
	}
	return change{}, false
}

// forbiddenStep finds the command of "don't push" or "never amend".
func forbiddenStep(r remark, around neighbours) (target, bool) {
	m := bannedStep().FindStringSubmatch(r.said)
	if m == nil {
		return target{}, false
	}
	verb := strings.ToLower(m[1])
	for _, call := range around.before {
		for _, c := range shellcmd.Commands(call.Command) {
			if len(c.Words) == 0 {
				continue
			}
			job := head(c.Words)
			flag := slices.IndexFunc(c.Words, func(word string) bool { return word == "--"+verb || (r.names("force") && among(word, "-f --force")) })
			switch {
			case flag >= 0:
				return target{call: call, subject: "running `" + spaced(job) + " " + c.Words[flag] + "`", trigger: onCommand(withFlag(job, c.Words[flag]))}, true
			case slices.Contains(job, verb):
				return target{call: call, subject: "running `" + spaced(job) + "`", trigger: onCommand(running(job))}, true
			}
		}
	}
	return target{}, false
}

// protectedFile finds a file that the person names as one to leave alone.
func protectedFile(r remark, around neighbours) (target, bool) {
	if !keepsOff().MatchString(r.said) || !r.isObjection() {
		return target{}, false
	}
	for _, call := range around.before {
		for _, file := range call.Files {
			if name := path.Base(file.Path); conversation.WritesFiles(call.Tool) && r.names(name) {
				return target{call: call, subject: "changing " + name, trigger: onFile(name)}, true
			}
		}
	}
	return target{}, false
}

// refusedCall takes a reason as being against all calls like the refused one. Most reasons are about one task, and so doubtful.
func refusedCall(r remark, around neighbours) (target, bool) {
	if around.refused == nil {
		return target{}, false
	}
	t := target{call: around.refused}
	var ok bool
	t.subject, t.trigger, ok = likeOf(around.refused)
	switch {
	case !conversation.WritesFiles(t.call.Tool):
		program, _, _ := strings.Cut(r.Prefer, " ")
		t.doubtful = !r.Standing && !forbids().MatchString(r.said) && !IsProgram(program)
	case keepsOff().MatchString(r.said):
	case r.isWorkRule() && len(t.call.Files) > 0:
		t.subject = "breaking the rule “" + gist(r.said) + "”"
		t.trigger = onFiles(t.call.Files[0].Path)
	default:
		t.doubtful = true
	}
	return t, ok
}

func onFile(name string) Trigger {
	trigger := onFiles(name)
	trigger.Path = "(^|/)" + regexp.QuoteMeta(name) + "$"
	return trigger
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
		return "changing " + name, onFile(name), true
	}
	trigger, ok = onTool(call.Tool)
	return "calling " + call.Tool, trigger, ok
}
