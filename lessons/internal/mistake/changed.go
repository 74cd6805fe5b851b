package mistake

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/talk"
)

// retryReach is how many calls after a failure may hold the command that worked.
const retryReach = 8

// changedCommands finds a command that failed, with the changed command that then worked.
func changedCommands(steps []*talk.Step) []Sighting {
	var found []Sighting
	// Of several tries before one fix, the first is the habit.
	fixedAt := -1
	for i, step := range steps {
		wrong, ok := parse(step.Command)
		if !ok || !wasMisused(step, wrong, steps[:i]) {
			continue
		}
		later := steps[i+1 : min(len(steps), i+1+retryReach)]
		reason := reasonOf(step.Output)
		fix, n, ok := findFix(wrong, reason, later)
		if !ok || i+1+n == fixedAt || !fix.answers(step.Output) {
			continue
		}
		fixedAt = i + 1 + n
		found = append(found, Sighting{
			Key: "command " + fix.key, Time: step.Time, Calls: []string{step.Call}, Needed: fix.sessionsNeeded(reason), Wasted: tokensOf(steps[i : i+1+n]),
			Evidence: fmt.Sprintf("`%s` failed, then `%s` worked", oneLine(step.Command), oneLine(later[n].Command)),
			Wording: Wording{
				Summary: fix.summary, Trigger: fix.trigger, Tag: "tool:" + path.Base(wrong.words[0]),
				Problem:  fmt.Sprintf("`%s` failed: %s", fix.subject, reason),
				Solution: fmt.Sprintf("%s. This worked: `%s`", fix.summary, oneLine(fix.example)),
			},
		})
	}
	return found
}

// change is how a command that worked differs from one that failed.
type change struct {
	key, summary string
	// subject is the part of the failed command that matters, and trigger finds it where it lacks the fix.
	subject string
	trigger Trigger
	example string
	// dropped is a flag that was left out.
	dropped string
	// doubtful is set where one session may show only a slip, or the state of one checkout.
	doubtful bool
	addsFlag bool
}

// answers reports whether a failure named the flag that the change leaves out.
func (c change) answers(output string) bool {
	name := strings.TrimLeft(c.dropped, "-")
	if name == "" {
		return true
	}
	// Of several letters after one dash, a program quotes the one that it does not know.
	return holdsWord(output, name) || holdsWord(output, c.dropped) || strings.Contains(output, "-- '"+name[:1]+"'")
}

func (c change) sessionsNeeded(reason string) int {
	if c.doubtful || (c.addsFlag && !blamesCommand(reason)) {
		return 2
	}
	return 1
}

// findFix returns the first change that worked, and its place among the later steps.
func findFix(wrong command, reason string, later []*talk.Step) (change, int, bool) {
	var between [][]string
	for n, step := range later {
		if step.Writes() || step.Prompt != "" {
			break // The cause may have been in a file, or the person's to mend.
		}
		right, ok := parse(step.Command)
		if !ok || !worked(step, right, reason) {
			continue
		}
		if overrides(wrong, right) {
			break // Getting round a check is no habit to teach.
		}
		right.before = slices.Concat(between, right.before)
		if fix, ok := compare(wrong, right); ok {
			fix.example = cmp.Or(fix.example, step.Command)
			return fix, n, true
		}
		if slices.Equal(head(wrong.words), head(right.words)) {
			break // Only a path or a name was wrong.
		}
		between = append(between, right.words)
	}
	return change{}, 0, false
}

// overrides reports whether a command worked only by force, or with a check switched off.
func overrides(wrong, right command) bool {
	return slices.ContainsFunc(without(right.words, wrong.words), func(word string) bool {
		switchesOff := strings.HasPrefix(word, "--force") || strings.HasPrefix(word, "--no-verify") || strings.HasPrefix(word, "--dangerous")
		isGitsForce := right.words[0] == "git" && among(word, "-f -n -D --hard")
		return switchesOff || isGitsForce || among(word, "sudo doas --insecure --no-check-certificate --break-system-packages --no-gpg-sign")
	})
}

