package briefing

import (
	"strconv"
	"strings"

	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/agent"
)

// Hints returns the context for one call in at most limit bytes: a header, the
// lessons, and a comment that says which were injected and which dropped.
func Hints(action *match.Action, selection match.Selection, limit int) string {
	if len(selection.Injected) == 0 {
		return ""
	}
	subject := text.Excerpt(action.Command, 80)
	if subject == "" {
		subject = strings.TrimSpace(action.Tools[0] + " " + text.First(action.Path, 200))
	}
	count := "1 lesson"
	if n := len(selection.Injected); n > 1 {
		count = strconv.Itoa(n) + " lessons"
	}
	var slugs, texts []string
	for _, shown := range selection.Injected {
		slugs = append(slugs, shown.Slug)
		texts = append(texts, shown.Text)
	}
	header := "[" + count + " for `" + subject + "`]\n\n"
	footer := "\n\n" + `<!-- lessonInjection: {"version":1,"injected":` + array(slugs) + `,"dropped":` + array(selection.Dropped) + "} -->"
	return text.Fit(header+text.Fit(strings.Join(texts, "\n\n"), limit-len(header)-len(footer))+footer, limit)
}

func array(items []string) string {
	data, _ := agent.Marshal(append([]string{}, items...)) // strings always encode
	return string(data)
}
