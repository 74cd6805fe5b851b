// Package briefing words what an agent reads: at the start of a conversation,
// at a tool call, and after a compaction.
package briefing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/text"
)

const tagFormat = `#lesson
tool: <tool_name>
trigger: <command_or_action>
problem: <what_went_wrong>
solution: <the_correction>
tags: <category_value_tags>
#/lesson`

// Instructions ask the agent to report its mistakes in a form that a scan finds.
const Instructions = `# Recording lessons

When you have diagnosed a failed call, caught yourself repeating a mistake, been corrected, or found a root cause, ` +
	`put a block like this in your reply, one line a field. A person reviews it. Never invent one.

` + tagFormat + `

For example:

#lesson
tool: Bash
trigger: git stash
problem: ` + ExampleProblem + `
solution: run git stash --include-untracked whenever new files must be set aside as well
tags: tool:git, severity:data-loss
#/lesson

Add the line "scope: project" if it holds for this project only.`

// ExampleProblem is the problem of the example, which an agent may echo and a scan ignores.
const ExampleProblem = "a plain stash left the untracked files in place, and the clean-up after it deleted them"

const briefInstructions = "If you make a real mistake and find its fix, report it in your reply in this form:\n\n" + tagFormat

const untagged = "(untagged)"

// Session returns the instructions, directives and protocols in at most limit bytes.
func Session(entries []manifest.Entry, limit int) string {
	return compose(Instructions, entries, limit, lesson.Directive, lesson.Protocol)
}

// Subagent returns brief instructions and the directives in at most limit bytes.
func Subagent(entries []manifest.Entry, limit int) string {
	return compose(briefInstructions, entries, limit, lesson.Directive)
}

// compose takes lessons by rank while they fit. If they do not all fit whole,
// each starts as its summary, and the highest ranks are then given in full.
func compose(intro string, entries []manifest.Entry, limit int, kinds ...string) string {
	if len(intro) > limit {
		intro = briefInstructions
	}
	var ranked []manifest.Entry
	for _, kind := range kinds {
		section := slices.DeleteFunc(slices.Clone(entries), func(e manifest.Entry) bool { return e.Type != kind })
		slices.SortStableFunc(section, func(a, b manifest.Entry) int { return cmp.Compare(b.Priority, a.Priority) })
		ranked = append(ranked, section...)
	}
	if whole := render(intro, ranked, 0); len(whole) <= limit {
		return whole
	}
	var kept []manifest.Entry
	var full []string
	for _, entry := range ranked {
		whole := entry.Text()
		entry.Message = "- " + cmp.Or(entry.Summary, text.FirstLine(whole))
		if len(render(intro, append(kept, entry), len(ranked))) > limit {
			break
		}
		kept = append(kept, entry)
		full = append(full, whole)
	}
	omitted := len(ranked) - len(kept)
	room := limit - len(render(intro, kept, omitted))
	for i := range kept {
		if extra := len(full[i]) - len(kept[i].Message); extra <= room {
			kept[i].Message = full[i]
			room -= extra
		}
	}
	if room < 0 {
		return ""
	}
	return render(intro, kept, omitted)
}

func render(intro string, ranked []manifest.Entry, omitted int) string {
	parts := []string{intro}
	for _, section := range [][2]string{
		{lesson.Directive, "# Directives\n\nThese rules are mandatory."},
		{lesson.Protocol, "# Protocols"},
	} {
		groups := map[string][]string{}
		var names []string
		for _, entry := range ranked {
			if entry.Type != section[0] {
				continue
			}
			name := Group(entry.Tags)
			if groups[name] == nil {
				names = append(names, name)
			}
			groups[name] = append(groups[name], entry.Text())
		}
		if len(names) > 0 {
			parts = append(parts, section[1])
		}
		slices.SortFunc(names, CompareGroups)
		for _, name := range names {
			if len(names) > 1 {
				parts = append(parts, "### "+name)
			}
			parts = append(parts, groups[name]...)
		}
	}
	if omitted > 0 {
		parts = append(parts, fmt.Sprintf("(%d of lower priority did not fit.)", omitted))
	}
	return strings.Join(parts, "\n\n")
}

// Group names the group of a lesson with the given tags.
func Group(tags []string) string {
	if len(tags) == 0 {
		return untagged
	}
	return tags[0]
}

// CompareGroups orders groups by name, with the untagged last.
func CompareGroups(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == untagged:
		return 1
	case b == untagged:
		return -1
	}
	return strings.Compare(a, b)
}
