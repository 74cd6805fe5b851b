package report

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/tracecore"
)

// With these limits a summary also fits a pull-request comment, which holds 65,536 characters.
const (
	mostFiles, mostRanges, mostItems = 25, 8, 10
	fileRoom, itemRoom               = 24 << 10, 8 << 10
)

func writeMarkdown(out *bytes.Buffer, r *report, links forge) {
	t := r.Total
	fmt.Fprintf(out, "## AI authorship of %s\n\n", code(r.Range))
	fmt.Fprintf(out, "**%s** %s\n\n", view.Headline(t), view.Grounds(t))
	fmt.Fprintf(out, "Recorded: %s of %s", view.Number(t.Recorded), count(t.Commits, "commit"))
	if t.Derived > 0 {
		fmt.Fprintf(out, ", and %s recognised from other records", view.Number(t.Derived))
	}
	out.WriteString(".\n\n")
	if r.Caveat != "" {
		fmt.Fprintf(out, "> %s\n\n", r.Caveat)
	}
	out.WriteString("| Lines | AI | Human | Unknown |\n|---|--:|--:|--:|\n")
	row := func(name string, ai, human, unknown int) {
		fmt.Fprintf(out, "| %s | %s | %s | %s |\n", name, view.Number(ai), view.Number(human), view.Number(unknown))
	}
	row("Added", t.AIAdded, t.HumanAdded, t.UnknownAdded)
	row("Still there", t.AIAlive, t.HumanAlive, t.UnknownAlive)
	row("Removed", t.AIRemoved, t.HumanRemoved, t.UnknownRemoved)
	fmt.Fprintf(out, "\n**%s.** %s\n", r.Verification.Headline, r.Verification.Detail)

	var problems, files, sessions, leftOut []string
	for _, c := range r.Verification.Failures {
		for _, problem := range c.Problems {
			problems = append(problems, fmt.Sprintf("%.8s %s", c.ID, code(problem)))
		}
	}
	for _, f := range r.Files[:min(r.AIFiles, len(r.Files), mostFiles)] {
		files = append(files, fmt.Sprintf("%s, %s: %s", code(f.Path), count(f.AI, "line"), aiRanges(f, r.Tip, links)))
	}
	for _, s := range r.Sessions {
		sessions = append(sessions, describe(s))
	}
	for _, left := range r.LeftOut {
		leftOut = append(leftOut, code(left.Path)+" "+code(left.Reason))
	}
	var unknowns []string
	for _, unknown := range r.Unknowns {
		text := count(unknown.Lines, "line") + ": " + unknown.Text
		if unknown.Remedy != "" {
			text += " (" + unknown.Remedy + ")"
		}
		unknowns = append(unknowns, text)
	}
	list(out, "Problems", problems, len(problems), mostItems, itemRoom, "trace verify")
	list(out, fmt.Sprintf("AI-written lines at %.8s", r.Tip), files, r.AIFiles, mostFiles, fileRoom, "trace stats --by file")
	list(out, "Sessions", sessions, t.Sessions, mostItems, itemRoom, "trace stats --by session")
	if r.Spent != "" {
		fmt.Fprintf(out, "\nEstimated cost (%s of %s): %s\n", view.Number(t.SessionsWithUsage), count(t.Sessions, "session"), r.Spent)
	}
	list(out, "Why lines are unknown", unknowns, len(unknowns), mostItems, itemRoom, "trace stats")
	list(out, "Left out of every count", leftOut, r.LeftOutFiles, mostItems, itemRoom, "trace stats --json")
}

// list writes the items that fit, and names the command that shows all.
func list(out *bytes.Buffer, title string, items []string, total, most, room int, command string) {
	if total == 0 {
		return
	}
	fmt.Fprintf(out, "\n### %s\n\n", title)
	for _, item := range items[:min(most, len(items))] {
		room -= len(item)
		if room < 0 {
			break
		}
		fmt.Fprintf(out, "- %s\n", item)
		total--
	}
	if total > 0 {
		fmt.Fprintf(out, "- and %s more: see `%s`\n", view.Number(total), command)
	}
}

func describe(s shownSession) string {
	id := []rune(s.ID)
	text := code(string(id[:min(len(id), 13)])) + " " + code(s.Agent)
	if s.Models != "" {
		text += " with " + code(s.Models)
	}
	text += ", " + count(s.Counts.AIAdded, "line")
	if s.FirstPrompt != "" {
		text += ": " + code(s.FirstPrompt)
	}
	return text
}

func cost(g stats.Group) string {
	if g.CommitCostUSD == 0 && !g.Partial {
		return "unknown"
	}
	return view.Cost(g.CommitCostUSD, g.Partial)
}

// plainName keeps a model's name from being read as markup inside a sentence.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return r
		}
		return '-'
	}, name)
}

// aiRanges names a file's AI lines, with neighbours joined.
func aiRanges(f file, tip string, links forge) string {
	var joined []span
	for _, s := range f.Spans {
		if s.Owner != record.AI {
			continue
		}
		if last := len(joined) - 1; last >= 0 && joined[last].End+1 == s.Start {
			joined[last].End = s.End
		} else {
			joined = append(joined, s)
		}
	}
	var names []string
	for _, s := range joined[:min(len(joined), mostRanges)] {
		name := fmt.Sprint(s.Start)
		if s.End > s.Start {
			name += fmt.Sprint("–", s.End)
		}
		// A path that cleaning changed may hold a secret, and is not linked.
		if links.blobs != "" && f.Path == f.gitPath {
			name = "[" + name + "](" + links.lines(tip, f.Path, s) + ")"
		}
		names = append(names, name)
	}
	if more := len(joined) - mostRanges; more > 0 {
		names = append(names, "and "+count(more, "more range"))
	}
	return strings.Join(names, ", ")
}

// code puts one line of text in a code span, where Markdown, HTML, mentions and
// links all stay text. No such text goes into a table, whose bars would split a span.
func code(text string) string {
	longest, run := 0, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest > 0 || text == "" {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}

// forge is the web view of the repository, where a CI job names one.
type forge struct{ blobs, through string }

func forgeOf(env tracecore.Env) forge {
	f := forge{env.Get("CI_PROJECT_URL") + "/-/blob/", "-"}
	if name := env.Get("GITHUB_REPOSITORY"); name != "" {
		f = forge{env.Get("GITHUB_SERVER_URL") + "/" + name + "/blob/", "-L"}
	}
	u, err := url.Parse(f.blobs)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || strings.ContainsAny(f.blobs, "@?# ()<>\\") {
		return forge{}
	}
	return f
}

func (f forge) lines(commit, path string, s span) string {
	escaped := strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(path))
	// Without plain=1, a forge renders Markdown and has no lines to point at.
	return fmt.Sprintf("%s%s/%s?plain=1#L%d%s%d", f.blobs, commit, escaped, s.Start, f.through, s.End)
}