// compare tries the kinds of change in turn.
func compare(wrong, right command) (change, bool) {
	for _, kind := range []func(wrong, right command) (change, bool){wrapped, aimed, otherProgram, otherFlags, withVariable, prepared} {
		if fix, ok := kind(wrong, right); ok {
			return fix, true
		}
	}
	return change{}, false
}

// wrapped is pytest that became uv run pytest.
func wrapped(wrong, right command) (change, bool) {
	start := 0
	if len(wrong.words) > 2 && wrong.words[1] == "-m" {
		start = 2
	}
	job := head(wrong.words[start:])
	at := slices.Index(right.words, job[0])
	if at <= 0 || slices.Equal(wrong.words[:start], right.words[:at]) || !slices.Equal(head(right.words[at:]), job) || among(right.words[at-1], "install add get -v which") {
		return change{}, false
	}
	return replacement(wrong.words[:start+1], right.words[:at+1]), true
}

// aimed is make docs that became make -C site docs, or pnpm test that became pnpm --filter web test.
func aimed(wrong, right command) (change, bool) {
	job := head(wrong.words)
	added := len(right.words) - len(wrong.words)
	if len(job) < 2 || added < 1 || added > 2 || right.words[0] != job[0] {
		return change{}, false
	}
	isAimed := strings.HasPrefix(right.words[1], "-") && !among(right.words[1], narrowing) && slices.Equal(right.words[1+added:], wrong.words[1:])
	return replacement(job, right.words[:added+len(job)]), isAimed
}

func replacement(wrong, right []string) change {
	return change{
		key: spaced(wrong) + " -> " + spaced(right), subject: spaced(wrong), trigger: onCommand(running(wrong)),
		summary: fmt.Sprintf("Run `%s`, not `%s`", spaced(right), spaced(wrong)),
	}
}

// alternatives lists programs that do the same work.
var alternatives = []string{
	"npm pnpm yarn bun", "npx pnpm bunx yarn", "pip pip3 uv poetry pipx conda", "python python3 uv", "docker docker-compose podman",
	"make just task mise", "jest vitest mocha", "gradle ./gradlew", "mvn ./mvnw", "terraform tofu", "black ruff", "eslint biome", "prettier biome",
}

func areAlternatives(a, b string) bool {
	return a != b && slices.ContainsFunc(alternatives, func(group string) bool { return among(a, group) && among(b, group) })
}

// otherProgram is npm install that became pnpm install, or make test that became make check.
func otherProgram(wrong, right command) (change, bool) {
	a := wrong.words
	b := right.words
	if a[0] == b[0] {
		a = unwrapped(a)
		b = unwrapped(b)
	}
	if slices.Equal(head(a), head(b)) || !subcommand().MatchString(path.Base(b[0])) {
		return change{}, false
	}
	if a[0] == b[0] {
		// Of git's or go's subcommands, no two do the same job.
		runsTargets := among(a[0], "make just task mise npm pnpm yarn bun") && !among(head(b)[len(head(b))-1], "install i ci add help run")
		sameRest := slices.Equal(a[len(head(a)):], b[len(head(b)):])
		return replacement(head(a), head(b)), runsTargets && sameRest && len(head(a)) > 1 && len(head(b)) > 1 && isSameJob(head(a), head(b))
	}
	shared := 0
	for shared < min(len(a), len(b))-1 && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	similar := areAlternatives(a[0], b[0]) || path.Base(a[0]) == path.Base(b[0]) || strings.HasPrefix(b[0], a[0])
	switch {
	case shared == len(a)-1 && (similar || (shared > 0 && len(a) == len(b) && !among(b[0], "chmod mkdir rm touch"))):
		return replacement(a[:1], b[:len(b)-shared]), len(b)-shared <= 3
	case similar && (len(head(a)) == 1 || shared > 0 || isSameJob(head(a), head(b))):
		return replacement(a[:1], b[:1]), true
	}
	return change{}, false
}

