package mistake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/talk"
)

var (
	// misuse is what a program says when it was started wrongly, or in the wrong surroundings.
	misuse = lazy(`(?i)command not found|: not found$|failed to run command|not recognized as|(?:unknown|unrecognized|invalid|illegal|unexpected|unsupported) ` +
		`(?:shorthand )?(?:option|flag|argument|command|subcommand|protocol|url type)|flag provided but not defined|no rule to make target|missing script|` +
		`no such (?:option|command|task)|no module named|cannot find module|externally.managed|not a git repository|no upstream|editor unset|no configuration file|` +
		`go\.mod file not found|build constraints exclude|could not (?:find|read) .?(?:cargo\.toml|package\.json)|not installed`)
	noProgram = lazy(`command not found|: not found$|not recognized as`)
	// demand may be misuse too, but is also what the code under test says.
	demand = lazy(`(?i)permission denied|operation not permitted|\bEACCES|must be (?:set|run|specified)|is not set|is required|requires |timed out|` +
		`parameter (?:null or )?not set|unbound variable|(?-i:KeyError: '[A-Z]+_[A-Z_]+')`)
	// ordinaryWork is a test or a compiler that objects to code in the making.
	ordinaryWork = lazy(`(?m)^\s*(?:--- FAIL|FAIL\b|FAILED\b|not ok\b|panic:|Traceback \(|error(?:\[E\d+\]| TS\d+))|AssertionError|SyntaxError|\b[1-9]\d* (?:failed|failing)\b|^\S+\.\w+[:(]\d+[:,]\d+`)
	// chance is a failure that nothing in the command causes.
	chance = lazy(`(?i)connection (?:reset|refused)|\bECONN|could not resolve host|\bENOTFOUND|rate limit|\b50[234]\b|temporar|try again|` +
		`<tool_use_error>|## Lesson: |interrupted|doesn't want to proceed`)
	// circumstance is the state of files or branches at one moment. The same command is right at another.
	circumstance = lazy(`(?i)already (?:exists|in use)|did not match any|no such file|can't open file|(?:is|not) a directory|omitting directory|not empty|` +
		`would be overwritten|not staged|unstaged changes|nothing (?:added )?to commit|\[rejected\]|divergent|conflict|index\.lock`)
	// bareStatus is an agent's line about the exit status.
	bareStatus = lazy(`(?i)^(?:<shellId:.*|(?:command )?exit(?:ed with)? (?:code|status):? \d+)$`)
	complaint  = lazy(`(?i)error\b|\b(?:err!|fatal|fail|cannot|can't|invalid|denied|unable|missing|not )`)
)

// failed goes by the status. Where the line hides that, only a program's own words about its use count.
func failed(step *talk.Step, c command) bool {
	if step.Failed {
		return true
	}
	lines := strings.Split(strings.TrimSpace(step.Output), "\n")
	const brief = 12
	return c.hidden && len(lines) <= brief && slices.ContainsFunc(lines, blamesCommand)
}

// worked reports whether a command is known to have done its job, after another failed for a reason.
func worked(step *talk.Step, c command, reason string) bool {
	if !step.Answered || failed(step, c) {
		return false
	}
	// Without a status, only a complaint about the command's use is known to be gone.
	return !c.hidden || (blamesCommand(reason) && !ordinaryWork().MatchString(step.Output))
}

func blamesCommand(line string) bool { return misuse().MatchString(line) || demand().MatchString(line) }

// unsetVariable is a failure of tests that lies in how they were started.
var unsetVariable = lazy(`\b[A-Z]+_[A-Z_]+\b.* (?:must be set|is not set|is required)|KeyError: '[A-Z]+_[A-Z_]+'`)

// stateful programs fail for the state of files, branches or processes, unless they say that they were misused.
const stateful = "git chmod cp kill ln mkdir mv pgrep pkill rm rmdir tar touch unzip"

// wasMisused reports whether another command could have spared a failure.
func wasMisused(step *talk.Step, c command, earlier []*talk.Step) bool {
	reason := reasonOf(step.Output)
	switch {
	case !failed(step, c), reason == "", chance().MatchString(step.Output):
		return false
	case runsOwnCode(c, earlier):
		return noProgram().MatchString(reason)
	case unsetVariable().MatchString(reason):
		return true
	case misuse().MatchString(reason):
		return !ordinaryWork().MatchString(reason)
	case among(c.words[0], stateful) && !c.runsGitHooks():
		return false
	}
	return !ordinaryWork().MatchString(step.Output) && !circumstance().MatchString(step.Output)
}

// reasonOf picks the line of an output that says what went wrong.
func reasonOf(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if line != "" && !bareStatus().MatchString(line) {
			lines = append(lines, line)
		}
	}
	for _, tells := range []*regexp.Regexp{misuse(), demand(), complaint()} {
		if i := slices.IndexFunc(lines, tells.MatchString); i >= 0 {
			return lines[i]
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return lines[0]
}
