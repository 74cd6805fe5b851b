package project

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/record"
)

// Commit names a commit for a person. It is redacted.
type Commit struct {
	ID string `json:"id"`
	// Title has the short id, the subject, the author and the date.
	Title string `json:"title"`
}

// describeCommits returns those of the commits that the clone has, newest first.
func (p *Project) describeCommits(ctx context.Context, ids []string) []Commit {
	if len(ids) == 0 {
		return nil
	}
	var commits []Commit
	for _, line := range p.gitLines(ctx, ids, "log", "--no-walk", "--ignore-missing", "--stdin", "--no-show-signature", "--no-notes",
		"--encoding=UTF-8", "--format=%H %h %s (%aN, %as)") {
		id, title, _ := strings.Cut(line, " ")
		commits = append(commits, Commit{ID: id, Title: p.Redacted(title)})
	}
	return commits
}

// CommitsOf returns, by session, the commits whose records name it. It leaves out those that no ref reaches.
func (p *Project) CommitsOf(ctx context.Context, sessions []string) map[string][]Commit {
	if len(sessions) == 0 || !p.Workspace.InGit() {
		return nil
	}
	refs := p.gitLines(ctx, nil, "for-each-ref", "--format=%(refname)", record.NotesRef+"*")
	if len(refs) == 0 {
		return nil
	}
	var quoted []string
	for _, id := range sessions {
		quoted = append(quoted, `"`+id+`"`)
	}
	search := []string{"grep", "--no-color", "--no-line-number", "--no-column", "--text", "-o", "-F", "-f", "-"}
	named := map[string][]string{}
	var ids []string
	for _, match := range p.gitLines(ctx, quoted, slices.Concat(search, refs, []string{"--"})...) {
		// A match reads REF:PATH:TEXT, and a note's path is its commit's id, perhaps with slashes.
		if parts := strings.SplitN(match, ":", 3); len(parts) == 3 {
			id := strings.ReplaceAll(parts[1], "/", "")
			named[id] = append(named[id], strings.Trim(parts[2], `"`))
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	for _, rewritten := range p.gitLines(ctx, ids, "rev-list", "--ignore-missing", "--stdin", "--not", "--all") {
		delete(named, rewritten)
	}
	bySession := map[string][]Commit{}
	for _, commit := range p.describeCommits(ctx, ids) {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(named[commit.ID]))) {
			bySession[id] = append(bySession[id], commit)
		}
	}
	return bySession
}

// gitLines serves descriptions, which an answer can do without, so a failure gives no lines.
func (p *Project) gitLines(ctx context.Context, input []string, args ...string) []string {
	var out strings.Builder
	if p.Workspace.Git().Run(ctx, strings.NewReader(strings.Join(input, "\n")+"\n"), &out, args...) != nil {
		return nil
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
}

// Redacted removes the secrets from a text. If the rules do not load, it gives nothing and warns.
func (p *Project) Redacted(text string) string {
	redactor, err := p.redactor()
	if err != nil {
		p.warn(err.Error())
		return ""
	}
	clean, _ := redactor.String(text)
	return clean
}
