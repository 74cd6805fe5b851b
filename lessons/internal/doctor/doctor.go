// Package doctor audits lessons for what makes them useless or stale.
package doctor

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/lessons/internal/text"
)

// Report lists the findings.
type Report struct {
	Lessons []Finding     `json:"lessons"`
	Store   lesson.Faults `json:"store"`
}

// Finding is what is wrong with one lesson.
type Finding struct {
	Slug   string        `json:"slug"`
	Issues lesson.Faults `json:"issues"`
}

// Audit checks each lesson, and all of them together.
func Audit(lessons []*lesson.Lesson, now time.Time, knownProject func(id string) bool) Report {
	report := Report{Lessons: []Finding{}, Store: append(lesson.Faults{}, balance(lessons)...)}
	for _, l := range lessons {
		issues := slices.Concat(l.Broken(), reach(l), wording(l))
		issues.If(!l.UpdatedAt.IsZero() && now.Sub(l.UpdatedAt) > 180*24*time.Hour, "not updated for over 180 days")
		issues.If(l.Scope != "" && !knownProject(l.Scope), "scope %s matches no known project", l.Scope)
		for _, d := range l.Descriptors() {
			err := d.Check()
			issues.If(err != nil, "%v", err)
		}
		if len(issues) > 0 {
			report.Lessons = append(report.Lessons, Finding{Slug: l.Slug, Issues: issues})
		}
	}
	return report
}

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	regexSyntax  = lazy(`\\[a-zA-Z]|\[[^\]]*\]|\{[\d,]*\}|\(\?[:!]|[\\^$.|?*+()]`)
	version      = lazy(`\bv\d+\.\d+|\b\d+\.\d+\.\d+\b|(?i:\bversion \d+)`)
	dated        = lazy(`(?i)\b(deprecated|formerly|as of (\w+ )?\d{4})\b`)
	sessionBound = lazy(`(?i)\b(this (repo|repository|session)|I ran)\b`)
)

// reach finds lessons that fire never, or far too often.
func reach(l *lesson.Lesson) (f lesson.Faults) {
	onCall := lesson.OnCall(l.Type)
	f.If(onCall && len(l.ToolNames) == 0, "a %s without tools never fires", l.Type)
	f.If(onCall && len(l.ToolNames) > 0 && !l.HasPatterns(), "a %s without patterns fires on every call of its tools", l.Type)
	f.If(!onCall && len(l.ToolNames) > 0, "a %s ignores its tools", l.Type)
	writes := slices.Contains(l.ToolNames, "Edit") || slices.Contains(l.ToolNames, "Write")
	f.If(l.Type == lesson.Guard && writes && len(l.PathPatterns) > 0 && len(l.CommandPatterns) == 0,
		"a guard gated by path only refuses every change to those files")
	for _, expression := range l.CommandPatterns {
		f.If(text.Length(regexSyntax().ReplaceAllString(expression, "")) > 40, "pattern `%s` has over 40 literal characters and will seldom match", expression)
		f.If(pattern.IsBareWord(expression), "pattern `%s` is an unanchored single word", expression)
	}
	return f
}

// wording holds a lesson to the style of the JSON form. A person's sentence and a program's message have their own.
func wording(l *lesson.Lesson) (f lesson.Faults) {
	if l.WordedFreely() {
		return nil
	}
	all := l.Summary + "\n" + l.Problem + "\n" + l.Solution
	f.If(text.Length(l.Summary) > 80, "summary is over 80 characters")
	f.If(strings.HasSuffix(l.Summary, "..."), "summary ends in ...")
	f.If(lesson.Placeholder(all) != "", "the template placeholder %s is still there", lesson.Placeholder(all))
	f.If(text.Length(l.Solution) < lesson.MinSolution, "solution is under %d characters", lesson.MinSolution)
	f.If(text.Similarity(l.Problem, l.Solution) >= lesson.Restating, "solution restates the problem")
	f.If(version().MatchString(all), "version number %q will go stale", version().FindString(all))
	f.If(dated().MatchString(all), "dated wording: %q", dated().FindString(all))
	f.If(sessionBound().MatchString(all), "wording bound to one session: %q", sessionBound().FindString(all))
	return f
}

// balance finds what is lopsided in the store as a whole.
func balance(lessons []*lesson.Lesson) (f lesson.Faults) {
	count := func(test func(*lesson.Lesson) bool) int {
		return len(slices.DeleteFunc(slices.Clone(lessons), func(l *lesson.Lesson) bool { return !test(l) }))
	}
	total := len(lessons)
	onCall := count(func(l *lesson.Lesson) bool { return lesson.OnCall(l.Type) })
	// A sentence has no way to give a priority or tags.
	hasFields := func(l *lesson.Lesson) bool { return l.Source != lesson.FromSentence }
	ranked := count(hasFields)
	for priority := 1; priority <= 10; priority++ {
		n := count(func(l *lesson.Lesson) bool { return hasFields(l) && l.Priority == priority })
		f.If(ranked >= 5 && n*100 >= ranked*80, "%d of %d lessons have priority %d, so it no longer ranks them", n, ranked, priority)
	}
	untagged := count(func(l *lesson.Lesson) bool { return hasFields(l) && len(l.Tags) == 0 })
	f.If(ranked >= 5 && untagged*100 > ranked*30, "%d of %d lessons are untagged", untagged, ranked)
	common := strings.Fields("Bash Read Edit Write Agent WebFetch WebSearch")
	tools := slices.Clone(common)
	for _, l := range lessons {
		tools = append(tools, l.ToolNames...)
	}
	slices.Sort(tools)
	for _, tool := range slices.Compact(tools) {
		n := count(func(l *lesson.Lesson) bool { return lesson.OnCall(l.Type) && slices.Contains(l.ToolNames, tool) })
		f.If(total >= 10 && n == 0 && slices.Contains(common, tool), "no lesson covers %s", tool)
		f.If(onCall >= 8 && n*100 >= onCall*80, "%d of %d hints and guards are on %s", n, onCall, tool)
	}
	blanket := count(func(l *lesson.Lesson) bool {
		return slices.Contains(l.ToolNames, "Bash") && len(l.CommandPatterns) == 0
	})
	f.If(blanket > 3, "%d Bash lessons have no command patterns", blanket)
	for _, l := range lessons {
		for _, d := range l.Descriptors() {
			f.If(d.Type == lesson.Issue && d.Status != "fixed", "%s tracks an upstream issue: check whether %s is fixed", l.Slug, d.URL)
		}
	}
	return f
}

// FolderExists reports whether a project id spells a folder under dir. Any hyphen in it may be a slash.
func FolderExists(dir, id string) bool {
	for end := 1; end <= len(id); end++ {
		if end < len(id) && id[end] != '-' {
			continue
		}
		next := filepath.Join(dir, id[:end])
		if info, err := os.Stat(next); err == nil && info.IsDir() && (end == len(id) || FolderExists(next, id[end+1:])) {
			return true
		}
	}
	return false
}
