package mistake

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/talk"
)

// finding is one message of a linter.
type finding struct{ file, rule, message string }

var (
	// The place of a finding: at the start of its line, below it after an arrow, or as a heading above several.
	placeFirst   = lazy(`^(?:\[\w+\] )?([^\s:]+\.\w+):\d+(?::\d+)?:?\s+(.*)`)
	placeBelow   = lazy(`^\s*(?:-->|╭─\[|,-\[)\s*([^\s:]+\.\w+):\d+`)
	heading      = lazy(`^(?:In )?([^\s:]+\.\w+)(?: line \d+:)?$`)
	underHeading = lazy(`^\s+(?:\d+:\d+\s+(?:error|warning|✖|⚠)\s+(.*\S)\s\s+([\w@/-]+)|\^[-^]* (SC\d+)[^:]*: (.*))\s*$`)

	// The spellings of a rule within a message.
	codeFirst    = lazy(`^(?:[CWEFR]: (?:\[Correctable\] )?|error |warning )?([A-Z]{1,4}\d{3,4}(?:/[\w-]+)?|[A-Z]\w+/[A-Z]\w+|lint/\w+/\w+):?\s+(?:\[\*\] )?(.*)`)
	ruleLast     = lazy(`^(.*\S)\s+(?:\(([a-z][a-z0-9_-]{2,})\)|\[(?:(?:Error|Warning)/([\w@/-]+)|(SC\d+))\])$`)
	ruleOfLinter = lazy(`^([A-Za-z][\w-]+): (.*)`)
	clippyRule   = lazy("(?:`-D |#\\[(?:warn|deny)\\()(clippy::[\\w-]+)|rust-clippy/.*#(\\w+)")
)

// notRules are findings about code that does not compile, or is just not finished.
const notRules = "typecheck E999 E902 F821 E0001 E0602 no-undef invalid-syntax"

// brokenLintRules finds the rules that a linter held against the agent's own files, and that it then mended.
func brokenLintRules(steps []*talk.Step) []Sighting {
	var found []Sighting
	for i, step := range steps {
		check, ok := parse(step.Command)
		if !ok || !mayHaveLinted(step, check) {
			continue
		}
		seen := map[string]bool{}
		findings := findingsIn(step.Output)
		for _, f := range findings {
			if seen[f.rule+f.file] || among(f.rule, notRules) {
				continue
			}
			seen[f.rule+f.file] = true
			writers := slices.DeleteFunc(slices.Clone(steps[:i]), func(s *talk.Step) bool { return !wrote(s, f.file) })
			mended := slices.IndexFunc(steps[i+1:], func(s *talk.Step) bool { return wrote(s, f.file) || fixesAll(s) })
			if len(writers) == 0 || mended < 0 {
				continue
			}
			fix := steps[i+1+mended]
			s := lintSighting(f, step, writers, fix)
			// Where a file broke several rules, its next change may be about any of them.
			if !slices.ContainsFunc(findings, func(other finding) bool { return other.file == f.file && other.rule != f.rule }) {
				s.Solution = strings.TrimSpace(s.Solution + " " + exampleOf(fix, f.file))
			}
			found = append(found, s)
		}
	}
	return found
}

// mayHaveLinted leaves out what only prints another run's log. Git runs a linter in its hooks.
func mayHaveLinted(step *talk.Step, c command) bool {
	if among(c.words[0], "gh curl wget glab") {
		return false
	}
	return (step.Failed || c.hidden) && (c.words[0] != "git" || c.runsGitHooks())
}

