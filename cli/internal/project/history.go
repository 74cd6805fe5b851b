package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/prices"
	"github.com/trace/trace/tracecore/workspace"
)

// History is what a range of commits did, with the usage of the sessions that this clone holds.
type History struct {
	*stats.History
	// CutShort means that it ends only because the clone does.
	CutShort bool
	// NoCommitUSD was spent on this machine in the range's time, and led to no commit.
	NoCommitUSD float64
	// Gap is what the costs leave out.
	Gap prices.Total
}

// Unrecorded reports whether the history has commits, and none with a record.
func (h History) Unrecorded() bool {
	recorded := func(commit stats.Commit) bool { return commit.Basis != attribution.Unrecorded }
	return len(h.Commits) > 0 && !slices.ContainsFunc(h.Commits, recorded)
}

// History counts the lines of a range.
func (p *Project) History(ctx context.Context, r Range) (History, error) {
	source, err := p.selectFrom(ctx, p.owners(ctx), r)
	if err != nil {
		return History{}, err
	}
	progress := p.start("Reading commits")
	counted, err := stats.Collect(ctx, source, r.Revs, r.Tip, progress.Set)
	progress.Done()
	if err != nil {
		return History{}, err
	}
	history := History{History: counted}
	ends := p.shallowEnds()
	if slices.ContainsFunc(counted.Commits, func(commit stats.Commit) bool { return slices.Contains(ends, commit.ID) }) {
		history.CutShort = true
		p.warn(Shallow)
	}
	if err := p.addCosts(ctx, r, &history); err != nil {
		return History{}, err
	}
	applyMailmap(ctx, p.Workspace, counted.Commits)
	return history, ctx.Err()
}

// RecordedCommits returns the commits of a range that have owners, and the number of all its commits.
func (p *Project) RecordedCommits(ctx context.Context, r Range) (recorded []attribution.Commit, total int, err error) {
	repository := p.owners(ctx)
	ends := p.shallowEnds()
	progress := p.start("Reading commits")
	defer progress.Done()
	all, err := repository.WalkRecorded(ctx, r.Revs, func(commit attribution.Commit) error {
		recorded = append(recorded, commit)
		progress.Set(len(recorded))
		return nil
	})
	if slices.ContainsFunc(all, func(id string) bool { return slices.Contains(ends, id) }) {
		p.warn(Shallow)
	}
	return recorded, len(all), err
}

// SelectedCommits returns the commits of a range's history that may have owners, with only the files of its selection.
func (p *Project) SelectedCommits(ctx context.Context, r Range, history History) (commits []attribution.Commit, err error) {
	collect := func(commit attribution.Commit) error {
		commits = append(commits, commit)
		return nil
	}
	if r.Since.IsZero() && len(r.Paths) == 0 {
		var ids []string
		for _, commit := range history.Commits {
			if commit.Basis != attribution.Unrecorded {
				ids = append(ids, commit.ID)
			}
		}
		err = p.owners(ctx).Describe(ctx, ids, collect)
		return commits, err
	}
	source, err := p.selectFrom(ctx, p.owners(ctx), r)
	if err != nil {
		return nil, err
	}
	err = source.Walk(ctx, r.Revs, collect)
	return commits, err
}

// Rewrites lists the places where a person replaced agents' lines in a range.
func (p *Project) Rewrites(ctx context.Context, revs []string) ([]attribution.Rewrite, error) {
	return p.owners(ctx).Rewrites(ctx, revs)
}

// Verify checks a range under the policy of its base. Keys, unless nil, replace the base's signers.
func (p *Project) Verify(ctx context.Context, r Range, keys []sign.Key) (team.Result, error) {
	policy, err := team.PolicyAt(ctx, p.Workspace, r.Base())
	if err != nil {
		return team.Result{}, err
	}
	if keys == nil {
		keys, err = team.SignersAt(ctx, p.Workspace, r.Base())
	}
	if err != nil {
		return team.Result{}, err
	}
	verifier, err := team.NewVerifier(keys...)
	if err != nil {
		return team.Result{}, err
	}
	result, err := verifier.Verify(ctx, p.Workspace, team.Range{Base: r.Base(), Tip: r.Tip}, policy, p.options.Now())
	p.warn(result.Warnings...)
	return result, err
}

// applyMailmap gives the authors the names that git log shows. If git fails, they keep their own.
func applyMailmap(ctx context.Context, w workspace.Workspace, commits []stats.Commit) {
	var contacts, mapped strings.Builder
	lineOf := map[[2]string]int{}
	for _, commit := range commits {
		author := [2]string{commit.Author, commit.Email}
		if _, listed := lineOf[author]; !listed {
			lineOf[author] = len(lineOf)
			fmt.Fprintf(&contacts, "%s <%s>\n", commit.Author, commit.Email)
		}
	}
	err := w.Git().Run(ctx, strings.NewReader(contacts.String()), &mapped, "check-mailmap", "--stdin")
	lines := strings.Split(mapped.String(), "\n")
	if err != nil || len(lines) != len(lineOf)+1 {
		return
	}
	for i, commit := range commits {
		name, email, _ := strings.Cut(lines[lineOf[[2]string{commit.Author, commit.Email}]], "<")
		commits[i].Author = strings.TrimSpace(name)
		commits[i].Email = strings.TrimSuffix(email, ">")
	}
}
