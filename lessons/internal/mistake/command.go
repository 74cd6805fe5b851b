package mistake

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/shellcmd"
)

const (
	// lookers print what files or servers hold, so neither their words nor their status tell of a mistake.
	lookers = `[ ack ag awk bat cat cut diff echo egrep fd file find grep head jq less ls nl printf pwd rg sed sort stat
		tail tee test tr tree uniq wc which xargs yq`
	// scaffolding does none of a line's work.
	scaffolding  = `. : cd exit export false popd pushd set sleep source true unset`
	interpreters = `bash node php python python3 ruby sh`
)

// command is the work of a shell line.
type command struct {
	// words are those of the last command that is neither scaffolding nor a looker, with its wrappers.
	words []string
	// before lists the commands that prepare it, such as cd and export.
	before [][]string
	// variables are the names that the line sets for it.
	variables []string
	// hidden is set where the line's status is that of a later command, as in a pipe.
	hidden bool
}

var assignment = lazy(`(?:^|[\s;&(])([A-Z][A-Z0-9_]*)=`)

// parse gives false for a line that only looks at things.
func parse(line string) (command, bool) {
	var all [][]string
	for _, found := range shellcmd.Commands(line) {
		isInner := len(all) > 0 && endsWith(all[len(all)-1], found.Words)
		switch {
		case len(found.Words) == 0:
		case !isInner:
			all = append(all, found.Words)
		case among(all[len(all)-1][0], "env nice nohup time timeout gtimeout"):
			all[len(all)-1] = found.Words // Such a wrapper is no part of the job.
		}
	}
	for i, words := range slices.Backward(all) {
		if program := path.Base(words[0]); among(program, lookers) || among(program, scaffolding) || onlyLooks(words) {
			continue
		}
		c := command{words: words, before: all[:i], hidden: i < len(all)-1}
		for _, m := range assignment().FindAllStringSubmatch(line, -1) {
			c.variables = append(c.variables, m[1])
		}
		return c, true
	}
	return command{}, false
}

// runsGitHooks finds a command whose failure may be the word of a project's own check.
func (c command) runsGitHooks() bool {
	return len(c.words) > 1 && c.words[0] == "git" && among(c.words[1], "commit push")
}

func onlyLooks(words []string) bool {
	if len(words) < 2 {
		return false
	}
	if slices.Contains(words, "--help") || slices.Contains(words, "--version") || among(words[1], "help version doc") {
		return true
	}
	switch words[0] {
	case "git":
		return among(words[1], "blame diff grep log show status ls-files")
	case "docker", "kubectl":
		return words[1] == "logs"
	}
	return false
}

func endsWith(words, end []string) bool {
	return len(end) < len(words) && slices.Equal(words[len(words)-len(end):], end)
}

// unwrapped returns the command that a wrapper runs, or else the words as they are.
func unwrapped(words []string) []string {
	if inner, ok := shellcmd.Unwrap(words); ok && inner.Start < len(words) {
		return words[inner.Start:]
	}
	return words
}

var subcommand = lazy(`^[a-z][a-z0-9:_-]*$`)

// head is the program with its subcommands, which name the job.
func head(words []string) []string {
	if inner := unwrapped(words); len(inner) < len(words) {
		return words[:len(words)-len(inner)+len(head(inner))]
	}
	most := 1
	switch {
	case among(words[0], "gh aws az gcloud"), len(words) > 1 && among(words[1], "run exec compose mod tool workspace"):
		most = 3
	case among(path.Base(words[0]), withSubcommands):
		most = 2
	case len(words) > 2 && words[1] == "-m":
		return words[:3]
	case len(words) > 1 && among(words[0], interpreters) && path.Ext(words[1]) != "":
		return words[:2]
	}
	n := 1
	for n < min(most, len(words)) && subcommand().MatchString(words[n]) {
		n++
	}
	return words[:n]
}

// withSubcommands do different jobs by their first operand.
const withSubcommands = `apt apt-get bazel brew bun bundle bunx cargo composer conda deno docker docker-compose dotnet gem git go golangci-lint
	gradle gradlew helm just kubectl make mise mix mvn npm npx nx pip pip3 pnpm podman poetry rails rake ruff task terraform turbo uv uvx yarn`

func flags(words []string) []string {
	var names []string
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); len(name) > 1 && name[0] == '-' && name != "--" {
			names = append(names, name)
		}
	}
	return names
}

// without returns the items of a list that another lacks.
func without(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(other, item) })
}

// Spelling returns the pattern of some words with any white space between them.
func Spelling(words []string) string {
	return strings.ReplaceAll(pattern.Literal(strings.Join(words, " ")), " ", `\s+`)
}

// endOfWord follows a whole word of a command.
const endOfWord = `(?:\s|$)`

// running returns the pattern of a command that starts with some words.
func running(words []string) string { return regexp.QuoteMeta(spaced(words)) + endOfWord }

// withFlag returns the pattern of a command that has a flag anywhere after its first words.
func withFlag(words []string, flag string) string {
	start := `\S+`
	if len(words) > 0 {
		start = regexp.QuoteMeta(spaced(words))
	}
	return start + `(?: .*)? ` + regexp.QuoteMeta(flag) + `(?:[\s=]|$)`
}

// onCommand fires at any command of a line, behind wrappers such as sudo too.
func onCommand(expression string) Trigger {
	return Trigger{Tools: []string{conversation.Bash}, Command: expression, Target: lesson.Shell}
}

// onLineWithout fires at a command whose line lacks something. Only the whole line shows a variable or an earlier step.
func onLineWithout(needed string, job []string) Trigger {
	return Trigger{Tools: []string{conversation.Bash}, Command: `^(?!.*` + needed + `).*` + Spelling(job), Target: lesson.Executable}
}

// firesAt reports whether a trigger on a command finds a shell line.
func (t Trigger) firesAt(line string) bool {
	var l lesson.Lesson
	t.Apply(&l)
	action := match.Action{Tools: t.Tools, Command: line}
	return line != "" && action.Matches(manifest.EntryOf(l))
}

// onFiles fires when a file of a path's kind is written.
func onFiles(file string) Trigger {
	ending := cmp.Or(path.Ext(file), "/"+path.Base(file))
	return Trigger{Tools: []string{conversation.Edit, conversation.Write}, Path: regexp.QuoteMeta(ending) + "$"}
}

func spaced(words []string) string { return strings.Join(words, " ") }