// isSameJob reports whether two heads end in words that name one kind of work.
func isSameJob(a, b []string) bool {
	x := a[len(a)-1]
	y := b[len(b)-1]
	kinds := []string{"test tests check spec unit verify", "lint check vet", "build compile all", "fmt format", "dev start serve", "install i ci add sync"}
	return strings.Contains(x, y) || strings.Contains(y, x) || slices.ContainsFunc(kinds, func(kind string) bool { return among(x, kind) && among(y, kind) })
}

// narrowing flags run less of the work, or print more or less of it. They mend nothing.
const narrowing = "-v -vv --verbose --debug -q --quiet --silent --loglevel -n --dry-run -k -run -skip --ignore --deselect --exclude --grep --testNamePattern"

// otherFlags is a flag that had to be left out, or added.
func otherFlags(wrong, right command) (change, bool) {
	job := head(wrong.words)
	if !slices.Equal(job, head(right.words)) {
		return change{}, false
	}
	dropped := without(flags(wrong.words), flags(right.words))
	added := without(flags(right.words), flags(wrong.words))
	added = without(added, strings.Fields(narrowing))
	switch {
	case len(dropped) == 1 && len(added) <= 1 && len(right.words) >= len(wrong.words)-2:
		fix := change{
			key: spaced(job) + " without " + dropped[0], subject: spaced(job) + " " + dropped[0],
			trigger: onCommand(withFlag(job, dropped[0])),
			summary: fmt.Sprintf("Do not give `%s` to `%s`", dropped[0], spaced(job)),
			dropped: dropped[0], doubtful: !strings.HasPrefix(dropped[0], "--"),
		}
		if len(added) == 1 {
			fix.summary = fmt.Sprintf("Give `%s` `%s`, not `%s`", spaced(job), added[0], dropped[0])
		}
		return fix, true
	case len(dropped) == 0 && len(added) > 0 && len(added) <= 2 && len(without(wrong.words, right.words)) == 0:
		return change{
			key: spaced(job) + " with " + added[0], subject: spaced(job),
			trigger: onCommand(`^(?!.* ` + regexp.QuoteMeta(added[0]) + `)` + running(job)),
			summary: fmt.Sprintf("Run `%s` with `%s`", spaced(job), spaced(added)), addsFlag: true,
		}, true
	}
	return change{}, false
}

// withVariable is a variable that had to be set.
func withVariable(wrong, right command) (change, bool) {
	job := head(wrong.words)
	added := without(right.variables, wrong.variables)
	if len(added) == 0 || !slices.Equal(job, head(right.words)) {
		return change{}, false
	}
	return change{
		key: spaced(job) + " with " + added[0], subject: spaced(job),
		trigger: onLineWithout(added[0]+"=", job),
		summary: fmt.Sprintf("Set `%s` for `%s`", added[0], spaced(job)),
	}, true
}

// prepared is the same command, after another that it needs.
func prepared(wrong, right command) (change, bool) {
	needed := slices.DeleteFunc(slices.Clone(right.before), func(words []string) bool {
		ranBefore := slices.ContainsFunc(wrong.before, func(other []string) bool { return slices.Equal(other, words) })
		return ranBefore || among(words[0], lookers+" chmod kill pkill mkdir rm sleep touch")
	})
	if !slices.Equal(wrong.words, right.words) || len(needed) != 1 {
		return change{}, false
	}
	job := head(wrong.words)
	first := head(needed[0])
	setsSurroundings := among(first[0], "cd source .")
	if setsSurroundings {
		first = needed[0]
	}
	// A way back to the root of this checkout holds for no other.
	if first[0] == "cd" && (len(first) != 2 || strings.ContainsAny(first[1][:min(1, len(first[1]))], "/.~$-")) {
		return change{}, false
	}
	return change{
		key: spaced(job) + " after " + spaced(first), subject: spaced(job),
		trigger: onLineWithout(Spelling(first), job),
		summary: fmt.Sprintf("Run `%s` before `%s`", spaced(first), spaced(job)),
		example: spaced(needed[0]) + " && " + spaced(right.words), doubtful: !setsSurroundings,
	}, true
}