func lintSighting(f finding, step *talk.Step, writers []*talk.Step, fix *talk.Step) Sighting {
	kind := cmp.Or(path.Ext(f.file), path.Base(f.file))
	s := Sighting{
		Key: "lint " + kind + " " + f.rule, Time: step.Time, Needed: 2, Wasted: step.Tokens + fix.Tokens,
		Evidence: fmt.Sprintf("%s: %s", path.Base(f.file), f.message),
		Wording: Wording{
			Summary:  fmt.Sprintf("Keep to the lint rule %s in %s files", f.rule, kind),
			Problem:  fmt.Sprintf("The linter refuses code that breaks %s: %s.", f.rule, strings.TrimRight(f.message, ". ")),
			Solution: fmt.Sprintf("Meet %s as you write the code, and not after the check.", f.rule),
			Tag:      "lint:" + f.rule, Trigger: onFiles(f.file),
		},
	}
	for _, writer := range writers {
		s.Calls = append(s.Calls, writer.Call)
	}
	return s
}

// exampleOf describes a fix that is short enough to learn from.
func exampleOf(fix *talk.Step, file string) string {
	const longest = 160
	if fixesAll(fix) {
		return fmt.Sprintf("`%s` mends it.", oneLine(fix.Command))
	}
	if fix.Command != "" {
		return ""
	}
	edit := fix.Files[slices.IndexFunc(fix.Files, func(f talk.File) bool { return isPath(f.Path, file) })]
	oldLines := strings.Split(edit.Replaced, "\n")
	newLines := strings.Split(edit.Written, "\n")
	before := oneLine(spaced(without(oldLines, newLines)))
	after := oneLine(spaced(without(newLines, oldLines)))
	switch {
	case edit.Replaced == "" || len(before) > longest || len(after) > longest || before == after:
		return ""
	case after == "":
		return fmt.Sprintf("An earlier fix removed `%s`.", before)
	case before == "":
		return fmt.Sprintf("An earlier fix added `%s`.", after)
	}
	return fmt.Sprintf("An earlier fix changed `%s` to `%s`.", before, after)
}

func fixesAll(step *talk.Step) bool { return slices.Contains(strings.Fields(step.Command), "--fix") }

// findingsIn reads the usual layouts of linters' output.
func findingsIn(output string) []finding {
	var found []finding
	var file, above string
	var open finding // a message whose rule follows its place
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \r\n")
		if m := placeFirst().FindStringSubmatch(line); m != nil {
			found = append(found, ruleIn(m[1], m[2]))
		} else if m := placeBelow().FindStringSubmatch(line); m != nil {
			found = append(found, ruleIn(m[1], above))
			_, message, _ := strings.Cut(above, ": ")
			open = finding{file: m[1], message: message}
		} else if m := clippyRule().FindStringSubmatch(line); m != nil && open.file != "" {
			open.rule = "clippy::" + strings.ReplaceAll(strings.TrimPrefix(m[1]+m[2], "clippy::"), "-", "_")
			found = append(found, open)
			open = finding{}
		} else if m := heading().FindStringSubmatch(line); m != nil {
			file = m[1]
		} else if m := underHeading().FindStringSubmatch(line); m != nil && file != "" {
			found = append(found, finding{file: file, rule: m[2] + m[3], message: m[1] + m[4]})
		}
		above = strings.TrimSpace(line)
	}
	return slices.DeleteFunc(found, func(f finding) bool { return f.rule == "" })
}

// ruleIn splits a message into its rule and the rest. A compiler's message has no rule.
func ruleIn(file, message string) finding {
	if m := ruleLast().FindStringSubmatch(message); m != nil {
		f := finding{file: file, rule: m[2] + m[3] + m[4], message: m[1]}
		// Such linters have many rules, and name the one at the start.
		if inner := ruleOfLinter().FindStringSubmatch(f.message); inner != nil && among(f.rule, "revive staticcheck gosec gocritic govet stylecheck gosimple testifylint") {
			f.rule += "/" + inner[1]
			f.message = inner[2]
		}
		// A test's message may end in brackets too.
		if !strings.HasSuffix(file, "_test.go") || !strings.Contains(f.message, "want") {
			return f
		}
	}
	if m := codeFirst().FindStringSubmatch(message); m != nil && !strings.HasPrefix(m[1], "TS") {
		return finding{file: file, rule: m[1], message: strings.Trim(m[2], "━ ")}
	}
	return finding{}
}
