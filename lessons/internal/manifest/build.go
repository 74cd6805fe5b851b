package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/lessons/internal/settings"
)

// Rules decide which lessons a build leaves out.
type Rules struct {
	Config settings.Config
	// Holds reports whether what a descriptor names is installed, or fixed.
	Holds func(lesson.Descriptor) bool
}

// Excludes says why a lesson is left out, or returns "".
func (r Rules) Excludes(l lesson.Lesson) string {
	switch {
	case l.Confidence < r.Config.MinConfidence:
		return fmt.Sprintf("its confidence %v is under minConfidence %v", l.Confidence, r.Config.MinConfidence)
	case l.Priority < r.Config.MinPriority:
		return fmt.Sprintf("its priority %d is under minPriority %d", l.Priority, r.Config.MinPriority)
	case l.DuplicatedBy != nil && r.Holds(*l.DuplicatedBy):
		return "what its duplicatedBy names is in place"
	case len(l.Requires) > 0 && !slices.ContainsFunc(l.Requires, r.Holds):
		return "what it requires is not in place"
	}
	return strings.Join(l.Broken(), "; ")
}

// Build turns the active and disabled lessons into entries, highest priority
// first. It also returns one line for each that the rules leave out.
func Build(lessons []lesson.Lesson, rules Rules) (entries Entries, excluded []string) {
	lessons = slices.Clone(lessons)
	lesson.Sort(lessons)
	for _, l := range lessons {
		if l.Status != lesson.Active && l.Status != lesson.Disabled {
			continue
		}
		if reason := rules.Excludes(l); reason != "" {
			excluded = append(excluded, l.Slug+": "+reason)
			continue
		}
		entries = append(entries, EntryOf(l))
	}
	return entries, excluded
}

// EntryOf returns a lesson as it is served.
func EntryOf(l lesson.Lesson) Entry {
	entry := Entry{
		ID: l.ID, Slug: l.Slug, Type: l.Type, Priority: l.Priority, Target: l.Target(), Scope: l.Scope,
		Tools: append([]string{}, l.ToolNames...), Tags: append([]string{}, l.Tags...),
		Message: l.Text(), Summary: l.Summary, Problem: l.Problem, Solution: l.Solution,
		Disabled: l.Status == lesson.Disabled,
	}
	entry.Commands, entry.Paths, entry.Models = l.Sources()
	entry.upgradeTarget()
	return entry
}

// Lesson returns the record that builds to an entry with the same behaviour.
func (e Entry) Lesson() lesson.Lesson {
	l := lesson.New()
	l.ID = e.ID
	l.Slug = e.Slug
	l.Type = e.Type
	l.Priority = e.Priority
	l.Scope = e.Scope
	l.ToolNames = e.Tools
	l.Tags = e.Tags
	l.CommandMatchTarget = e.Target
	l.Summary = e.Summary
	l.Problem = e.Problem
	l.Solution = e.Solution
	if e.Message != l.Text() {
		l.Message = e.Message
	}
	if e.Disabled {
		l.Status = lesson.Disabled
	}
	l.CommandPatterns = inline(e.Commands, "")
	l.PathPatterns = inline(e.Paths, "i")
	l.ModelPatterns = inline(e.Models, "i")
	for i, path := range l.PathPatterns {
		if pattern.FromPath(path) != path {
			l.PathPatterns[i] = "(?:" + path + ")" // or it would be read as a glob
		}
	}
	return l
}

// inline spells out the flags that differ from those of the list.
func inline(sources []pattern.Source, usual string) []string {
	var patterns []string
	for _, source := range sources {
		flags := ""
		for _, flag := range []string{"i", "m", "s"} {
			if strings.Contains(source.Flags, flag) && flag != usual {
				flags += flag
			}
		}
		if !strings.Contains(source.Flags, usual) {
			flags += "-" + usual
		}
		if flags != "" {
			flags = "(?" + flags + ")"
		}
		patterns = append(patterns, flags+source.Source)
	}
	return patterns
}
