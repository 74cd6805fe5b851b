package view

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
)

// SelectionFlags defines --since. The function that it returns also splits the arguments into revisions and, after "--", paths.
func SelectionFlags(flags *pflag.FlagSet) func(context.Context, console.Console, []string) ([]string, project.Selection, error) {
	since := SinceFlag(flags, "commits")
	return func(ctx context.Context, c console.Console, args []string) ([]string, project.Selection, error) {
		at, err := since(ctx, c)
		selection := project.Selection{Since: at, Dir: c.Dir}
		if dash := flags.ArgsLenAtDash(); dash >= 0 {
			selection.Paths = args[dash:]
			args = args[:dash]
		}
		return args, selection, err
	}
}

// statsQuery is what trace stats was asked.
type statsQuery struct {
	revisions []string
	selection project.Selection
	by        stats.Dimension
	// folders name the repositories. None means the one at the working directory.
	folders []string
}

func (q statsQuery) count(ctx context.Context, c console.Console) (counted, error) {
	if len(q.folders) == 0 {
		r, history, _, err := q.read(ctx, c)
		return q.addUp(r, history), err
	}
	var r project.Range
	var parts []stats.Group
	var clones []string
	joined := project.History{History: &stats.History{}}
	for _, folder := range q.folders {
		there := c
		there.Dir = filepath.Clean(c.Path(folder))
		one, history, clone, err := q.read(ctx, there)
		switch {
		case err != nil:
			return counted{}, fmt.Errorf("%s: %w", folder, err)
		case len(q.folders) == 1:
			return q.addUp(one, history), nil
		case slices.Contains(clones, clone):
			c.Say("warning: %s is a repository that was already named, and counts once", folder)
			continue
		}
		clones = append(clones, clone)
		r.Name = one.Name
		part := history.Total()
		part.Name = folder
		parts = append(parts, part)
		joined.Join(folder, history.History)
		joined.NoCommitUSD += history.NoCommitUSD
		joined.Gap.Add(history.Gap)
	}
	result := q.addUp(r, joined)
	result.Repositories = parts
	return result, nil
}

// read also returns the folder that tells one clone from another.
func (q statsQuery) read(ctx context.Context, c console.Console) (project.Range, project.History, string, error) {
	source, err := Open(ctx, c)
	if err != nil {
		return project.Range{}, project.History{}, "", err
	}
	defer Close(c, source)
	r, err := source.ParseRange(ctx, q.revisions)
	if err != nil {
		return r, project.History{}, "", err
	}
	r.Selection = q.selection
	r.Dir = c.Dir
	history, err := source.History(ctx, r)
	if err != nil {
		return r, history, "", err
	}
	SayWarnings(c, source)
	HintIfUnrecorded(c, source, history)
	return r, history, source.Workspace.CommonDir, nil
}

func (q statsQuery) addUp(r project.Range, history project.History) counted {
	if history.History == nil {
		return counted{}
	}
	result := counted{
		Range: q.selection.Describe(r.Name), Tip: r.Tip, Group: history.Total(), By: q.by,
		LeftOut: append([]record.LeftOut{}, history.LeftOut...), Unknowns: history.Unknowns(),
		NoCommitUSD: history.NoCommitUSD, UnpricedModels: history.Gap.UnpricedModels, gap: history.Gap,
	}
	if q.by != "" {
		result.Groups = append([]stats.Group{}, history.By(q.by)...)
	}
	return result
}
