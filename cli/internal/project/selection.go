package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
)

// Selection narrows a range. The zero value is all of it.
type Selection struct {
	// Since goes by the committer's time, as in git log.
	Since time.Time
	// Paths are git's pathspecs, which start at the folder Dir.
	Paths []string
	Dir   string
}

// Describe adds a selection to the name of a range.
func (s Selection) Describe(name string) string {
	if !s.Since.IsZero() {
		name += " since " + strings.TrimSuffix(s.Since.Format("2006-01-02 15:04"), " 00:00")
	}
	if len(s.Paths) > 0 {
		name += " -- " + strings.Join(s.Paths, " ")
	}
	return name
}

// selected shows stats only some commits and files of a repository.
type selected struct {
	*attribution.Repository
	commits []string
	// paths is nil for all.
	paths map[string]bool
	// between has all commits of the range and time, also those that change other paths.
	between map[string]bool
}

func (p *Project) selectFrom(ctx context.Context, repository *attribution.Repository, r Range) (stats.Source, error) {
	if r.Since.IsZero() && len(r.Paths) == 0 {
		return repository, nil
	}
	runner := p.Workspace.Git()
	runner.Dir = cmp.Or(r.Dir, runner.Dir)
	limits := slices.Clone(r.Revs)
	if !r.Since.IsZero() {
		limits = append(limits, fmt.Sprintf("--since=@%d +0000", r.Since.Unix()))
	}
	list := []string{"rev-list", "--reverse", "--date-order", "--full-history"}
	limits = append(limits, "--")
	commits, err := runner.Line(ctx, slices.Concat(list, limits)...)
	source := selected{Repository: repository, commits: strings.Fields(commits), between: map[string]bool{}}
	for _, id := range source.commits {
		source.between[id] = true
	}
	if err != nil || len(r.Paths) == 0 {
		return source, err
	}
	limits = append(limits, r.Paths...)
	commits, err = runner.Line(ctx, slices.Concat(list, limits)...)
	if err != nil {
		return nil, err
	}
	source.commits = strings.Fields(commits)
	log := []string{"-c", "log.follow=false", "log", "--format=", "--name-only", "-z", "--root", "--cc", "--no-renames", "--no-relative", "--no-show-signature", "--full-history"}
	names, err := runner.Line(ctx, append(log, limits...)...)
	source.paths = map[string]bool{}
	for name := range strings.SplitSeq(names, "\x00") {
		source.paths[strings.TrimPrefix(name, "\n")] = true
	}
	if len(source.commits) == 0 {
		p.warn("no commit of this range changes " + strings.Join(r.Paths, " or "))
	}
	return source, err
}

func (s selected) Walk(ctx context.Context, _ []string, visit func(attribution.Commit) error) error {
	return s.Describe(ctx, s.commits, func(commit attribution.Commit) error {
		if s.paths == nil {
			return visit(commit)
		}
		r := &commit.Record
		r.Files = slices.DeleteFunc(slices.Clone(r.Files), func(f record.File) bool { return !s.paths[f.Path] })
		r.LeftOut = slices.DeleteFunc(slices.Clone(r.LeftOut), func(f record.LeftOut) bool { return !s.paths[f.Path] })
		if len(r.Files)+len(r.LeftOut) == 0 {
			return nil
		}
		return visit(commit)
	})
}

// Surviving follows lines through the commits that are not selected, and then leaves out what those added.
func (s selected) Surviving(ctx context.Context, rev string, paths []string, among func(commit string) bool) ([]attribution.Blame, error) {
	blames, err := s.Repository.Surviving(ctx, rev, paths, func(commit string) bool { return s.between[commit] })
	for n := range blames {
		blames[n].Ranges = slices.DeleteFunc(blames[n].Ranges, func(r attribution.Range) bool { return !among(r.Commit) })
	}
	return slices.DeleteFunc(blames, func(b attribution.Blame) bool { return len(b.Ranges) == 0 }), err
}
