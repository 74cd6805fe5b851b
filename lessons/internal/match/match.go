// Package match decides which lessons apply to a tool call, and which of them to show.
package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/lessons/internal/text"
)

// Action is what a call does in one place. A patch has one for each file.
type Action struct {
	Tools   []string // every name that the tool goes by
	Command string
	Path    string
	Content string
	// Compiled, which may be nil, keeps patterns between the actions of many calls.
	Compiled Compiled

	// advised holds the commands that a lesson recommends. What their wrappers run is not looked at.
	advised []string
	views   map[string][]string
}

// Compiled holds patterns by their source and whether they are anchored.
type Compiled map[compiledKey]*pattern.Pattern

type compiledKey struct {
	source   pattern.Source
	anchored bool
}

// get gives nil for a pattern that does not compile.
func (c Compiled) get(key compiledKey) *pattern.Pattern {
	if known, ok := c[key]; ok {
		return known
	}
	compile := pattern.Compile
	if key.anchored {
		compile = pattern.CompileAnchored
	}
	var result *pattern.Pattern
	if compiled, err := compile(key.source); err == nil {
		result = &compiled
	}
	if c != nil {
		c[key] = result
	}
	return result
}

// Lessons returns the hints and guards that match any of the actions, highest
// priority first. Projects are the ids that a scope may name.
func Lessons(entries []manifest.Entry, actions []*Action, projects []string) []manifest.Entry {
	matches := []manifest.Entry{}
	for _, entry := range entries {
		if lesson.OnCall(entry.Type) && Serves(entry, projects) && slices.ContainsFunc(actions, func(a *Action) bool { return a.Matches(entry) }) {
			matches = append(matches, entry)
		}
	}
	slices.SortStableFunc(matches, func(a, b manifest.Entry) int { return cmp.Compare(b.Priority, a.Priority) })
	return matches
}

// Serves reports whether an entry is enabled and in scope.
func Serves(entry manifest.Entry, projects []string) bool {
	return !entry.Disabled && (entry.Scope == "" || slices.Contains(projects, entry.Scope))
}

// Matches reports whether an entry's trigger fires for the action.
func (a *Action) Matches(e manifest.Entry) bool {
	if !slices.ContainsFunc(a.Tools, func(tool string) bool { return slices.Contains(e.Tools, tool) }) {
		return false
	}
	var matched bool
	switch {
	case len(e.Commands)+len(e.Paths) == 0:
		matched = true
	case a.Command != "":
		matched = a.inText(e) && !a.onlyFollowsFix(e)
	case a.Path != "":
		inPath := len(e.Paths) == 0 || a.found(e.Paths, false, a.Path)
		matched = inPath && (len(e.Commands) == 0 || (a.Content != "" && a.inText(e)))
	}
	return matched && (len(e.Models) == 0 || a.found(e.Models, false, cmp.Or(a.Command, a.Content, a.Path)))
}

func (a *Action) inText(e manifest.Entry) bool {
	anchored := e.Target == lesson.Shell && a.Command != ""
	return a.found(e.Commands, anchored, a.Texts(e.Target)...)
}

func (a *Action) found(sources []pattern.Source, anchored bool, texts ...string) bool {
	return slices.ContainsFunc(sources, func(source pattern.Source) bool {
		compiled := a.Compiled.get(compiledKey{source, anchored})
		return compiled != nil && slices.ContainsFunc(texts, compiled.Match)
	})
}

// Texts returns what command patterns with a given target are matched against.
func (a *Action) Texts(target string) []string {
	if texts, ok := a.views[target]; ok {
		return texts
	}
	texts := []string{cmp.Or(a.Command, a.Content)}
	switch {
	case target == lesson.Shell && a.Command != "":
		texts = simpleCommands(a.Command, a.advised)
	case target == lesson.Shell || target == lesson.Executable:
		texts[0] = emptyQuotes(emptyQuotes(texts[0], '"'), '\'')
	}
	if a.views == nil {
		a.views = map[string][]string{}
	}
	a.views[target] = texts
	return texts
}

// emptyQuotes removes what stands between each pair of one kind of quote.
func emptyQuotes(s string, quote byte) string {
	var out strings.Builder
	for {
		open := strings.IndexByte(s, quote)
		if open < 0 {
			break
		}
		end := open + 1
		for ; end < len(s) && s[end] != quote; end++ {
			if s[end] == '\\' {
				end++
			}
		}
		if end >= len(s) {
			break
		}
		out.WriteString(s[:open+1])
		out.WriteByte(quote)
		s = s[end+1:]
	}
	return out.String() + s
}

// Blocker returns the first guard among sorted matches, with its reason as the text.
func Blocker(matches []manifest.Entry, command string) (Shown, bool) {
	for _, entry := range matches {
		if entry.Type == lesson.Guard {
			return Shown{Slug: entry.Slug, Text: strings.Replace(entry.Text(), "{command}", text.Excerpt(command, 120), 1)}, true
		}
	}
	return Shown{}, false
}
