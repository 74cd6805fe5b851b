package view

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/sessions"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// Range is a set of commits, as a user named it.
type Range struct {
	Name string
	// Revs are ids of commits to include and, after a "^", to exclude.
	Revs []string
	// Tip is the revision at which lines are alive: the B of A..B and A...B.
	Tip string
}

// ParseRange reads revisions as git rev-list does. None means HEAD.
func ParseRange(ctx context.Context, w workspace.Workspace, args []string) (Range, error) {
	if len(args) == 0 {
		r, err := ParseRange(ctx, w, []string{"HEAD"})
		if errors.Is(err, errNoRange) {
			err = errors.New("the repository has no commits yet: run trace init, work with your agent, and commit")
		}
		return r, err
	}
	r := Range{Name: strings.Join(args, " ")}
	unknown := fmt.Errorf("%q %w: give a revision, or two as in main..HEAD", r.Name, errNoRange)
	if len(shallowEnds(w)) > 0 {
		unknown = fmt.Errorf("%q %w, which is a shallow clone: check the names, or run git fetch --unshallow", r.Name, errNoRange)
	}
	for _, arg := range args {
		if arg == "" || strings.HasPrefix(arg, "-") {
			return r, unknown
		}
	}
	out, err := w.Git().Line(ctx, append(append([]string{"rev-parse"}, args...), "--")...)
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Code > 0 {
		return r, unknown
	} else if err != nil {
		return r, err
	}
	r.Revs = strings.Fields(strings.TrimSuffix(out, "--"))
	var peeled strings.Builder
	for _, rev := range r.Revs {
		fmt.Fprintf(&peeled, "%s^{commit}\n", strings.TrimPrefix(rev, "^"))
	}
	var found strings.Builder
	if err := w.Git().Run(ctx, strings.NewReader(peeled.String()), &found, "cat-file", "--batch-check=%(objectname)"); err != nil {
		return r, err
	}
	ids := strings.Fields(found.String())
	if len(ids) != len(r.Revs) {
		return r, unknown // Git adds a word to each name that is no commit.
	}
	for i, id := range ids {
		if strings.HasPrefix(r.Revs[i], "^") {
			id = "^" + id
		} else if r.Tip == "" {
			r.Tip = id
		}
		r.Revs[i] = id
	}
	if r.Tip == "" {
		return r, unknown
	}
	return r, nil
}

var errNoRange = errors.New("is not a range of commits of this repository")

// Measure counts the lines of a range, with the usage of the sessions that this clone holds.
func Measure(ctx context.Context, c console.Console, w workspace.Workspace, repository *attribution.Repository, store *sessions.Store, r Range) (*stats.History, error) {
	reading := NewProgress(c, "Reading commits")
	history, err := stats.Collect(ctx, repository, r.Revs, r.Tip, reading.Set)
	reading.Done()
	if err != nil {
		return nil, err
	}
	if CutShort(w, history) {
		c.Say("warning: %s", Shallow)
	}
	reading = NewProgress(c, "Reading sessions")
	defer reading.Done()
	store.Progress = reading.Set
	for id, summary := range store.Summaries(ctx, history.Sessions()) {
		if u := summary.Usage; u != nil {
			history.Usage[id] = stats.Usage{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, CostUSD: u.CostUSD}
		}
	}
	store.Progress = nil
	applyMailmap(ctx, w, history.Commits)
	return history, ctx.Err()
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

// HintIfUnrecorded says how to start, if no commit of a history has a record.
func HintIfUnrecorded(c console.Console, w workspace.Workspace, history *stats.History) {
	for _, commit := range history.Commits {
		if commit.Basis != attribution.Unrecorded {
			return
		}
	}
	if len(history.Commits) > 0 {
		hintToStart(c, w, "No commit of this range has a record.")
	}
}

func hintToStart(c console.Console, w workspace.Workspace, lack string) {
	if w.Config.Enabled() {
		c.Say("%s Work with your agent and commit, or run trace sync for your team's records; trace doctor checks the hooks.", lack)
	} else {
		c.Say("%s Run trace init to start recording, then work with your agent and commit.", lack)
	}
}

func sayWarnings(c console.Console, lists ...[]string) {
	for _, list := range lists {
		for _, warning := range list {
			c.Say("warning: %s", warning)
		}
	}
}
